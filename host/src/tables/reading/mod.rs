//! From a file to typed rows. The playground compiles this folder to WebAssembly, so it knows no store.
//!
//! A file becomes grids of text (`formats`). A `frame` says which rows of one are data, a `survey` what the
//! columns hold, a `layout` which argument each becomes, and a `conversion` the value of each cell.
//!
//! A guess that is safe goes ahead with a note. One that could change an answer and is in doubt is an
//! error, which gives the argument that settles it.

mod conversion;
pub mod formats;
mod frame;
pub(super) mod grid;
mod job;
mod layout;
pub mod names;
mod survey;
pub(super) mod typing;

pub use conversion::Conversion;
pub use formats::{Format, Parts, TABLE_FILES};
pub use frame::Lines;
pub use grid::Grid;
pub use job::Job;
pub use layout::{Argument, Earlier, Request, Standing, agree, arrange};
pub use survey::{Survey, each_piece};
pub use typing::{Stated, parse_stated, readings};

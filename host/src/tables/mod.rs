//! Tables: reading and typing them, serving their rows to the guest, and writing answers as one.
//!
//! A file becomes a grid of text (`formats`). Its `frame` says which rows are data, a `survey` what
//! the columns hold, and a `layout` which argument each becomes. `encoding` then makes the chunks.

mod encoding;
mod formats;
mod frame;
mod grid;
mod layout;
pub mod names;
mod saving;
mod serving;
mod survey;
mod typing;

pub use encoding::encode;
pub use formats::{Format, TABLE_FILES, Wishes, read};
pub use frame::{Expected, Frame, parse_lines};
pub use grid::Job;
pub use layout::{Argument, Earlier, agree, arrange};
pub use saving::{AnswerFormat, AnswerWriter};
pub use serving::{Library, Session};
pub use survey::Survey;
pub use typing::parse_stated;

//! Queries and diffs that have more pages to give, and the cursors that name them.

pub mod cursors;
mod diffs;
mod fitting;
mod query;

pub use diffs::{Diffs, Pinned};
pub use fitting::{MOST_ON_A_PAGE, PAGE_BYTES, cut_list, fit_page};
pub use query::{Answers, ProgramFile, Query};

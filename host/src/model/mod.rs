//! Plain values. Nothing here opens a file, a store or the guest.

mod answer;
mod clause;
mod error;
mod hint;
pub mod paths;
pub mod progress;
mod term;
pub mod text;
mod warning;

pub use answer::{Answer, Problem, Truth, Violation};
pub use clause::{Fingerprints, Group, NewClause};
pub use error::{Code, Error, ErrorKind, Partial, Result};
pub use hint::{Hint, first_hints};
pub use term::Term;
pub use warning::{Warning, WarningCode, messages};

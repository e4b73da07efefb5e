//! Plain values. Nothing here reads a file, a store or the guest.

mod answer;
mod clause;
mod error;
pub mod progress;
mod term;
pub mod text;
mod warning;

pub use answer::{Answer, Problem, Truth, Violation};
pub use clause::{Fingerprints, Group, NewClause};
pub use error::{Code, Error, ErrorKind, Partial, Result};
pub use term::Term;
pub use warning::{Warning, WarningCode, messages};

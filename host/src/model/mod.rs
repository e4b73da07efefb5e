//! Plain values. Nothing here opens a file, a store or the guest.

mod answer;
mod clause;
mod column;
mod deciding;
mod decimals;
mod error;
mod hint;
pub mod json;
pub mod paths;
pub mod progress;
mod settings;
mod term;
pub mod text;
mod value;
mod warning;
pub mod words;

pub use answer::{Answer, Example, Problem, Truth, Violation};
pub use clause::{Fingerprints, Group, NewClause};
pub use column::{Column, ColumnType, NamedColumn, Spelling};
pub use deciding::{Deciding, Hit, UsedTable};
pub use decimals::Decimals;
pub use error::{Code, Error, ErrorKind, Partial, Result};
pub use hint::{Hint, first_hints};
pub use settings::{Settings, Totals};
pub use term::Term;
pub use value::{EXACT_IN_FLOAT, POWERS_OF_TEN, Value, decimal_text};
pub use warning::{Warning, WarningCode, first_warnings};

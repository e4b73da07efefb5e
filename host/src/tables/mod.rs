//! Tables: reading and typing them, serving their rows to the guest, and writing answers as one.

pub mod decisions;
mod encoding;
pub mod reading;
mod saving;
mod serving;

pub use encoding::encode;
pub use saving::{AnswerFormat, AnswerWriter};
pub use serving::{Library, OpenTable, Session, TextKind, text_kind};

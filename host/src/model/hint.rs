//! What a reply says of a likely mistake.

use std::fmt;

use serde::{Deserialize, Serialize};

const MOST_HINTS: usize = 3;

/// The likely cause of a mistake, and the text that mends it. It never changes a status or an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hint {
    /// The kind of mistake, such as `near_miss`. docs/hints.md lists them.
    pub code: String,
    /// Such as `goal` or `program:3`.
    pub place: String,
    pub cause: String,
    /// The corrected text.
    pub fix: String,
}

impl fmt::Display for Hint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Hint ({}): {}\n    {}", self.place, self.cause, self.fix.replace('\n', "\n    "))
    }
}

/// Each once, and not too many.
pub fn first_hints(all: impl IntoIterator<Item = Hint>) -> Vec<Hint> {
    let mut hints = Vec::new();
    for hint in all {
        if hints.len() < MOST_HINTS && !hints.contains(&hint) {
            hints.push(hint);
        }
    }
    hints
}

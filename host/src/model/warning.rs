//! What a reply says beside its result.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize, Serializer};

/// What a warning is about, for code that treats some apart. No code reads a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningCode {
    /// A part of a source was not loaded, so answers may lack what it would have given.
    Skipped,
    /// A value, a list or the output is incomplete.
    Cut,
    /// A variable occurs only once.
    Singleton,
    /// A predicate hides the library's.
    Shadowed,
    #[serde(other)]
    Advice,
}

/// It reads, prints and is serialised as its message.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Warning {
    pub code: WarningCode,
    pub message: String,
}

impl Deref for Warning {
    type Target = str;

    fn deref(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.message.fmt(formatter)
    }
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.message.serialize(serializer)
    }
}

impl WarningCode {
    pub(crate) fn saying(self, message: impl Into<String>) -> Warning {
        Warning { code: self, message: message.into() }
    }
}

const MOST_WARNINGS: usize = 20;

/// Each once and not too many, with what was skipped first.
pub fn first_warnings(mut warnings: Vec<Warning>) -> Vec<Warning> {
    warnings.sort_by_key(|warning| warning.code != WarningCode::Skipped);
    let mut kept: Vec<Warning> = Vec::new();
    for warning in warnings {
        if kept.iter().any(|earlier| earlier.message == warning.message) {
            continue;
        }
        if kept.len() == MOST_WARNINGS {
            kept.push(WarningCode::Cut.saying(format!("There are more warnings than these {MOST_WARNINGS}.")));
            break;
        }
        kept.push(warning);
    }
    kept
}

//! What a reply says beside its result.

use serde::Deserialize;

/// What a warning is about, for code that treats some apart. No code reads a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningCode {
    /// A part of a source was not loaded, so answers may lack what it would have given.
    Skipped,
    /// A value, a list or the output is incomplete.
    Cut,
    Singleton,
    /// A predicate hides the library's.
    Shadowed,
    #[serde(other)]
    Advice,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Warning {
    pub code: WarningCode,
    pub message: String,
}

impl WarningCode {
    pub fn saying(self, message: impl Into<String>) -> Warning {
        Warning { code: self, message: message.into() }
    }
}

const MOST_WARNINGS: usize = 20;

/// Each once and not too many, with what was skipped first.
pub fn messages(mut warnings: Vec<Warning>) -> Vec<String> {
    warnings.sort_by_key(|warning| warning.code != WarningCode::Skipped);
    let mut messages = Vec::new();
    for Warning { message, .. } in warnings {
        if messages.contains(&message) {
            continue;
        }
        if messages.len() == MOST_WARNINGS {
            messages.push(format!("There are more warnings than these {MOST_WARNINGS}."));
            break;
        }
        messages.push(message);
    }
    messages
}

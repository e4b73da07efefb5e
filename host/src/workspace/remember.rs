//! Storing clauses that come as text.

use serde_json::json;

use super::limits::{check_call_text, check_label};
use super::writing::Intake;
use super::{Workspace, Written};
use crate::error::{Error, Result};
use crate::store::{Origin, Repeats};

/// Clauses to store, and why they are believed.
#[derive(Clone, Debug, Default)]
pub struct Remember {
    pub(crate) clauses: String,
    pub(crate) replace: Option<String>,
    pub(crate) source: Option<String>,
    pub(crate) assumption: Option<String>,
}

impl Remember {
    /// Facts, rules and declarations, each ending in a full stop.
    pub fn new(clauses: impl Into<String>) -> Self {
        Self { clauses: clauses.into(), ..Self::default() }
    }

    /// Patterns to remove first, in the same transaction.
    pub fn replace(mut self, patterns: impl Into<String>) -> Self {
        self.replace = Some(patterns.into());
        self
    }

    /// A label that explanations cite, and that `forget` can name.
    pub fn source(mut self, label: impl Into<String>) -> Self {
        self.source = Some(label.into());
        self
    }

    /// The clauses hold while this assumption does, unless something else supports them too.
    pub fn assumption(mut self, name: impl Into<String>) -> Self {
        self.assumption = Some(name.into());
        self
    }
}

impl Workspace {
    /// Stores all of the clauses or none. When this returns, they are on disk.
    pub fn remember(&self, remember: &Remember) -> Result<Written> {
        check_call_text([&remember.clauses].into_iter().chain(&remember.replace))?;
        for (what, label) in [("source", &remember.source), ("assumption", &remember.assumption)] {
            label.iter().try_for_each(|label| check_label(what, label))?;
        }
        if remember.clauses.trim().is_empty() {
            return Err(Error::invalid("There are no clauses. Send some, such as: parent(tom, bob)."));
        }
        let replace = remember.replace.as_ref();
        let intake = Intake {
            action: "remember",
            detail: &remember.clauses,
            origin: Origin { source: remember.source.clone(), assumption: remember.assumption.clone(), loaded: None },
            repeats: Repeats::Skip,
            replace: replace.map(|patterns| (json!({"label": "replace", "text": patterns}), false)),
        };
        self.take_in(intake, |reading| reading.text("clauses", &remember.clauses))
    }
}

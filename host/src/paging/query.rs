//! A query, and a page of its answers.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::guest::Values;
use crate::model::{Answer, Hint, Truth, Warning};

/// A goal, and what to run it against.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(crate) goal: String,
    pub(crate) program: Option<String>,
    pub(crate) program_file: Option<ProgramFile>,
    pub(crate) without: Option<String>,
    pub(crate) at: Option<String>,
    pub(crate) now: Option<String>,
    pub(crate) values: Values,
    pub(crate) limit: Option<u64>,
    pub(crate) timeout: Option<Duration>,
}

/// Where a program's text came from, so that it can load the files beside it.
#[derive(Clone, Debug)]
pub struct ProgramFile {
    pub path: PathBuf,
    pub label: String,
    /// It can load only the project's files, and none from the other roots.
    pub is_confined: bool,
}

impl Query {
    pub fn new(goal: impl Into<String>) -> Self {
        Self { goal: goal.into(), ..Self::default() }
    }

    /// Clauses and directives laid over the memory, for this call only.
    pub fn program(mut self, program: impl Into<String>) -> Self {
        self.program = Some(program.into());
        self
    }

    /// Patterns of clauses to hide, for this call only.
    pub fn without(mut self, patterns: impl Into<String>) -> Self {
        self.without = Some(patterns.into());
        self
    }

    /// Asks as of a revision or a snapshot.
    pub fn at(mut self, revision_or_snapshot: impl ToString) -> Self {
        self.at = Some(revision_or_snapshot.to_string());
        self
    }

    /// What `today/1` and `now/1` are to say, such as `2026-03-31 09:00:00`, in UTC.
    pub fn now(mut self, moment: impl Into<String>) -> Self {
        self.now = Some(moment.into());
        self
    }

    /// The most answers on a page; 20 unless set.
    pub fn limit(mut self, limit: u64) -> Self {
        self.limit = Some(limit);
        self
    }

    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Values as JSON data, and not as Prolog text.
    pub fn json_values(mut self) -> Self {
        self.values = Values::Json;
        self
    }
}

/// One page of a goal's answers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answers {
    pub status: Truth,
    pub answers: Vec<Answer>,
    /// False only when the search is known to have ended.
    pub more: bool,
    /// For [`Workspace::next_page`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
}

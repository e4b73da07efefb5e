//! What the guest says of a goal under open questions. docs/decide.md describes each field.

use serde::{Deserialize, Serialize};

use crate::model::{Answer, Example};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Yes,
    No,
    Open,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    pub outcome: Outcome,
    #[serde(default)]
    pub answers: Vec<Answer>,
    #[serde(default)]
    pub ask: Vec<Remark>,
    pub scenarios: Option<Scenarios>,
    #[serde(default)]
    pub unsure: Vec<Remark>,
    #[serde(default)]
    pub reasons: Vec<Remark>,
    #[serde(default)]
    pub changes: Vec<Edits>,
    /// What was typed in an interview.
    pub gathered: Option<Edits>,
    /// What the clock said, if a rule read it.
    pub now: Option<String>,
}

/// A question, a reason or a doubt. Each has only some of the fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Remark {
    pub goal: String,
    pub words: String,
    pub because: String,
    pub under: Vec<String>,
    pub values: Vec<String>,
    pub r#type: String,
    pub allowed: String,
    pub choices: Vec<String>,
    pub examples: Vec<String>,
    pub replace: String,
    pub why: String,
    pub rule: String,
    pub source: String,
    pub comment: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scenarios {
    pub yes: Option<Edits>,
    pub no: Option<Edits>,
}

/// Facts to add and to hide, as `query` takes them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Edits {
    pub words: String,
    pub program: String,
    pub without: String,
}

/// How two versions compare over all answers to a goal's open questions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Cases {
    pub could_gain: Option<Example>,
    pub could_lose: Option<Example>,
    pub proved_same: bool,
    pub unsure: Vec<Remark>,
}

impl Cases {
    pub(crate) fn unfollowed(why: String) -> Self {
        Self { unsure: vec![Remark { why, ..Remark::default() }], ..Self::default() }
    }
}

//! What a goal or a check finds.

use serde::{Deserialize, Serialize};

/// Variable names and their values. `_constraints` lists residual goals.
pub type Answer = serde_json::Map<String, serde_json::Value>;

/// `False` only ever means that the search ended with no proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Truth {
    True,
    False,
    /// Neither, under the well-founded semantics.
    Undefined,
}

/// A solution of `integrity_violation/1`, and its proof.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    pub violation: String,
    pub explanation: String,
}

/// Something wrong in the rules themselves.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    pub kind: String,
    /// `error` or `warning`.
    pub severity: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The places of the rules that a gap or a conflict is among.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<Example>,
}

/// One set of answers to open questions, which has been run. docs/proofs.md describes each field.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Example {
    pub words: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub goal: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub program: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub without: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub before: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub after: String,
}

//! What makes the rows of a table rules. docs/decision-tables.md describes it.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// Which of the rows that apply give the answer: DMN's *hit policy*.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hit {
    /// Rows that apply together must agree.
    #[default]
    #[serde(alias = "any")]
    Unique,
    First,
    /// The one whose output comes first in the given order.
    Priority,
    /// Each is an answer, from the top.
    #[serde(alias = "rule_order")]
    Collect,
    /// Each is an answer, in the given order of the outputs.
    OutputOrder,
    Sum,
    Min,
    Max,
    Count,
}

impl Hit {
    pub const WORDS: [&str; 11] =
        ["unique", "any", "first", "priority", "collect", "rule_order", "output_order", "sum", "min", "max", "count"];

    pub fn named(word: &str) -> Option<Self> {
        serde_json::from_value(word.trim().to_lowercase().replace([' ', '-'], "_").into()).ok()
    }

    pub fn has_several_answers(self) -> bool {
        matches!(self, Self::Collect | Self::OutputOrder)
    }
}

/// The predicate's columns are those that it tests, then those that only the tables it uses need, and then its outputs.
/// Each test and value here is written as a cell of the table is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deciding {
    pub hit: Hit,
    /// For each tested column, the test that any input must pass.
    pub allowed: Vec<Json>,
    /// For each output, its values by their priority.
    pub orders: Vec<Vec<Json>>,
    /// The outputs where no row applies, and their line.
    pub default: Option<(Vec<Json>, u32)>,
    pub uses: Vec<UsedTable>,
}

/// Another decision table, whose outputs are inputs of this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsedTable {
    pub predicate: String,
    /// For each of its columns, ours that has the same value, from 0.
    pub inputs: Vec<usize>,
    pub outputs: Vec<Option<usize>>,
}

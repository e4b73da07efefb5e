//! The parts of the requests and events by which a memory is checked, tested, compared, searched, copied and purged.

use serde::{Deserialize, Serialize};

use super::ClauseListed;
use crate::model::NamedColumn;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// What `columns` and `key` declare.
    Shapes,
    /// The rules of `integrity_violation/1`.
    Integrity,
}

/// A `columns` declaration.
#[derive(Deserialize)]
pub struct Shape {
    pub name: String,
    pub columns: Vec<NamedColumn>,
}

#[derive(Deserialize)]
pub struct TestListed {
    pub unit: String,
    pub name: String,
    pub place: String,
}

/// A rule that a test could prove. `key` is the same in every view of one image.
#[derive(Deserialize)]
pub struct RuleListed {
    pub key: String,
    #[serde(flatten)]
    pub clause: ClauseListed,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    Skipped,
}

/// Of a test, or of one case of its `forall`.
#[derive(Debug, Deserialize)]
#[non_exhaustive]
pub struct TestOutcome {
    pub verdict: Verdict,
    pub case: Option<String>,
    #[serde(default)]
    pub expected: String,
    /// For a test that is skipped, the reason.
    #[serde(default)]
    pub got: String,
    pub why: Option<String>,
}

/// A predicate, the declarations, or a served table.
#[derive(Deserialize)]
pub struct PartListed {
    pub key: String,
    pub digest: String,
    /// For a served table that has lost no rows, the digest of its list of chunks.
    pub chunks: Option<String>,
}

#[derive(Serialize)]
pub struct PartWanted {
    pub key: String,
    /// Of a served table, only these: the number of a first row, and a count.
    pub rows: Option<Vec<(u32, u32)>>,
}

/// What the search index found.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Hit {
    /// The comment above a remembered predicate.
    Doc {
        canonical: String,
    },
    Loaded {
        clause: ClauseListed,
    },
    Row {
        path: String,
        name: String,
        arity: usize,
        chunks: String,
        number: u32,
    },
}

/// The steps of `export --exact` and `sync`, which run in an empty view. `folders` are where the guest finds
/// the files that have absolute labels, and the others.
#[derive(Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Exact<'a> {
    /// Each clause is its canonical text, and its text as written.
    Write { clauses: &'a [(&'a str, Option<&'a str>)], folders: &'a [String; 2] },
    /// It pauses after each batch.
    WriteRows { name: &'a str, arity: usize, chunks: String },
    /// It pauses after each batch.
    Read {
        label: &'a str,
        folders: &'a [String; 2],
        #[serde(skip)]
        terms: &'a str,
    },
    /// Hands over each row after its line, and pauses after each batch.
    ReadRows {
        label: &'a str,
        name: &'a str,
        arity: usize,
        #[serde(skip)]
        terms: &'a str,
    },
}

/// The steps that find what a purge would erase.
#[derive(Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Purge<'a> {
    /// With `mentioning`, replies with the text that it looks for.
    Begin { mentioning: Option<&'a str>, pattern: Option<&'a str> },
    /// Each term is a clause's id and the clause, as a pair.
    Clauses {
        #[serde(skip)]
        terms: &'a str,
    },
    File {
        path: &'a str,
        #[serde(skip)]
        terms: &'a str,
    },
    /// Hands over the numbers of the rows.
    Rows { path: &'a str, name: &'a str, columns: Vec<NamedColumn>, chunks: String },
    /// Replies with the ids of the changes over files that concerned nothing else, and the names of the predicates.
    Finish,
    /// Replies with the places of the view's clauses that still match.
    Remains,
}

/// A stretch of a file, in characters.
#[derive(Deserialize)]
pub struct Cut {
    pub start: usize,
    pub end: usize,
    /// That of a clause.
    pub fingerprint: Option<i32>,
    /// It has a syntax error, so the guest cannot tell whether it is meant.
    #[serde(default)]
    pub is_unread: bool,
}

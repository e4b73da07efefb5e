//! What goes into a store and comes out of it, whichever database it is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Contents, ForgottenRows, Sources};
use crate::model::{Group, NewClause};

/// A memory's latest revision at some moment. Zero is the empty memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub revision: u64,
    pub nonce: i64,
}

/// One write.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Revision {
    pub revision: u64,
    /// In UTC, as ISO 8601.
    pub time: String,
    /// Who wrote it. Older stores did not record that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    pub action: String,
    /// The start of what was written, or what was named.
    pub detail: String,
    pub added: u64,
    pub removed: u64,
}

/// A name for a revision.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    pub name: String,
    pub revision: u64,
    pub time: String,
}

/// Where a memory is kept: with the project, or with the user for all their projects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scope {
    Project,
    Global,
}

/// Whether a mounted memory takes writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Mode {
    #[serde(rename = "rw")]
    ReadWrite,
    #[serde(rename = "ro")]
    ReadOnly,
}

#[derive(Clone)]
pub struct Mount {
    pub name: String,
    pub scope: Scope,
    pub mode: Mode,
}

impl Scope {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Global => "global",
        }
    }

    pub(crate) fn from_word(word: &str) -> Self {
        if word == "global" { Self::Global } else { Self::Project }
    }
}

impl Mode {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::ReadWrite => "rw",
            Self::ReadOnly => "ro",
        }
    }

    pub(crate) fn from_word(word: &str) -> Self {
        if word == "ro" { Self::ReadOnly } else { Self::ReadWrite }
    }
}

/// What every call must know of a store, as it was at one moment.
pub struct Overview {
    pub mounts: Vec<Mount>,
    pub memories: BTreeMap<String, Standing>,
    /// How many purges and compactions it has had.
    pub erasures: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub head: Head,
    pub ever_had_knowledge: bool,
}

/// A remembered clause's text as written, and all that supports it or an equal one.
#[derive(Clone, Default)]
pub struct Provenance {
    pub first_id: i64,
    pub text: Option<String>,
    pub supports: Vec<Support>,
}

/// A remembered clause that holds at only one of two revisions.
#[derive(Clone)]
pub struct ChangedClause {
    pub id: i64,
    pub group: Group,
    pub canonical: String,
    pub text: Option<String>,
    pub repeats: bool,
    /// It holds at the second.
    pub is_gained: bool,
    /// No equal clause comes before it, at the first.
    pub is_first_copy: bool,
}

/// A remembered clause, with all that the store knows of it.
#[derive(Clone)]
pub struct Entry {
    pub id: i64,
    pub group: Group,
    pub canonical: String,
    pub text: Option<String>,
    pub repeats: bool,
    /// Sorted.
    pub bases: Vec<Basis>,
}

/// One support of an `Entry`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Basis {
    pub origin: Origin,
    pub line: Option<u32>,
}

/// The steps that give a memory other remembered clauses.
#[derive(Default)]
pub struct Arrangement {
    pub dropped: Vec<i64>,
    /// Clauses that stay, with other supports.
    pub supported: Vec<(i64, Vec<Basis>)>,
    /// Their ids follow `last_id`. Where the store has moved on, they and the sources' places move with it.
    pub appended: Vec<Entry>,
    pub last_id: i64,
    /// Predicates that are new to the memory, and have no clauses.
    pub known: Vec<Group>,
    pub counts: Counts,
}

/// One reason why a clause is there. With no source and no assumption, it was plainly remembered.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Support {
    /// A label, or `file:line`.
    pub source: Option<String>,
    pub assumption: Option<String>,
    pub author: Option<String>,
}

/// Who vouches for a clause.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    pub source: Option<String>,
    pub assumption: Option<String>,
    /// A file whose next load takes the clause away.
    pub loaded: Option<String>,
}

/// What to do with a clause that is there already.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    /// It gains a support.
    Skip,
    /// A source has it. It is stored all the same, so that it outlives that source, but is not news.
    InSource,
    /// The store may have it, but a later directive has retracted it: so it moves to the end.
    Revive,
    Keep,
}

/// Clauses, by content: one that only moved or changed its supports counts as `already`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub added: u64,
    pub already: u64,
    pub removed: u64,
    pub declared: u64,
}

/// What a change that is laid over a source takes away, for the counts of this revision and later ones.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Hidden {
    /// Their fingerprints.
    Clauses(Vec<i32>),
    Rows(ForgottenRows),
}

impl Default for Hidden {
    fn default() -> Self {
        Self::Clauses(Vec::new())
    }
}

/// One step of a revision.
pub enum Edit {
    Add {
        group: Group,
        origin: Origin,
        repeats: Repeats,
        clauses: Vec<NewClause>,
    },
    /// Lays a change over a loaded file, until that is loaded again.
    Hide {
        group: Group,
        label: String,
        canonical: String,
        hidden: Hidden,
    },
    /// Removes the first clause with each text, whatever supports it.
    Remove {
        group: Group,
        texts: Vec<String>,
        is_counted: bool,
    },
    /// Moves the first such clause, with its supports, to the end of a group and gives it a new text.
    Rewrite {
        from: (Group, String),
        to: (Group, String),
    },
    WithdrawSource(String),
    /// Withdraws what an earlier load of the file left among the clauses, and the changes laid over it.
    WithdrawFile(String),
    WithdrawAssumption(String),
    /// `given` is how many clauses the files have that were read anew.
    SetSources {
        sources: Sources,
        contents: Contents,
        given: u64,
    },
    /// Once these have no clauses, a call of one is false and no mistake.
    KeepKnown(Vec<Group>),
    /// Gives the memory the sources, clauses, order and supports that it had at a revision.
    Restore(u64),
    /// Takes back the supports that one revision gave or took.
    Undo(u64),
    Rearrange(Arrangement),
}

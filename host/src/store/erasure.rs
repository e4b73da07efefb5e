//! What a purge takes out of a store, as a value.

use std::collections::{BTreeSet, HashMap};

use super::{Contents, Digest};

/// Stands where a label, a detail or an author was.
pub const ERASED: &str = "(purged)";

/// What has been erased from a store so far.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Erasures {
    pub count: u64,
    /// Of the revisions before this one, only those that snapshots named are left.
    pub horizon: u64,
}

/// A text that a memory's file has, or once had.
pub struct FileVersion {
    pub path: String,
    /// It is of the memory's own folder, and its path starts from there.
    pub is_knowledge: bool,
    pub digest: Digest,
    pub fingerprints: Option<Digest>,
}

/// The clauses that a label has ever supported.
#[derive(Default)]
pub struct Labelled {
    pub origins: Vec<i64>,
    /// Those that nothing else has.
    pub alone: Vec<i64>,
    pub shared: u64,
}

/// For one memory, at all its revisions.
#[derive(Default)]
pub struct Erasure {
    pub memory: String,
    pub clauses: Vec<i64>,
    /// These stay, without their text as written.
    pub texts: Vec<i64>,
    /// Their supports go.
    pub origins: Vec<i64>,
    /// Their labels go.
    pub unlabelled: Vec<i64>,
    /// The sources and files that go whole.
    pub paths: BTreeSet<String>,
    /// New bytes in the place of a file's text or fingerprints.
    pub files: HashMap<Digest, Digest>,
    /// For a source's path and its list of chunks, a new list and its number of rows.
    pub tables: HashMap<(String, Digest), (Digest, u64)>,
    pub contents: Contents,
    /// A revision loses its detail if that has any of these.
    pub words: BTreeSet<String>,
    /// So do these.
    pub revisions: Vec<i64>,
    /// Predicates to forget, once they have no clause.
    pub names: Vec<String>,
    /// These stay, under another name.
    pub authors: Vec<String>,
    pub snapshots: Vec<String>,
    /// The names of tokens and grants, which are of the whole store.
    pub members: Vec<String>,
    /// Clauses and rows.
    pub count: u64,
}

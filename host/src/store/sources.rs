//! A memory's files and tables at one revision, as a value.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// The SHA-256 of some bytes, which is their name in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest(pub(super) [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

/// Bytes that may not be in the store yet.
#[derive(Clone, Default)]
pub struct Contents(pub(super) HashMap<Digest, Arc<Vec<u8>>>);

impl Contents {
    pub fn add(&mut self, bytes: Vec<u8>) -> Digest {
        let digest = Digest::of(&bytes);
        self.insert(digest, Arc::new(bytes));
        digest
    }

    pub fn insert(&mut self, digest: Digest, bytes: Arc<Vec<u8>>) {
        self.0.insert(digest, bytes);
    }

    pub fn get(&self, digest: &Digest) -> Option<Arc<Vec<u8>>> {
        self.0.get(digest).cloned()
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }
}

/// By path. Paths have `/` between their names, whatever the system.
pub type FileTree = BTreeMap<String, StoredFile>;

#[derive(Clone, Default, PartialEq)]
pub struct Sources {
    /// The project's folder when the first was loaded, so that the project can move. Labels leave it out.
    pub anchor: String,
    /// In the order in which they are loaded.
    pub list: Vec<Source>,
    /// All that loading them looked at.
    pub files: FileTree,
}

impl Sources {
    /// The name that a user knows the file by.
    pub fn label<'a>(&self, path: &'a str) -> &'a str {
        let inside = path.strip_prefix(&self.anchor).and_then(|rest| rest.strip_prefix('/'));
        inside.filter(|_| !self.anchor.is_empty()).unwrap_or(path)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub path: String,
    /// The file, folder or glob that `load` was given.
    pub loaded: String,
    /// It comes after the remembered clauses up to this id, and before the others.
    pub place: i64,
    /// `None` for a Prolog file.
    pub table: Option<Table>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub predicate: String,
    pub doc: String,
    pub chunks: Vec<Digest>,
    pub fingerprints: Option<Digest>,
}

#[derive(Clone, Default, PartialEq)]
pub struct StoredFile {
    /// `None` for a folder.
    pub digest: Option<Digest>,
    /// `None` for a file that was not loaded as Prolog.
    pub fingerprints: Option<Digest>,
    pub stopped: Vec<Stop>,
}

/// A directive that met a limit. It is skipped from then on, so that no process waits for it again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub line: u32,
    pub nth: u32,
    pub why: String,
}

//! A memory's files and tables at one revision, as a value.

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::model::{Column, Settings};

/// The SHA-256 of some bytes, which is their name in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest(pub(super) [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub fn to_hex(self) -> String {
        self.0.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn from_hex(hex: &str) -> Option<Self> {
        let byte = |index: usize| u8::from_str_radix(hex.get(2 * index..2 * index + 2)?, 16).ok();
        (0..32).map(byte).collect::<Option<Vec<u8>>>()?.try_into().ok().map(Self)
    }
}

/// Bytes that may not be in the store yet.
#[derive(Clone, Default)]
pub struct Contents(pub(super) HashMap<Digest, Bytes>);

impl Contents {
    pub fn add(&mut self, bytes: Vec<u8>) -> Digest {
        let digest = Digest::of(&bytes);
        self.insert(digest, bytes.into());
        digest
    }

    pub fn insert(&mut self, digest: Digest, bytes: Bytes) {
        self.0.insert(digest, bytes);
    }

    pub fn get(&self, digest: &Digest) -> Option<Bytes> {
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

    pub fn table_at(&self, path: &str) -> Option<&Table> {
        self.list.iter().find(|source| source.path == path)?.table.as_ref()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// For one table of a file that has several, `#` and its name follow.
    pub path: String,
    /// The file, folder or glob that `load` was given.
    pub loaded: String,
    /// It comes after the remembered clauses up to this id, and before the others.
    pub place: i64,
    /// `None` for a Prolog file.
    pub table: Option<Table>,
}

impl Source {
    /// The path of its file.
    pub fn file(&self) -> &str {
        let part = self.table.as_ref().and_then(|table| table.part.as_deref());
        part.and_then(|part| self.path.strip_suffix(part)?.strip_suffix('#')).unwrap_or(&self.path)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub predicate: String,
    pub doc: String,
    /// The sheet, the table of a database, or the key of a JSON object.
    pub part: Option<String>,
    #[serde(flatten)]
    pub settings: Settings,
    pub columns: Vec<Column>,
    pub rows: u64,
    /// That of its list of chunks.
    #[serde(with = "in_hex")]
    pub chunks: Digest,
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

mod in_hex {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Digest;

    pub fn serialize<S: Serializer>(digest: &Digest, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&digest.to_hex())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Digest, D::Error> {
        Digest::from_hex(&String::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("not a digest"))
    }
}

//! Which memories exist in a store, and which a project has mounted.

use serde::{Deserialize, Serialize};

use super::{Reader, Writer};
use crate::error::Result;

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

impl Reader<'_> {
    pub fn mounts(&self) -> Result<Vec<Mount>> {
        self.rows("SELECT name, scope, mode FROM mounts ORDER BY name", [], |row| {
            Ok(Mount {
                name: row.get(0)?,
                scope: Scope::from_word(row.get_ref(1)?.as_str()?),
                mode: Mode::from_word(row.get_ref(2)?.as_str()?),
            })
        })
    }

    pub fn memory_names(&self) -> Result<Vec<String>> {
        self.rows("SELECT name FROM memories", [], |row| row.get(0))
    }
}

impl Writer<'_> {
    pub fn create_memory(&self, name: &str) -> Result<()> {
        self.created_memory_id(name).map(drop)
    }

    pub fn mount(&self, mount: &Mount) -> Result<()> {
        let values = (&mount.name, mount.scope.word(), mount.mode.word());
        self.execute("INSERT OR REPLACE INTO mounts VALUES (?, ?, ?)", values).map(drop)
    }

    pub fn unmount(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM mounts WHERE name = ?", [name]).map(drop)
    }
}

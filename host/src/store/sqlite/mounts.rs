//! Which memories exist in a store, and which a project has mounted.

use super::{Reader, Writer};
use crate::model::Result;
use crate::store::{Mode, Mount, Scope};

impl Reader<'_> {
    pub fn mounts(&self) -> Result<Vec<Mount>> {
        self.rows("SELECT name, scope, mode FROM mounted ORDER BY name", [], |row| {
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
        self.execute("INSERT OR REPLACE INTO mounted VALUES (?, ?, ?)", values).map(drop)
    }

    pub fn unmount(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM mounted WHERE name = ?", [name]).map(drop)
    }
}

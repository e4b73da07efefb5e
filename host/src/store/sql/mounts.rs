//! Which memories exist in a store, and which a project has mounted.

use std::collections::BTreeMap;

use super::{Reader, Writer};
use crate::model::Result;
use crate::store::{Head, Mode, Mount, Overview, Scope, Standing};

impl Reader<'_> {
    pub fn overview(&self) -> Result<Overview> {
        let mounts = self.rows("SELECT name, scope, mode FROM mounted ORDER BY name", &[], |row| {
            Ok(Mount { name: row.get(0)?, scope: Scope::from_word(row.get(1)?), mode: Mode::from_word(row.get(2)?) })
        })?;
        Ok(Overview { mounts, memories: self.standings(u64::MAX)?, erasures: self.erasures()?.count })
    }

    /// Of every memory, as of a revision.
    pub fn standings(&self, at: u64) -> Result<BTreeMap<String, Standing>> {
        let sql = "SELECT name, coalesce(revisions.id, 0), coalesce(nonce, 0),
                          (SELECT 1 FROM files WHERE memory = memories.id AND tree = 'knowledge' LIMIT 1) IS NOT NULL
                   FROM memories LEFT JOIN revisions
                   ON revisions.id = (SELECT max(id) FROM revisions WHERE memory = memories.id AND id <= ?)";
        let standings = self.rows(sql, &[&at], |row| {
            let head = Head { revision: row.get(1)?, nonce: row.get(2)? };
            Ok((row.get(0)?, Standing { head, ever_had_knowledge: row.get(3)? }))
        })?;
        Ok(standings.into_iter().collect())
    }

    pub fn memory_names(&self) -> Result<Vec<String>> {
        self.column("SELECT name FROM memories ORDER BY name", &[])
    }
}

impl Writer<'_> {
    pub fn create_memory(&self, name: &str) -> Result<()> {
        self.created_memory_id(name).map(drop)
    }

    pub fn mount(&self, mount: &Mount) -> Result<()> {
        let sql = "INSERT INTO mounted VALUES (?, ?, ?)
                   ON CONFLICT (name) DO UPDATE SET scope = excluded.scope, mode = excluded.mode";
        self.execute(sql, &[&mount.name, &mount.scope.word(), &mount.mode.word()]).map(drop)
    }

    pub fn unmount(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM mounted WHERE name = ?", &[&name]).map(drop)
    }
}

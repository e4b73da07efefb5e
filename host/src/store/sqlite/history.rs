//! Revisions, and the names that snapshots give them.

use super::{Reader, Writer};
use crate::model::Result;
use crate::store::{Head, Revision, Snapshot};

impl Reader<'_> {
    /// The latest revision of any memory.
    pub fn latest_revision(&self) -> Result<u64> {
        let latest = self.first("SELECT id FROM revisions ORDER BY id DESC LIMIT 1", [])?;
        Ok(latest.unwrap_or_default())
    }

    pub fn head(&self, memory: &str, at_most: Option<u64>) -> Result<Head> {
        let heads = self.rows(
            "SELECT revisions.id, nonce FROM memories JOIN revisions ON memory = memories.id
             WHERE name = ? AND revisions.id <= ? ORDER BY revisions.id DESC LIMIT 1",
            (memory, at_most.unwrap_or(i64::MAX as u64)),
            |row| Ok(Head { revision: row.get(0)?, nonce: row.get(1)? }),
        )?;
        Ok(heads.first().copied().unwrap_or_default())
    }

    /// Whether the revision recorded the memories' knowledge.pl, as all do but 0 and those of format 1.
    pub fn has_knowledge(&self, revision: u64) -> Result<bool> {
        Ok(self.first("SELECT has_knowledge FROM revisions WHERE id = ?", [revision])?.unwrap_or(false))
    }

    /// Newest first, strictly between `after` and `before`.
    pub fn revisions(&self, memory: &str, after: u64, before: u64, most: usize) -> Result<Vec<Revision>> {
        let clamped = |number: u64| number.min(i64::MAX as u64);
        self.rows(
            "SELECT id, time, action, detail, added, removed FROM revisions
             WHERE memory = ? AND id > ? AND id < ? ORDER BY id DESC LIMIT ?",
            (self.memory_id(memory)?, clamped(after), clamped(before), most),
            |row| {
                Ok(Revision {
                    revision: row.get(0)?,
                    time: row.get(1)?,
                    action: row.get(2)?,
                    detail: row.get(3)?,
                    added: row.get(4)?,
                    removed: row.get(5)?,
                })
            },
        )
    }

    /// The memory that a revision changed, and its action.
    pub fn revision_of(&self, revision: u64) -> Result<Option<(String, String)>> {
        let sql = "SELECT name, action FROM revisions JOIN memories ON memories.id = memory WHERE revisions.id = ?";
        Ok(self.rows(sql, [revision], |row| Ok((row.get(0)?, row.get(1)?)))?.pop())
    }

    pub fn is_named(&self, revision: u64) -> Result<bool> {
        Ok(self.first::<i64>("SELECT 1 FROM snapshots WHERE revision = ?", [revision])?.is_some())
    }

    pub fn has_revision(&self, memory: &str, action: &str, detail: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM revisions WHERE memory = ? AND action = ? AND detail = ?";
        Ok(self.first::<i64>(sql, (self.memory_id(memory)?, action, detail))?.is_some())
    }

    /// Newest first.
    pub fn snapshots(&self, memory: &str) -> Result<Vec<Snapshot>> {
        self.rows(
            "SELECT name, revision, time FROM snapshots WHERE memory = ? ORDER BY rowid DESC",
            [self.memory_id(memory)?],
            |row| Ok(Snapshot { name: row.get(0)?, revision: row.get(1)?, time: row.get(2)? }),
        )
    }

    pub fn snapshot(&self, memory: &str, name: &str) -> Result<Option<u64>> {
        let sql = "SELECT revision FROM snapshots WHERE memory = ? AND name = ?";
        self.first(sql, (self.memory_id(memory)?, name))
    }
}

impl Writer<'_> {
    pub fn name_revision(&self, memory: &str, name: &str, revision: u64) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'))",
            (self.created_memory_id(memory)?, name, revision),
        )
        .map(drop)
    }
}

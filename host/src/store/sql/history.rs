//! Revisions, and the names that snapshots give them.

use super::{Reader, Writer, now};
use crate::model::Result;
use crate::store::{Head, Revision, Snapshot};

impl Reader<'_> {
    /// The latest revision of any memory.
    pub fn latest_revision(&self) -> Result<u64> {
        Ok(self.last_id("revisions")? as u64)
    }

    pub fn head(&self, memory: &str, at_most: Option<u64>) -> Result<Head> {
        let heads = self.rows(
            "SELECT id, nonce FROM revisions WHERE memory = (SELECT id FROM memories WHERE name = ?) AND id <= ?
             ORDER BY id DESC LIMIT 1",
            &[&memory, &at_most.unwrap_or(u64::MAX)],
            |row| Ok(Head { revision: row.get(0)?, nonce: row.get(1)? }),
        )?;
        Ok(heads.first().copied().unwrap_or_default())
    }

    /// When it was written, and when the next one was. Times sort as text.
    pub fn span_of(&self, revision: u64) -> Result<[String; 2]> {
        let start = self.only("SELECT time FROM revisions WHERE id = ?", &[&revision])?;
        let end = self.only("SELECT time FROM revisions WHERE id > ? ORDER BY id LIMIT 1", &[&revision])?;
        Ok([start.unwrap_or_default(), end.unwrap_or_else(|| "9999".to_owned())])
    }

    pub fn revision_before(&self, time: &str) -> Result<u64> {
        Ok(self.only("SELECT coalesce(max(id), 0) FROM revisions WHERE time < ?", &[&time])?.unwrap_or_default())
    }

    /// A memory's last one, up to and in that second.
    pub fn revision_until(&self, memory: &str, time: &str) -> Result<u64> {
        let sql = "SELECT coalesce(max(id), 0) FROM revisions WHERE memory = ? AND time <= ?";
        Ok(self.only(sql, &[&self.memory_id(memory)?, &time])?.unwrap_or_default())
    }

    /// Whether the revision recorded the memories' knowledge.pl, as all do but 0 and those of format 1.
    pub fn has_knowledge(&self, revision: u64) -> Result<bool> {
        Ok(self.only("SELECT has_knowledge FROM revisions WHERE id = ?", &[&revision])?.unwrap_or(false))
    }

    /// Newest first, strictly between `after` and `before`.
    pub fn revisions(&self, memory: &str, after: u64, before: u64, most: usize) -> Result<Vec<Revision>> {
        self.rows(
            "SELECT id, time, author, action, detail, added, removed FROM revisions
             WHERE memory = ? AND id > ? AND id < ? ORDER BY id DESC LIMIT ?",
            &[&self.memory_id(memory)?, &after, &before, &most],
            |row| {
                Ok(Revision {
                    revision: row.get(0)?,
                    time: row.get(1)?,
                    author: row.get(2)?,
                    action: row.get(3)?,
                    detail: row.get(4)?,
                    added: row.get(5)?,
                    removed: row.get(6)?,
                })
            },
        )
    }

    /// Of the revisions after the first number and up to the second, in the order in which they first wrote.
    pub fn authors(&self, memory: &str, (after, until): (u64, u64)) -> Result<Vec<String>> {
        self.column(
            "SELECT author FROM revisions WHERE memory = ? AND id > ? AND id <= ? AND author IS NOT NULL
             GROUP BY author ORDER BY min(id)",
            &[&self.memory_id(memory)?, &after, &until],
        )
    }

    /// The memory that a revision changed, and its action.
    pub fn revision_of(&self, revision: u64) -> Result<Option<(String, String)>> {
        let sql = "SELECT name, action FROM revisions JOIN memories ON memories.id = memory WHERE revisions.id = ?";
        Ok(self.rows(sql, &[&revision], |row| Ok((row.get(0)?, row.get(1)?)))?.pop())
    }

    pub fn is_named(&self, revision: u64) -> Result<bool> {
        self.exists("SELECT 1 FROM snapshots WHERE revision = ?", &[&revision])
    }

    pub fn has_revision(&self, memory: &str, action: &str, detail: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM revisions WHERE memory = ? AND action = ? AND detail = ?";
        self.exists(sql, &[&self.memory_id(memory)?, &action, &detail])
    }

    /// Newest first.
    pub fn snapshots(&self, memory: &str) -> Result<Vec<Snapshot>> {
        self.rows(
            "SELECT name, revision, time FROM snapshots WHERE memory = ? ORDER BY rowid DESC",
            &[&self.memory_id(memory)?],
            |row| Ok(Snapshot { name: row.get(0)?, revision: row.get(1)?, time: row.get(2)? }),
        )
    }

    pub fn snapshot(&self, memory: &str, name: &str) -> Result<Option<u64>> {
        self.only("SELECT revision FROM snapshots WHERE memory = ? AND name = ?", &[&self.memory_id(memory)?, &name])
    }
}

impl Writer<'_> {
    pub fn name_revision(&self, memory: &str, name: &str, revision: u64) -> Result<()> {
        let memory = self.created_memory_id(memory)?;
        self.execute("DELETE FROM snapshots WHERE memory = ? AND name = ?", &[&memory, &name])?;
        let sql = "INSERT INTO snapshots (rowid, memory, name, revision, time)
                   SELECT coalesce(max(rowid), 0) + 1, ?, ?, ?, ? FROM snapshots";
        self.execute(sql, &[&memory, &name, &revision, &now()]).map(drop)
    }
}

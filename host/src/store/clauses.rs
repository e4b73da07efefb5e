//! The clauses of a memory at a revision, and what supports them.

use serde::Serialize;

use super::{Group, Reader};
use crate::error::Result;

/// The condition that a row of `supports` holds at the revision `:at`.
macro_rules! holds_at {
    ($at:literal) => {
        concat!("added <= ", $at, " AND (removed IS NULL OR removed > ", $at, ")")
    };
}
pub(super) use holds_at;

pub struct StoredClause {
    pub id: i64,
    pub canonical: String,
    pub text: Option<String>,
}

/// One reason why a clause is there. With neither field, it was plainly remembered.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Support {
    /// A label, or `file:line`.
    pub source: Option<String>,
    pub assumption: Option<String>,
}

pub(super) fn hash(canonical: &str) -> i32 {
    crc32fast::hash(canonical.as_bytes()) as i32
}

impl Reader<'_> {
    /// Every group that ever had a clause: declarations, docs, and then predicates by name.
    pub fn groups(&self, memory: &str) -> Result<Vec<Group>> {
        self.rows(
            "SELECT name, arity FROM predicates WHERE memory = ? ORDER BY arity >= 0, name, arity",
            [self.memory_id(memory)?],
            |row| Ok(Group::from_key(row.get(0)?, row.get(1)?)),
        )
    }

    pub(super) fn group_id(&self, memory: i64, group: &Group) -> Result<Option<i64>> {
        let (name, arity) = group.key();
        let sql = "SELECT id FROM predicates WHERE memory = ? AND name = ? AND arity = ?";
        self.first(sql, (memory, name, arity))
    }

    /// In order, a batch at a time.
    pub fn each_clause(
        &self,
        memory: &str,
        group: &Group,
        at: u64,
        mut visit: impl FnMut(Vec<StoredClause>) -> Result<()>,
    ) -> Result<()> {
        let group = self.group_id(self.memory_id(memory)?, group)?;
        let mut after = 0;
        loop {
            let batch = self.rows(
                concat!(
                    "SELECT id, canonical, text FROM clauses WHERE predicate = ?1 AND id > ?2 AND EXISTS
                     (SELECT 1 FROM supports WHERE clause = id AND ",
                    holds_at!("?3"),
                    ") ORDER BY id LIMIT 5000"
                ),
                (group, after, at),
                stored_clause,
            )?;
            let Some(last) = batch.last() else {
                return Ok(());
            };
            after = last.id;
            visit(batch)?;
        }
    }

    /// In order. A file may give the same clause more than once.
    pub fn copies(&self, memory: &str, canonical: &str, at: u64) -> Result<Vec<StoredClause>> {
        self.rows(
            concat!(
                "SELECT clauses.id, canonical, text FROM clauses INDEXED BY clauses_by_hash
                 CROSS JOIN predicates ON predicates.id = predicate
                 WHERE hash = ?1 AND canonical = ?2 AND memory = ?3 AND EXISTS
                 (SELECT 1 FROM supports WHERE clause = clauses.id AND ",
                holds_at!("?4"),
                ") ORDER BY clauses.id"
            ),
            (hash(canonical), canonical, self.memory_id(memory)?, at),
            stored_clause,
        )
    }

    pub fn supports(&self, clause: i64, at: u64) -> Result<Vec<Support>> {
        self.rows(
            concat!(
                "SELECT source || coalesce(':' || line, ''), assumption
                 FROM supports JOIN origins ON origins.id = origin WHERE clause = ?1 AND ",
                holds_at!("?2"),
                " ORDER BY added, origin"
            ),
            (clause, at),
            |row| Ok(Support { source: row.get(0)?, assumption: row.get(1)? }),
        )
    }

    /// The assumptions that support a clause now, in order of first use.
    pub fn assumptions(&self, memory: &str) -> Result<Vec<String>> {
        self.rows(
            "SELECT assumption FROM origins WHERE memory = ? AND assumption IS NOT NULL AND EXISTS
             (SELECT 1 FROM supports WHERE origin = origins.id AND removed IS NULL)
             GROUP BY assumption ORDER BY min(id)",
            [self.memory_id(memory)?],
            |row| row.get(0),
        )
    }

    /// The clauses that an assumption supports now, as written.
    pub fn assumed(&self, memory: &str, assumption: &str) -> Result<Vec<(Group, String)>> {
        self.rows(
            "SELECT name, arity, coalesce(text, canonical) FROM origins CROSS JOIN supports ON origin = origins.id
             CROSS JOIN clauses ON clauses.id = clause CROSS JOIN predicates ON predicates.id = predicate
             WHERE origins.memory = ? AND assumption = ? AND removed IS NULL AND arity >= 0
             GROUP BY clauses.id ORDER BY clauses.id",
            (self.memory_id(memory)?, assumption),
            |row| Ok((Group::from_key(row.get(0)?, row.get(1)?), row.get(2)?)),
        )
    }

    pub fn ever_assumed(&self, memory: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM origins WHERE memory = ? AND assumption IS NOT NULL LIMIT 1";
        Ok(self.first::<i64>(sql, [self.memory_id(memory)?])?.is_some())
    }

    /// The labels and loaded files that support a clause now, in order of first use.
    pub fn sources(&self, memory: &str) -> Result<Vec<String>> {
        self.rows(
            "SELECT coalesce(loaded, source) FROM origins WHERE memory = ? AND source IS NOT NULL AND EXISTS
             (SELECT 1 FROM supports WHERE origin = origins.id AND removed IS NULL)
             GROUP BY 1 ORDER BY min(id)",
            [self.memory_id(memory)?],
            |row| row.get(0),
        )
    }
}

pub(super) fn stored_clause(row: &rusqlite::Row) -> rusqlite::Result<StoredClause> {
    Ok(StoredClause { id: row.get(0)?, canonical: row.get(1)?, text: row.get(2)? })
}

//! Which remembered clauses differ between two revisions of a memory.

use super::{Reader, group_of, holds_at};
use crate::model::Result;
use crate::store::ChangedClause;

/// The clauses whose supports changed between the revisions ?2 and ?3 of the memory ?1, with
/// whether each held at the first and at the second. A `+` keeps SQLite from an index on that column.
macro_rules! touched_clauses {
    () => {
        concat!(
            "WITH span AS (SELECT id FROM revisions WHERE memory = ?1 AND id > min(?2, ?3) AND id <= max(?2, ?3)),
             touched AS (SELECT clause AS id FROM supports WHERE added IN span
                         UNION SELECT clause FROM supports WHERE removed IN span AND removed IS NOT NULL)
             SELECT name, arity, canonical, text, touched.id, repeats,
                    EXISTS (SELECT 1 FROM supports WHERE clause = touched.id AND ",
            holds_at!("?2"),
            ") AS held, EXISTS (SELECT 1 FROM supports WHERE clause = touched.id AND ",
            holds_at!("?3"),
            ") AS holds, NOT EXISTS (SELECT 1 FROM clauses AS copy
                 WHERE copy.hash = clauses.hash AND copy.died > ?2 AND +copy.id < touched.id
                 AND +copy.predicate = clauses.predicate AND copy.canonical = clauses.canonical
                 AND EXISTS (SELECT 1 FROM supports WHERE clause = copy.id AND ",
            holds_at!("?2"),
            ")) AS is_first
             FROM touched CROSS JOIN clauses ON clauses.id = touched.id
             CROSS JOIN predicates ON predicates.id = predicate ORDER BY touched.id"
        )
    };
}
pub(super) use touched_clauses;

impl Reader<'_> {
    /// In order, without those that came after the id `newest`: `each_clause` gives these. `to` may be
    /// earlier than `from`. `None` when they are more than `most`.
    pub fn changed_clauses(
        &self,
        memory: &str,
        (from, to): (u64, u64),
        newest: i64,
        most: usize,
    ) -> Result<Option<Vec<ChangedClause>>> {
        let sql = concat!("SELECT * FROM (", touched_clauses!(), ") WHERE held != holds AND id <= ?4 LIMIT ?5");
        let most = most.min(i64::MAX as usize - 1);
        let changed = self.rows(sql, (self.memory_id(memory)?, from, to, newest, most + 1), changed_clause)?;
        Ok(Some(changed).filter(|changed| changed.len() <= most))
    }

    /// The first few remembered clauses and declarations that a revision took away, and did not merely move.
    pub fn lost_texts(&self, revision: u64, most: usize) -> Result<Vec<String>> {
        let sql = "SELECT coalesce(text, canonical || '.') FROM clauses
                   WHERE id IN (SELECT clause FROM supports WHERE removed = ?1) AND died = ?1
                   AND (SELECT arity >= 0 OR name = 'declaration' FROM predicates WHERE predicates.id = predicate)
                   AND NOT EXISTS (SELECT 1 FROM clauses AS copy INDEXED BY clauses_by_hash WHERE copy.hash = clauses.hash
                       AND copy.died > ?1 AND copy.predicate = clauses.predicate AND copy.canonical = clauses.canonical)
                   ORDER BY id LIMIT ?2";
        self.rows(sql, (revision, most), |row| row.get(0))
    }

    /// The changes that are laid over files, and differ.
    pub(super) fn changed_hidings(&self, memory: i64, from: u64, to: u64) -> Result<Vec<ChangedClause>> {
        let sql =
            concat!("SELECT * FROM (", touched_clauses!(), ") WHERE held != holds AND arity < 0 AND name = 'hide'");
        self.rows(sql, (memory, from, to), changed_clause)
    }
}

fn changed_clause(row: &rusqlite::Row) -> rusqlite::Result<ChangedClause> {
    Ok(ChangedClause {
        group: group_of(row.get(0)?, row.get(1)?),
        canonical: row.get(2)?,
        text: row.get(3)?,
        id: row.get(4)?,
        repeats: row.get(5)?,
        is_gained: row.get(7)?,
        is_first_copy: row.get(8)?,
    })
}

//! Which remembered clauses differ between two revisions of a memory.

use super::{Reader, Row, group_at, holds_at};
use crate::model::Result;
use crate::store::ChangedClause;

/// The clauses whose supports changed between the revisions ?2 and ?3 of the memory ?1, with whether each
/// held at the first and at the second. ?4 and ?5 are the lower and the higher of the two.
/// `OFFSET 0` keeps PostgreSQL from hashing all supports for the sake of a few clauses.
macro_rules! touched_clauses {
    () => {
        concat!(
            "(WITH span AS (SELECT id FROM revisions WHERE memory = ?1 AND id > ?4 AND id <= ?5),
             touched AS (SELECT clause AS id FROM span CROSS JOIN supports ON added = span.id
                         UNION SELECT clause FROM span CROSS JOIN supports ON removed = span.id)
             SELECT name, arity, canonical, text, touched.id AS id, repeats,
                    EXISTS (SELECT 1 FROM supports WHERE clause = touched.id AND ",
            holds_at!("?2"),
            " LIMIT 1 OFFSET 0) AS held, EXISTS (SELECT 1 FROM supports WHERE clause = touched.id AND ",
            holds_at!("?3"),
            " LIMIT 1 OFFSET 0) AS holds, NOT EXISTS (SELECT 1 FROM clauses AS copy
                 WHERE copy.hash = clauses.hash AND copy.died > ?2 AND +copy.id < touched.id
                 AND +copy.predicate = clauses.predicate AND copy.canonical = clauses.canonical
                 AND EXISTS (SELECT 1 FROM supports WHERE clause = copy.id AND ",
            holds_at!("?2"),
            " LIMIT 1 OFFSET 0)) AS is_first
             FROM touched CROSS JOIN clauses ON clauses.id = touched.id
             CROSS JOIN predicates ON predicates.id = +predicate) AS compared"
        )
    };
}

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
        let changed = self.rows(
            concat!("SELECT * FROM ", touched_clauses!(), " WHERE held != holds AND id <= ?6 ORDER BY id LIMIT ?7"),
            &[&self.memory_id(memory)?, &from, &to, &from.min(to), &from.max(to), &newest, &most.saturating_add(1)],
            changed_clause,
        )?;
        Ok(Some(changed).filter(|changed| changed.len() <= most))
    }

    /// How many clauses hold only at the second revision, and how many only at the first.
    pub(super) fn count_changes(&self, memory: i64, from: u64, to: u64) -> Result<(u64, u64)> {
        let sql = concat!(
            "SELECT count(*) FILTER (WHERE holds), count(*) FILTER (WHERE held) FROM ",
            touched_clauses!(),
            " WHERE held != holds AND arity >= 0"
        );
        let given: super::Given = &[&memory, &from, &to, &from.min(to), &from.max(to)];
        Ok(self.rows(sql, given, |row| Ok((row.get(0)?, row.get(1)?)))?.remove(0))
    }

    /// The first few remembered clauses and declarations that a revision took away, and did not merely move.
    pub fn lost_texts(&self, revision: u64, most: usize) -> Result<Vec<String>> {
        let sql = "SELECT coalesce(text, canonical || '.')
                   FROM (SELECT DISTINCT clause FROM supports WHERE removed = ?1) AS closed
                   CROSS JOIN clauses ON id = clause WHERE +died = ?1
                   AND (SELECT arity >= 0 OR name = 'declaration' FROM predicates WHERE predicates.id = predicate)
                   AND NOT EXISTS (SELECT 1 FROM clauses AS copy WHERE copy.hash = clauses.hash AND copy.died > ?1
                       AND +copy.predicate = clauses.predicate AND copy.canonical = clauses.canonical)
                   ORDER BY clause LIMIT ?2";
        self.column(sql, &[&revision, &most])
    }

    /// The changes that a revision laid over files, or took off them.
    pub(super) fn changed_hidings(&self, memory: i64, revision: u64) -> Result<Vec<ChangedClause>> {
        let sql = concat!(
            "SELECT * FROM ",
            touched_clauses!(),
            " WHERE held != holds AND arity < 0 AND name = 'hide' ORDER BY id"
        );
        let before = revision - 1;
        self.rows(sql, &[&memory, &before, &revision, &before, &revision], changed_clause)
    }
}

fn changed_clause(row: &Row) -> Result<ChangedClause> {
    Ok(ChangedClause {
        group: group_at(row, 0)?,
        canonical: row.get(2)?,
        text: row.get(3)?,
        id: row.get(4)?,
        repeats: row.get(5)?,
        is_gained: row.get(7)?,
        is_first_copy: row.get(8)?,
    })
}

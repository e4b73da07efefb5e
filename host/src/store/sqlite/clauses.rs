//! The remembered clauses of a memory at a revision, and what supports them.

use std::ops::RangeInclusive;

use super::{Reader, group_of, holds_at, key_of};
use crate::model::{Group, Result};
use crate::store::{Basis, Entry, Origin, StoredClause, Support};

pub(super) fn hash(canonical: &str) -> i32 {
    crc32fast::hash(canonical.as_bytes()) as i32
}

impl Reader<'_> {
    /// The predicates that ever had a clause, after the one with this id; and the id of the last.
    pub fn predicates_after(&self, memory: &str, after: i64) -> Result<(Vec<Group>, i64)> {
        let rows = self.rows(
            "SELECT id, name, arity FROM predicates WHERE id > ? AND +memory = ? AND arity >= 0 ORDER BY id",
            (after, self.memory_id(memory)?),
            |row| Ok((row.get(0)?, group_of(row.get(1)?, row.get(2)?))),
        )?;
        let last = rows.last().map_or(after, |(id, _)| *id);
        Ok((rows.into_iter().map(|(_, group)| group).collect(), last))
    }

    pub(super) fn group_id(&self, memory: i64, group: &Group) -> Result<Option<i64>> {
        let (name, arity) = key_of(group);
        let sql = "SELECT id FROM predicates WHERE memory = ? AND name = ? AND arity = ?";
        self.first(sql, (memory, name, arity))
    }

    pub fn ever_had(&self, memory: &str, group: &Group) -> Result<bool> {
        Ok(self.group_id(self.memory_id(memory)?, group)?.is_some())
    }

    /// The id that every later clause of any memory will be above.
    pub fn last_clause_id(&self) -> Result<i64> {
        Ok(self.first("SELECT id FROM clauses ORDER BY id DESC LIMIT 1", [])?.unwrap_or_default())
    }

    /// Visits the id, canonical text and `repeats` of each clause of one group, or else of all the
    /// predicates, each in its order. Those that name a module come last, after any that joined it unnamed.
    pub fn each_clause<E: From<crate::model::Error>>(
        &self,
        memory: &str,
        group: Option<&Group>,
        ids: &RangeInclusive<i64>,
        at: u64,
        visit: impl FnMut(i64, &str, bool) -> Result<(), E>,
    ) -> Result<(), E> {
        self.each_clause_with(memory, group, ids, (at, &[]), visit)
    }

    /// As if the clauses with the ids `revived` held at that revision too.
    pub fn each_clause_with<E: From<crate::model::Error>>(
        &self,
        memory: &str,
        group: Option<&Group>,
        ids: &RangeInclusive<i64>,
        (at, revived): (u64, &[i64]),
        mut visit: impl FnMut(i64, &str, bool) -> Result<(), E>,
    ) -> Result<(), E> {
        let memory = self.memory_id(memory)?;
        let groups = match group {
            Some(group) => Vec::from_iter(self.group_id(memory, group)?),
            None => self.rows(
                "SELECT id FROM predicates WHERE memory = ? AND arity >= 0 ORDER BY name = ':', id",
                [memory],
                |row| row.get(0),
            )?,
        };
        let sql = concat!(
            "SELECT id, canonical, repeats FROM clauses WHERE predicate = ?1 AND id BETWEEN ?2 AND ?3
             AND (died > ?4 AND EXISTS (SELECT 1 FROM supports WHERE clause = id AND ",
            holds_at!("?4"),
            ") OR +id IN (SELECT value FROM json_each(?5))) ORDER BY id"
        );
        let revived = serde_json::json!(revived).to_string();
        let failed = |error: rusqlite::Error| E::from(error.into());
        let mut statement = self.0.prepare_cached(sql).map_err(failed)?;
        for group in groups {
            let mut rows = statement.query((group, ids.start(), ids.end(), at, &revived)).map_err(failed)?;
            while let Some(row) = rows.next().map_err(failed)? {
                let read = || Ok((row.get(0)?, row.get_ref(1)?.as_str()?, row.get(2)?));
                let (id, canonical, repeats) = read().map_err(failed)?;
                visit(id, canonical, repeats)?;
            }
        }
        Ok(())
    }

    /// In order. A clause that was appended as assertz/1 does may be there more than once.
    pub fn copies(&self, memory: &str, canonical: &str, at: u64) -> Result<Vec<StoredClause>> {
        self.rows(
            concat!(
                "SELECT clauses.id, text FROM clauses CROSS JOIN predicates ON predicates.id = +predicate
                 WHERE hash = ?1 AND died > ?4 AND canonical = ?2 AND memory = ?3 AND EXISTS
                 (SELECT 1 FROM supports WHERE clause = clauses.id AND ",
                holds_at!("?4"),
                ") ORDER BY +clauses.id"
            ),
            (hash(canonical), canonical, self.memory_id(memory)?, at),
            |row| Ok(StoredClause { id: row.get(0)?, text: row.get(1)? }),
        )
    }

    /// All that hold at a revision, in order.
    pub fn entries(&self, memory: &str, at: u64) -> Result<Vec<Entry>> {
        let mut statement = self.0.prepare_cached(concat!(
            "SELECT clauses.id, name, arity, canonical, text, repeats, source, assumption, loaded, line FROM predicates
             CROSS JOIN clauses ON predicate = predicates.id CROSS JOIN supports ON clause = clauses.id
             CROSS JOIN origins ON origins.id = origin WHERE predicates.memory = ?1 AND died > ?2 AND ",
            holds_at!("?2"),
            " ORDER BY predicates.id, clauses.id"
        ))?;
        let (mut rows, mut entries) = (statement.query((self.memory_id(memory)?, at))?, Vec::<Entry>::new());
        while let Some(row) = rows.next()? {
            let origin = Origin { source: row.get(6)?, assumption: row.get(7)?, loaded: row.get(8)? };
            let (id, basis) = (row.get(0)?, Basis { origin, line: row.get(9)? });
            match entries.last_mut().filter(|entry| entry.id == id) {
                Some(entry) => entry.bases.push(basis),
                None => entries.push(Entry {
                    id,
                    group: group_of(row.get(1)?, row.get(2)?),
                    canonical: row.get(3)?,
                    text: row.get(4)?,
                    repeats: row.get(5)?,
                    bases: vec![basis],
                }),
            }
        }
        entries.iter_mut().for_each(|entry| entry.bases.sort());
        entries.sort_by_key(|entry| entry.id);
        Ok(entries)
    }

    /// Visits the id, group, canonical text and written text of each clause that the memory has at a revision, or ever had.
    pub fn each_text(
        &self,
        memory: &str,
        at: Option<u64>,
        mut visit: impl FnMut(i64, &Group, &str, Option<&str>) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT id, name, arity FROM predicates WHERE memory = ?";
        let groups: Vec<(i64, Group)> =
            self.rows(sql, [self.memory_id(memory)?], |row| Ok((row.get(0)?, group_of(row.get(1)?, row.get(2)?))))?;
        let mut statement = self.0.prepare_cached(concat!(
            "SELECT id, canonical, text FROM clauses WHERE predicate = ?1
             AND (?2 IS NULL OR died > ?2 AND EXISTS (SELECT 1 FROM supports WHERE clause = id AND ",
            holds_at!("?2"),
            "))"
        ))?;
        for (id, group) in groups {
            let mut rows = statement.query((id, at))?;
            while let Some(row) = rows.next()? {
                let read = || Ok::<_, rusqlite::Error>((row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str_or_null()?));
                let (canonical, text) = read()?;
                visit(row.get(0)?, &group, canonical, text)?;
            }
        }
        Ok(())
    }

    /// The group, canonical text and written text of a clause, unless it has been erased.
    pub fn clause(&self, id: i64) -> Result<Option<(Group, String, Option<String>)>> {
        let sql = "SELECT name, arity, canonical, text FROM clauses JOIN predicates ON predicates.id = predicate
                   WHERE clauses.id = ?";
        Ok(self.rows(sql, [id], |row| Ok((group_of(row.get(0)?, row.get(1)?), row.get(2)?, row.get(3)?)))?.pop())
    }

    /// The clauses that `Edit::WithdrawFile` of these files would take away, and the first that they support.
    pub fn clauses_of_files(&self, memory: &str, labels: &[&str]) -> Result<(Vec<i64>, Option<i64>)> {
        let rows: Vec<(i64, bool, bool)> = self.rows(
            "WITH chosen AS (SELECT id FROM origins WHERE memory = ?1 AND loaded IS NOT NULL
                 AND (loaded IN (SELECT value FROM json_each(?2)) OR source IN (SELECT value FROM json_each(?2))))
             SELECT clause, line IS NOT NULL, NOT EXISTS (SELECT 1 FROM supports AS other
                 WHERE other.clause = own.clause AND removed IS NULL AND +origin NOT IN chosen)
             FROM supports AS own WHERE origin IN chosen AND removed IS NULL",
            (self.memory_id(memory)?, serde_json::json!(labels).to_string()),
            |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)),
        )?;
        let first = rows.iter().filter(|(_, has_line, _)| *has_line).map(|(id, ..)| *id).min();
        Ok((rows.into_iter().filter(|(.., is_lost)| *is_lost).map(|(id, ..)| id).collect(), first))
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
            |row| Ok((group_of(row.get(0)?, row.get(1)?), row.get(2)?)),
        )
    }

    pub fn ever_assumed(&self, memory: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM origins WHERE memory = ? AND assumption IS NOT NULL LIMIT 1";
        Ok(self.first::<i64>(sql, [self.memory_id(memory)?])?.is_some())
    }

    /// The labels that support a clause now, in order of first use. Format 1 kept files this way too.
    pub fn labels(&self, memory: &str) -> Result<Vec<String>> {
        self.rows(
            "SELECT coalesce(loaded, source) FROM origins WHERE memory = ? AND source IS NOT NULL AND EXISTS
             (SELECT 1 FROM supports WHERE origin = origins.id AND removed IS NULL)
             GROUP BY 1 ORDER BY min(id)",
            [self.memory_id(memory)?],
            |row| row.get(0),
        )
    }

    pub fn has_label(&self, memory: &str, label: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM origins WHERE memory = ? AND source IS NOT NULL AND ? IN (source, loaded)
                   AND EXISTS (SELECT 1 FROM supports WHERE origin = origins.id AND removed IS NULL)";
        Ok(self.first::<i64>(sql, (self.memory_id(memory)?, label))?.is_some())
    }
}

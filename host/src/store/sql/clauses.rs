//! The remembered clauses of a memory at a revision, and what supports them.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::{Reader, group_at, holds_at, key_of};
use crate::model::{Error, Group, Result};
use crate::store::{Basis, Entry, Origin, Provenance, Support};

/// Of one clause that is there many times.
const MOST_LISTED_SUPPORTS: usize = 1000;

pub(super) fn hash(canonical: &str) -> i64 {
    i64::from(crc32fast::hash(canonical.as_bytes()) as i32)
}

impl Reader<'_> {
    /// The predicates that ever had a clause, after the one with this id; and the id of the last.
    pub fn predicates_after(&self, memory: &str, after: i64) -> Result<(Vec<Group>, i64)> {
        let rows = self.rows(
            "SELECT id, name, arity FROM predicates WHERE id > ? AND +memory = ? AND arity >= 0 ORDER BY id",
            &[&after, &self.memory_id(memory)?],
            |row| Ok((row.get(0)?, group_at(row, 1)?)),
        )?;
        let last = rows.last().map_or(after, |(id, _)| *id);
        Ok((rows.into_iter().map(|(_, group)| group).collect(), last))
    }

    fn group_id(&self, memory: &str, group: &Group) -> Result<Option<i64>> {
        let (name, arity) = key_of(group);
        let sql = "SELECT id FROM predicates
                   WHERE memory = (SELECT id FROM memories WHERE name = ?) AND name = ? AND arity = ?";
        self.only(sql, &[&memory, &name, &arity])
    }

    pub fn ever_had(&self, memory: &str, group: &Group) -> Result<bool> {
        Ok(self.group_id(memory, group)?.is_some())
    }

    /// The memories that ever had a clause of any of these groups.
    pub fn memories_that_had(&self, groups: &[Group]) -> Result<Vec<String>> {
        let names = Vec::from_iter(groups.iter().map(|group| key_of(group).0));
        let sql = "SELECT memories.name, predicates.name, arity FROM memories
                   CROSS JOIN predicates ON memory = memories.id WHERE predicates.name IN ?";
        let rows = self.rows(sql, &[&names], |row| Ok((row.get(0)?, group_at(row, 1)?)))?;
        Ok(rows.into_iter().filter(|(_, group)| groups.contains(group)).map(|(memory, _)| memory).collect())
    }

    /// The id that every later clause of any memory will be above.
    pub fn last_clause_id(&self) -> Result<i64> {
        self.last_id("clauses")
    }

    /// Visits the id, canonical text and `repeats` of each clause of one group, or else of all the
    /// predicates, each in its order. Those that name a module come last, after any that joined it unnamed.
    pub fn each_clause<E: From<Error>>(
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
    pub fn each_clause_with<E: From<Error>>(
        &self,
        memory: &str,
        group: Option<&Group>,
        ids: &RangeInclusive<i64>,
        (at, revived): (u64, &[i64]),
        mut visit: impl FnMut(i64, &str, bool) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut groups: [Vec<i64>; 2] = Default::default();
        match group {
            Some(group) => groups[0].extend(self.group_id(memory, group)?),
            None => self.each(
                "SELECT id, name = ':' FROM predicates WHERE memory = ? AND arity >= 0",
                &[&self.memory_id(memory)?],
                |row| row.get(0).and_then(|id| row.get(1).map(|is_last: bool| groups[usize::from(is_last)].push(id))),
            )?,
        }
        let sql = concat!(
            "SELECT id, canonical, repeats FROM clauses WHERE predicate IN ?1 AND id BETWEEN ?2 AND ?3
             AND (died > ?4 AND (SELECT 1 FROM supports WHERE clause = id AND ",
            holds_at!("?4"),
            " LIMIT 1) = 1 OR +id IN ?5) ORDER BY predicate, id"
        );
        let mut stop = None;
        let visited = groups.iter().filter(|groups| !groups.is_empty()).try_for_each(|groups| {
            self.each(sql, &[groups, ids.start(), ids.end(), &at, &revived], |row| {
                stop = visit(row.get(0)?, row.get(1)?, row.get(2)?).err();
                stop.as_ref().map_or(Ok(()), |_| Err(Error::invalid("The visitor has stopped.")))
            })
        });
        stop.map_or_else(|| visited.map_err(E::from), Err)
    }

    /// For each of these canonical texts that is a remembered clause at the revision.
    pub fn provenances(&self, memory: &str, canonicals: &[&str], at: u64) -> Result<HashMap<String, Provenance>> {
        let mut found = HashMap::<String, Provenance>::new();
        if canonicals.is_empty() {
            return Ok(found);
        }
        let sql = concat!(
            "SELECT canonical, clauses.id, text, source || coalesce(':' || line, ''), assumption,
                    (SELECT author FROM revisions WHERE revisions.id = supports.added)
             FROM clauses CROSS JOIN predicates ON predicates.id = +predicate
             CROSS JOIN supports ON clause = +clauses.id CROSS JOIN origins ON origins.id = +origin
             WHERE hash IN ?1 AND died > ?3 AND +predicates.memory = (SELECT id FROM memories WHERE name = ?2) AND +",
            holds_at!("?3"),
            " ORDER BY +clauses.id, added, origin"
        );
        let hashes = Vec::from_iter(canonicals.iter().map(|canonical| hash(canonical)));
        self.each(sql, &[&hashes, &memory, &at], |row| {
            let first = Provenance { first_id: row.get(1)?, ..Provenance::default() };
            let provenance = found.entry(row.get(0)?).or_insert(first);
            provenance.text = provenance.text.take().or(row.get(2)?);
            if provenance.supports.len() < MOST_LISTED_SUPPORTS {
                provenance.supports.push(Support { source: row.get(3)?, assumption: row.get(4)?, author: row.get(5)? });
            }
            Ok(())
        })?;
        Ok(found)
    }

    /// All that hold at a revision, in order.
    pub fn entries(&self, memory: &str, at: u64) -> Result<Vec<Entry>> {
        let sql = concat!(
            "SELECT clauses.id, name, arity, canonical, text, repeats, source, assumption, loaded, line FROM predicates
             CROSS JOIN clauses ON predicate = predicates.id CROSS JOIN supports ON clause = clauses.id
             CROSS JOIN origins ON origins.id = +origin WHERE predicates.memory = ?1 AND died > ?2 AND +",
            holds_at!("?2"),
            " ORDER BY predicates.id, clauses.id"
        );
        let mut entries = Vec::<Entry>::new();
        self.each(sql, &[&self.memory_id(memory)?, &at], |row| {
            let origin = Origin { source: row.get(6)?, assumption: row.get(7)?, loaded: row.get(8)? };
            let (id, basis) = (row.get(0)?, Basis { origin, line: row.get(9)? });
            match entries.last_mut().filter(|entry| entry.id == id) {
                Some(entry) => entry.bases.push(basis),
                None => entries.push(Entry {
                    id,
                    group: group_at(row, 1)?,
                    canonical: row.get(3)?,
                    text: row.get(4)?,
                    repeats: row.get(5)?,
                    bases: vec![basis],
                }),
            }
            Ok(())
        })?;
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
        let groups = self.rows(sql, &[&self.memory_id(memory)?], |row| Ok((row.get(0)?, group_at(row, 1)?)))?;
        let groups = HashMap::<i64, Group>::from_iter(groups);
        let sql = concat!(
            "SELECT id, predicate, canonical, text FROM clauses WHERE predicate IN ?1
             AND (?2 IS NULL OR died > ?2 AND (SELECT 1 FROM supports WHERE clause = id AND ",
            holds_at!("?2"),
            " LIMIT 1) = 1) ORDER BY predicate, id"
        );
        self.each(sql, &[&Vec::from_iter(groups.keys().copied()), &at.map(|at| at as i64)], |row| {
            visit(row.get(0)?, &groups[&row.get(1)?], row.get(2)?, row.get(3)?)
        })
    }

    /// The group, canonical text and written text of a clause, unless it has been erased.
    pub fn clause(&self, id: i64) -> Result<Option<(Group, String, Option<String>)>> {
        let sql = "SELECT name, arity, canonical, text FROM clauses JOIN predicates ON predicates.id = predicate
                   WHERE clauses.id = ?";
        Ok(self.rows(sql, &[&id], |row| Ok((group_at(row, 0)?, row.get(2)?, row.get(3)?)))?.pop())
    }

    /// The origins that an earlier load of these files left among the clauses, and of the changes laid over them.
    pub(super) fn origins_of_files(&self, memory: i64, labels: &[&str]) -> Result<Vec<i64>> {
        let sql = "SELECT id FROM origins WHERE memory = ?1 AND loaded IS NOT NULL AND (loaded IN ?2 OR source IN ?2)";
        self.column(sql, &[&memory, &labels])
    }

    /// The clauses that `Edit::WithdrawFile` of these files would take away, and the first that they support.
    pub fn clauses_of_files(&self, memory: &str, labels: &[&str]) -> Result<(Vec<i64>, Option<i64>)> {
        let rows: Vec<(i64, bool, bool)> = self.rows(
            "SELECT clause, line IS NOT NULL, NOT EXISTS (SELECT 1 FROM supports AS other
                 WHERE other.clause = own.clause AND removed IS NULL AND NOT +origin IN ?1 LIMIT 1 OFFSET 0)
             FROM supports AS own WHERE origin IN ?1 AND removed IS NULL",
            &[&self.origins_of_files(self.memory_id(memory)?, labels)?],
            |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)),
        )?;
        let first = rows.iter().filter(|(_, has_line, _)| *has_line).map(|(id, ..)| *id).min();
        Ok((rows.into_iter().filter(|(.., is_lost)| *is_lost).map(|(id, ..)| id).collect(), first))
    }

    /// The assumptions that support a clause now, in order of first use.
    pub fn assumptions(&self, memory: &str) -> Result<Vec<String>> {
        self.column(
            "SELECT assumption FROM origins WHERE memory = ? AND assumption IS NOT NULL AND EXISTS
             (SELECT 1 FROM supports WHERE origin = origins.id AND removed IS NULL)
             GROUP BY assumption ORDER BY min(id)",
            &[&self.memory_id(memory)?],
        )
    }

    /// The clauses that an assumption supports now, as written.
    pub fn assumed(&self, memory: &str, assumption: &str) -> Result<Vec<(Group, String)>> {
        self.rows(
            "SELECT DISTINCT name, arity, coalesce(text, canonical), clauses.id FROM origins
             CROSS JOIN supports ON origin = origins.id CROSS JOIN clauses ON clauses.id = clause
             CROSS JOIN predicates ON predicates.id = predicate
             WHERE origins.memory = ? AND assumption = ? AND removed IS NULL AND arity >= 0 ORDER BY clauses.id",
            &[&self.memory_id(memory)?, &assumption],
            |row| Ok((group_at(row, 0)?, row.get(2)?)),
        )
    }

    pub fn ever_assumed(&self, memory: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM origins WHERE memory = ? AND assumption IS NOT NULL", &[&self.memory_id(memory)?])
    }

    /// The labels that support a clause now, in order of first use. Format 1 kept files this way too.
    pub fn labels(&self, memory: &str) -> Result<Vec<String>> {
        self.column(
            "SELECT coalesce(loaded, source) FROM origins WHERE memory = ? AND source IS NOT NULL AND EXISTS
             (SELECT 1 FROM supports WHERE origin = origins.id AND removed IS NULL)
             GROUP BY 1 ORDER BY min(id)",
            &[&self.memory_id(memory)?],
        )
    }

    pub fn has_label(&self, memory: &str, label: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM origins WHERE memory = ?1 AND source IS NOT NULL AND (source = ?2 OR loaded = ?2)
                   AND EXISTS (SELECT 1 FROM supports WHERE origin = origins.id AND removed IS NULL)";
        self.exists(sql, &[&self.memory_id(memory)?, &label])
    }
}

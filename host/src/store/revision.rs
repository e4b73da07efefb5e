//! Writing one revision of one memory.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::changes::touched_clauses;
use super::clauses::{hash, holds_at};
use super::{Group, Head, Reader, Writer};
use crate::error::Result;

/// Who vouches for a clause.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    pub source: Option<String>,
    pub assumption: Option<String>,
    /// The file that `load` was given.
    pub loaded: Option<String>,
}

#[derive(Clone)]
pub struct NewClause {
    pub canonical: String,
    pub text: Option<String>,
    pub line: Option<u32>,
}

/// What to do with a clause that is there already.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    /// It gains a support.
    Skip,
    Keep,
    /// It gains a support, unless this file has given it before; the file's order is kept.
    AsInFile,
}

/// Clauses, by content: one that only moved or changed its supports counts as `already`.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub added: u64,
    pub already: u64,
    pub removed: u64,
    pub declared: u64,
}

struct GroupState {
    id: i64,
    is_new: bool,
    /// The last clause that the file gave.
    last: i64,
}

pub struct NewRevision<'a> {
    writer: &'a Writer<'a>,
    memory: i64,
    number: u64,
    groups: HashMap<Group, GroupState>,
    origins: HashMap<Origin, i64>,
    /// The supports of the file's earlier load that it has not given again: origin and line.
    unconfirmed: HashMap<i64, (i64, Option<u32>)>,
    taken: HashSet<i64>,
    changed: bool,
    /// Every clause given became a new last clause, and nothing else happened.
    pub only_appended: bool,
    pub counts: Counts,
}

impl<'a> NewRevision<'a> {
    pub fn begin(writer: &'a Writer<'a>, memory: &str) -> Result<Self> {
        Ok(Self {
            memory: writer.created_memory_id(memory)?,
            number: writer.reader().latest_revision()? + 1,
            writer,
            groups: HashMap::new(),
            origins: HashMap::new(),
            unconfirmed: HashMap::new(),
            taken: HashSet::new(),
            changed: false,
            only_appended: true,
            counts: Counts::default(),
        })
    }

    pub fn reader(&self) -> Reader<'a> {
        self.writer.reader()
    }

    /// What an earlier load of this file gave goes away, unless it is added again.
    pub fn replace_file(&mut self, loaded: &str) -> Result<()> {
        let earlier = self.writer.reader().rows(
            "SELECT clause, origin, line FROM origins CROSS JOIN supports ON origin = origins.id
             WHERE memory = ? AND loaded = ? AND removed IS NULL",
            (self.memory, loaded),
            |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))),
        )?;
        self.unconfirmed.extend(earlier);
        Ok(())
    }

    pub fn add(
        &mut self,
        group: &Group,
        origin: &Origin,
        repeats: Repeats,
        clauses: impl IntoIterator<Item = NewClause>,
    ) -> Result<()> {
        let origin = self.origin_id(origin)?;
        let mut state = self.take_group(group)?;
        for clause in clauses {
            let existed = match repeats {
                Repeats::Keep => self.append(state.id, origin, &clause).map(|_| false)?,
                Repeats::Skip => self.add_once(state.id, origin, &clause)?,
                Repeats::AsInFile => self.add_in_file_order(&mut state, origin, &clause)?,
            };
            self.only_appended &= !existed;
            match (group, existed) {
                (Group::Clauses { .. }, true) => self.counts.already += 1,
                (Group::Clauses { .. }, false) => self.counts.added += 1,
                (Group::Declaration, false) => self.counts.declared += 1,
                _ => {}
            }
        }
        self.groups.insert(group.clone(), state);
        Ok(())
    }

    fn add_once(&mut self, group: i64, origin: i64, clause: &NewClause) -> Result<bool> {
        match self.open_copies(group, &clause.canonical)?.first() {
            Some(&existing) => self.support(existing, origin, clause.line).map(|()| true),
            None => self.append(group, origin, clause).map(|_| false),
        }
    }

    fn add_in_file_order(&mut self, group: &mut GroupState, origin: i64, clause: &NewClause) -> Result<bool> {
        let mut copies = match group.is_new {
            true => Vec::new(),
            false => self.open_copies(group.id, &clause.canonical)?,
        };
        copies.retain(|copy| !self.taken.contains(copy));
        match (copies.iter().find(|&&copy| copy > group.last), copies.first()) {
            (Some(&in_place), _) => {
                let earlier = self.unconfirmed.remove(&in_place);
                if earlier != Some((origin, clause.line)) {
                    if let Some((earlier, _)) = earlier {
                        self.close_support(in_place, earlier)?;
                    }
                    self.support(in_place, origin, clause.line)?;
                }
                group.last = in_place;
            }
            (None, Some(&too_early)) => {
                if let Some((earlier, _)) = self.unconfirmed.remove(&too_early) {
                    self.close_support(too_early, earlier)?;
                }
                group.last = self.append(group.id, origin, clause)?;
                self.move_supports(too_early, group.last)?;
            }
            (None, None) => group.last = self.append(group.id, origin, clause)?,
        }
        if !group.is_new {
            self.taken.insert(group.last);
        }
        Ok(!copies.is_empty())
    }

    /// Removes the first clause with this text, whatever supports it.
    pub fn remove(&mut self, group: &Group, canonical: &str) -> Result<()> {
        let Some(group) = self.writer.reader().group_id(self.memory, group)? else {
            return Ok(());
        };
        if let Some(&clause) = self.open_copies(group, canonical)?.first() {
            self.close_all_supports(clause)?;
            self.counts.removed += 1;
        }
        Ok(())
    }

    /// Moves the first such clause, with its supports, to the end of a group and gives it a new text.
    pub fn rewrite(&mut self, from: (&Group, &str), to: (&Group, &str)) -> Result<()> {
        let group = self.writer.reader().group_id(self.memory, from.0)?.unwrap_or_default();
        let Some(&old) = self.open_copies(group, from.1)?.first() else {
            return Ok(());
        };
        let (target, is_changed) = (self.take_group(to.0)?.id, from.1 != to.1);
        let new = self.writer.insert(
            "INSERT INTO clauses (predicate, born, hash, canonical, text)
             SELECT ?, ?, ?, ?, iif(?, NULL, text) FROM clauses WHERE id = ?",
            (target, self.number, hash(to.1), to.1, is_changed, old),
        )?;
        let changed = u64::from(is_changed && to.0.is_predicate());
        self.counts.added += changed;
        self.counts.removed += changed;
        self.move_supports(old, new)
    }

    /// Returns whether the source supported anything.
    pub fn withdraw_source(&mut self, source: &str) -> Result<bool> {
        self.withdraw("SELECT id FROM origins WHERE memory = ? AND ? IN (source, loaded)", source)
    }

    pub fn withdraw_assumption(&mut self, assumption: &str) -> Result<bool> {
        self.withdraw("SELECT id FROM origins WHERE memory = ? AND assumption = ?", assumption)
    }

    fn withdraw(&mut self, origins: &str, name: &str) -> Result<bool> {
        let reader = self.writer.reader();
        let mut found = false;
        for origin in reader.rows(origins, (self.memory, name), |row| row.get::<_, i64>(0))? {
            let sql = "SELECT clause FROM supports WHERE origin = ? AND removed IS NULL";
            for clause in reader.rows(sql, [origin], |row| row.get(0))? {
                self.withdraw_support(clause, origin)?;
                found = true;
            }
        }
        Ok(found)
    }

    fn withdraw_support(&mut self, clause: i64, origin: i64) -> Result<()> {
        self.close_support(clause, origin)?;
        let gone: Option<bool> = self.writer.reader().first(
            "SELECT arity >= 0 FROM clauses JOIN predicates ON predicates.id = predicate
             WHERE clauses.id = ?1 AND NOT EXISTS (SELECT 1 FROM supports WHERE clause = ?1 AND removed IS NULL)",
            [clause],
        )?;
        self.counts.removed += u64::from(gone == Some(true));
        Ok(())
    }

    /// Gives the memory the clauses, order and supports that it had at `to`.
    pub fn restore(&mut self, to: u64) -> Result<()> {
        let values = (self.memory, to, self.number);
        let mut counts = self.writer.0.prepare_cached(concat!(
            "SELECT total(holds AND NOT held), total(held AND NOT holds) FROM (",
            touched_clauses!(),
            ") WHERE arity >= 0"
        ))?;
        let (added, removed): (f64, f64) =
            counts.query_row((self.memory, self.number - 1, to), |row| Ok((row.get(0)?, row.get(1)?)))?;
        self.counts.added += added as u64;
        self.counts.removed += removed as u64;
        self.writer.execute(
            "UPDATE supports SET removed = ?3 WHERE removed IS NULL
             AND added IN (SELECT id FROM revisions WHERE memory = ?1 AND id > ?2)",
            values,
        )?;
        self.writer.execute(
            "INSERT INTO supports SELECT clause, origin, ?3, NULL, line FROM supports
             WHERE removed IN (SELECT id FROM revisions WHERE memory = ?1 AND id > ?2)
             AND removed IS NOT NULL AND +added <= ?2",
            values,
        )?;
        (self.changed, self.only_appended) = (true, false);
        Ok(())
    }

    /// Returns the memory's head, which is still the old one when nothing changed.
    pub fn finish(&mut self, memory: &str, action: &str, detail: &str) -> Result<Head> {
        let mut unconfirmed: Vec<_> = self.unconfirmed.drain().collect();
        unconfirmed.sort_unstable();
        for (clause, (origin, _)) in unconfirmed {
            self.withdraw_support(clause, origin)?;
        }
        if self.changed {
            self.writer.execute(
                "INSERT INTO revisions VALUES (?, ?, random(), strftime('%Y-%m-%dT%H:%M:%SZ'), ?, ?, ?, ?)",
                (self.number, self.memory, action, detail, self.counts.added, self.counts.removed),
            )?;
        }
        self.writer.reader().head(memory, None)
    }

    fn take_group(&mut self, group: &Group) -> Result<GroupState> {
        if let Some(state) = self.groups.remove(group) {
            return Ok(state);
        }
        let existing = self.writer.reader().group_id(self.memory, group)?;
        let (name, arity) = group.key();
        let id = match existing {
            Some(id) => id,
            None => self
                .writer
                .insert("INSERT INTO predicates (memory, name, arity) VALUES (?, ?, ?)", (self.memory, name, arity))?,
        };
        Ok(GroupState { id, is_new: existing.is_none(), last: 0 })
    }

    fn origin_id(&mut self, origin: &Origin) -> Result<i64> {
        if let Some(&id) = self.origins.get(origin) {
            return Ok(id);
        }
        let values = (self.memory, &origin.source, &origin.assumption, &origin.loaded);
        let existing = self.writer.reader().first(
            "SELECT id FROM origins WHERE memory = ? AND source IS ? AND assumption IS ? AND loaded IS ?",
            values,
        )?;
        let id = match existing {
            Some(id) => id,
            None => self
                .writer
                .insert("INSERT INTO origins (memory, source, assumption, loaded) VALUES (?, ?, ?, ?)", values)?,
        };
        self.origins.insert(origin.clone(), id);
        Ok(id)
    }

    fn open_copies(&self, group: i64, canonical: &str) -> Result<Vec<i64>> {
        self.writer.reader().rows(
            "SELECT id FROM clauses INDEXED BY clauses_by_hash WHERE hash = ? AND predicate = ? AND canonical = ?
             AND EXISTS (SELECT 1 FROM supports WHERE clause = id AND removed IS NULL) ORDER BY id",
            (hash(canonical), group, canonical),
            |row| row.get(0),
        )
    }

    fn append(&mut self, group: i64, origin: i64, clause: &NewClause) -> Result<i64> {
        let id = self.writer.insert(
            "INSERT INTO clauses (predicate, born, hash, canonical, text) VALUES (?, ?, ?, ?, ?)",
            (group, self.number, hash(&clause.canonical), &clause.canonical, &clause.text),
        )?;
        let support = (id, origin, self.number, clause.line);
        self.writer.execute("INSERT INTO supports VALUES (?, ?, ?, NULL, ?)", support)?;
        self.changed = true;
        Ok(id)
    }

    fn support(&mut self, clause: i64, origin: i64, line: Option<u32>) -> Result<()> {
        let added = self.writer.execute(
            "INSERT OR REPLACE INTO supports SELECT ?1, ?2, ?3, NULL, ?4 WHERE NOT EXISTS
             (SELECT 1 FROM supports WHERE clause = ?1 AND origin = ?2 AND removed IS NULL)",
            (clause, origin, self.number, line),
        )?;
        self.changed |= added > 0;
        Ok(())
    }

    fn close_support(&mut self, clause: i64, origin: i64) -> Result<()> {
        (self.changed, self.only_appended) = (true, false);
        let sql = "UPDATE supports SET removed = ? WHERE clause = ? AND origin = ? AND removed IS NULL";
        self.writer.execute(sql, (self.number, clause, origin)).map(drop)
    }

    fn close_all_supports(&mut self, clause: i64) -> Result<()> {
        (self.changed, self.only_appended) = (true, false);
        let sql = "UPDATE supports SET removed = ? WHERE clause = ? AND removed IS NULL";
        self.writer.execute(sql, (self.number, clause)).map(drop)
    }

    fn move_supports(&mut self, from: i64, to: i64) -> Result<()> {
        self.writer.execute(
            "INSERT OR IGNORE INTO supports SELECT ?2, origin, ?3, NULL, line FROM supports
             WHERE clause = ?1 AND removed IS NULL",
            (from, to, self.number),
        )?;
        self.close_all_supports(from)
    }
}

//! Writing one revision of one memory.

use std::collections::HashMap;

use super::changes::touched_clauses;
use super::clauses::hash;
use super::{Reader, Writer, holds_at, key_of};
use crate::model::{Group, NewClause, Result};
use crate::store::{Counts, Edit, Head, Origin, Repeats};

/// The `died` of a clause that has a support.
pub(super) const ALIVE: i64 = i64::MAX;

pub struct NewRevision<'a> {
    pub(super) writer: &'a Writer<'a>,
    pub(super) name: &'a str,
    pub(super) memory: i64,
    pub number: u64,
    groups: HashMap<Group, i64>,
    origins: HashMap<Origin, i64>,
    pub changed: bool,
    /// The sources changed, or what is laid over them.
    pub(super) touched_sources: bool,
    pub(super) given: u64,
    /// The ids after the first number are higher than was planned, by the second.
    pub(super) moved_ids: (i64, i64),
    /// Every clause given became a new last clause, and nothing else happened.
    pub only_appended: bool,
    pub counts: Counts,
}

impl<'a> NewRevision<'a> {
    pub fn begin(writer: &'a Writer<'a>, memory: &'a str) -> Result<Self> {
        Ok(Self {
            name: memory,
            memory: writer.created_memory_id(memory)?,
            number: writer.reader().latest_revision()? + 1,
            writer,
            groups: HashMap::new(),
            origins: HashMap::new(),
            changed: false,
            touched_sources: false,
            given: 0,
            moved_ids: (0, 0),
            only_appended: true,
            counts: Counts::default(),
        })
    }

    pub fn reader(&self) -> Reader<'a> {
        self.writer.reader()
    }

    pub fn apply(&mut self, edit: &Edit) -> Result<()> {
        match edit {
            Edit::Add { group, origin, repeats, clauses } => self.add(group, origin, *repeats, clauses),
            Edit::Hide { group, label, canonical, hidden } => {
                (self.touched_sources, self.only_appended) = (true, false);
                let text = Some(serde_json::json!(hidden).to_string());
                let origin = self.origin_id(&Origin { loaded: Some(label.clone()), ..Origin::default() })?;
                let group = self.group_id(group)?;
                self.append(group, origin, &NewClause { canonical: canonical.clone(), text, line: None }, false)
                    .map(drop)
            }
            Edit::Remove { group, texts, is_counted } => {
                texts.iter().try_for_each(|canonical| self.remove(group, canonical, *is_counted))
            }
            Edit::Rewrite { from, to } => self.rewrite(from, to),
            Edit::WithdrawSource(label) => self.withdraw(
                "SELECT id FROM origins WHERE memory = ? AND source IS NOT NULL AND ? IN (source, loaded)",
                label,
            ),
            Edit::WithdrawFile(label) => {
                self.touched_sources = true;
                self.withdraw(
                    "SELECT id FROM origins WHERE memory = ? AND loaded IS NOT NULL AND ? IN (source, loaded)",
                    label,
                )
            }
            Edit::WithdrawAssumption(name) => {
                self.withdraw("SELECT id FROM origins WHERE memory = ? AND assumption = ?", name)
            }
            Edit::SetSources { sources, contents, given } => {
                self.given += given;
                self.set_sources(&self.with_moved_places(sources), contents)
            }
            Edit::KeepKnown(groups) if self.changed => {
                groups.iter().try_for_each(|group| self.group_id(group).map(drop))
            }
            Edit::KeepKnown(_) => Ok(()),
            Edit::Restore(to) => self.restore(*to),
            Edit::Undo(revision) => self.undo(*revision),
            Edit::Rearrange(arrangement) => self.rearrange(arrangement),
        }
    }

    fn add(&mut self, group: &Group, origin: &Origin, repeats: Repeats, clauses: &[NewClause]) -> Result<()> {
        let (origin, group_id) = (self.origin_id(origin)?, self.group_id(group)?);
        for clause in clauses {
            let existing = match repeats {
                Repeats::Keep => None,
                _ => self.first_open_copy(group_id, &clause.canonical)?,
            };
            let is_news = match existing {
                Some(existing) if repeats == Repeats::Revive => {
                    let moved = self.append(group_id, origin, clause, false)?;
                    self.move_supports(existing, moved)?;
                    true
                }
                Some(existing) => self.support(existing, origin, clause.line).map(|()| false)?,
                None => self
                    .append(group_id, origin, clause, repeats == Repeats::Keep)
                    .map(|_| repeats != Repeats::InSource)?,
            };
            self.only_appended &= is_news;
            match (group, is_news) {
                (Group::Clauses { .. }, false) => self.counts.already += 1,
                (Group::Clauses { .. }, true) => self.counts.added += 1,
                (Group::Declaration, true) => self.counts.declared += 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn remove(&mut self, group: &Group, canonical: &str, is_counted: bool) -> Result<()> {
        let group = self.reader().group_id(self.memory, group)?.unwrap_or_default();
        if let Some(clause) = self.first_open_copy(group, canonical)? {
            self.close_all_supports(clause)?;
            self.counts.removed += u64::from(is_counted);
        }
        Ok(())
    }

    fn rewrite(&mut self, from: &(Group, String), to: &(Group, String)) -> Result<()> {
        let group = self.reader().group_id(self.memory, &from.0)?.unwrap_or_default();
        let Some(old) = self.first_open_copy(group, &from.1)? else {
            return Ok(());
        };
        let (target, is_changed) = (self.group_id(&to.0)?, from.1 != to.1);
        let new = self.writer.insert(
            "INSERT INTO clauses (predicate, born, hash, canonical, text, repeats)
             SELECT ?, ?, ?, ?, iif(?, NULL, text), repeats FROM clauses WHERE id = ?",
            (target, self.number, hash(&to.1), &to.1, is_changed, old),
        )?;
        let changed = u64::from(is_changed && to.0.is_predicate());
        self.counts.added += changed;
        self.counts.removed += changed;
        self.move_supports(old, new)
    }

    fn withdraw(&mut self, origins: &str, name: &str) -> Result<()> {
        let reader = self.reader();
        for origin in reader.rows(origins, (self.memory, name), |row| row.get::<_, i64>(0))? {
            let sql = "SELECT clause FROM supports WHERE origin = ? AND removed IS NULL";
            for clause in reader.rows(sql, [origin], |row| row.get(0))? {
                self.withdraw_support(clause, origin)?;
            }
        }
        Ok(())
    }

    pub(super) fn withdraw_support(&mut self, clause: i64, origin: i64) -> Result<()> {
        (self.changed, self.only_appended) = (true, false);
        let sql = "UPDATE supports SET removed = ? WHERE clause = ? AND origin = ? AND removed IS NULL";
        self.writer.execute(sql, (self.number, clause, origin))?;
        let is_counted: Option<bool> = self.reader().first(
            "UPDATE clauses SET died = ?2 WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM supports WHERE clause = ?1 AND removed IS NULL)
             RETURNING (SELECT arity >= 0 FROM predicates WHERE predicates.id = predicate)",
            (clause, self.number),
        )?;
        self.counts.removed += u64::from(is_counted == Some(true));
        Ok(())
    }

    fn restore(&mut self, to: u64) -> Result<()> {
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
        self.writer.execute(
            "UPDATE clauses SET died = iif(EXISTS (SELECT 1 FROM supports WHERE clause = id AND removed IS NULL), ?2, ?1)
             WHERE id IN (SELECT clause FROM supports WHERE added = ?1 UNION SELECT clause FROM supports WHERE removed = ?1)",
            (self.number, ALIVE),
        )?;
        (self.changed, self.touched_sources, self.only_appended) = (true, true, false);
        self.set_sources(&self.reader().sources(self.name, to)?, &Default::default())
    }

    /// Returns the memory's head, which is still the old one when nothing changed.
    pub fn finish(&mut self, action: &str, detail: &str) -> Result<Head> {
        if self.changed {
            self.writer.execute(
                "INSERT INTO revisions (id, memory, nonce, time, action, detail, added, removed, has_knowledge)
                 VALUES (?, ?, random(), strftime('%Y-%m-%dT%H:%M:%SZ'), ?, ?, ?, ?, 1)",
                (self.number, self.memory, action, detail, self.counts.added, self.counts.removed),
            )?;
        }
        if self.touched_sources {
            self.count_source_changes()?;
        }
        self.reader().head(self.name, None)
    }

    pub(super) fn group_id(&mut self, group: &Group) -> Result<i64> {
        if let Some(&id) = self.groups.get(group) {
            return Ok(id);
        }
        let (name, arity) = key_of(group);
        let id = match self.reader().group_id(self.memory, group)? {
            Some(id) => id,
            None => self
                .writer
                .insert("INSERT INTO predicates (memory, name, arity) VALUES (?, ?, ?)", (self.memory, name, arity))?,
        };
        self.groups.insert(group.clone(), id);
        Ok(id)
    }

    pub(super) fn origin_id(&mut self, origin: &Origin) -> Result<i64> {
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

    pub(super) fn first_open_copy(&self, group: i64, canonical: &str) -> Result<Option<i64>> {
        self.reader().first(
            "SELECT id FROM clauses INDEXED BY clauses_by_hash WHERE hash = ? AND died = ? AND predicate = ?
             AND canonical = ? ORDER BY id LIMIT 1",
            (hash(canonical), ALIVE, group, canonical),
        )
    }

    pub(super) fn append(&mut self, group: i64, origin: i64, clause: &NewClause, repeats: bool) -> Result<i64> {
        let id = self.writer.insert(
            "INSERT INTO clauses (predicate, born, hash, canonical, text, repeats) VALUES (?, ?, ?, ?, ?, ?)",
            (group, self.number, hash(&clause.canonical), &clause.canonical, &clause.text, repeats),
        )?;
        let support = (id, origin, self.number, clause.line);
        self.writer.execute("INSERT INTO supports VALUES (?, ?, ?, NULL, ?)", support)?;
        self.changed = true;
        Ok(id)
    }

    pub(super) fn support(&mut self, clause: i64, origin: i64, line: Option<u32>) -> Result<()> {
        let added = self.writer.execute(
            "INSERT OR REPLACE INTO supports SELECT ?1, ?2, ?3, NULL, ?4 WHERE NOT EXISTS
             (SELECT 1 FROM supports WHERE clause = ?1 AND origin = ?2 AND removed IS NULL)",
            (clause, origin, self.number, line),
        )?;
        self.changed |= added > 0;
        Ok(())
    }

    pub(super) fn close_all_supports(&mut self, clause: i64) -> Result<()> {
        (self.changed, self.only_appended) = (true, false);
        let sql = "UPDATE supports SET removed = ? WHERE clause = ? AND removed IS NULL";
        self.writer.execute(sql, (self.number, clause))?;
        self.writer.execute("UPDATE clauses SET died = ? WHERE id = ?", (self.number, clause)).map(drop)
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

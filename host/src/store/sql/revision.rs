//! Writing one revision of one memory.

use std::borrow::Cow;
use std::mem::discriminant;

use super::batch::{ALIVE, Batch, Clause, Wanted};
use super::{Reader, Writer, nonce, now};
use crate::model::{Group, NewClause, Result};
use crate::store::{Counts, Edit, Head, Origin, Repeats};

pub struct NewRevision<'a> {
    pub(super) writer: &'a Writer<'a>,
    pub(super) name: &'a str,
    pub(super) memory: i64,
    pub number: u64,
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

fn is_of_single_clauses(edit: &Edit) -> bool {
    matches!(
        edit,
        Edit::Add { .. } | Edit::Hide { .. } | Edit::Remove { .. } | Edit::Rewrite { .. } | Edit::KeepKnown(_)
    )
}

impl<'a> NewRevision<'a> {
    pub fn begin(writer: &'a Writer<'a>, memory: &'a str) -> Result<Self> {
        Ok(Self {
            name: memory,
            memory: writer.created_memory_id(memory)?,
            number: writer.reader().latest_revision()? + 1,
            writer,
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

    /// In order. Neighbours that are alike go to the database together.
    pub fn apply(&mut self, edits: &[Edit]) -> Result<()> {
        let go_together = |a: &Edit, b: &Edit| match a {
            Edit::WithdrawFile(_) => discriminant(a) == discriminant(b),
            _ => is_of_single_clauses(a) && is_of_single_clauses(b),
        };
        edits.chunk_by(go_together).try_for_each(|run| self.apply_run(run))
    }

    fn apply_run(&mut self, run: &[Edit]) -> Result<()> {
        let (reader, memory) = (self.reader(), self.memory);
        match &run[0] {
            Edit::WithdrawSource(label) => {
                let sql = "SELECT id FROM origins WHERE memory = ?1 AND source IS NOT NULL AND ?2 IN (source, loaded)";
                self.withdraw(&reader.column(sql, &[&memory, label])?)
            }
            Edit::WithdrawFile(_) => {
                let labels = run.iter().filter_map(|edit| match edit {
                    Edit::WithdrawFile(label) => Some(label.as_str()),
                    _ => None,
                });
                self.touched_sources = true;
                self.withdraw(&reader.origins_of_files(memory, &Vec::from_iter(labels))?)
            }
            Edit::WithdrawAssumption(name) => {
                let sql = "SELECT id FROM origins WHERE memory = ? AND assumption = ?";
                self.withdraw(&reader.column(sql, &[&memory, name])?)
            }
            Edit::SetSources { sources, contents, given } => {
                self.given += given;
                self.set_sources(&self.with_moved_places(sources), contents)
            }
            Edit::Restore(to) => self.restore(*to),
            Edit::Undo(revision) => self.undo(*revision),
            Edit::Rearrange(arrangement) => self.rearrange(arrangement),
            _ => self.edit_clauses(run),
        }
    }

    pub(super) fn in_batch<'b>(
        &mut self,
        wanted: Wanted,
        work: impl FnOnce(&mut Self, &mut Batch<'b>) -> Result<()>,
    ) -> Result<()>
    where
        'a: 'b,
    {
        let mut batch = Batch::begin(self.writer, (self.memory, self.number), wanted)?;
        work(self, &mut batch)?;
        self.changed |= batch.changed;
        batch.write()
    }

    fn edit_clauses(&mut self, edits: &[Edit]) -> Result<()> {
        let laid_over = |label: &String| Origin { loaded: Some(label.clone()), ..Origin::default() };
        let (mut wanted, unlabelled) = (Wanted::default(), Origin::default());
        for edit in edits {
            match edit {
                Edit::Add { group, origin, repeats, clauses } => {
                    wanted.groups.push(group);
                    wanted.origins.push(origin);
                    let sought = if *repeats == Repeats::Keep { &[] } else { &clauses[..] };
                    wanted.texts.extend(sought.iter().map(|clause| &*clause.canonical));
                }
                Edit::Hide { group, .. } => {
                    wanted.groups.push(group);
                    wanted.origins.push(&unlabelled);
                }
                Edit::Remove { group, texts, .. } => {
                    wanted.groups.push(group);
                    wanted.texts.extend(texts.iter().map(String::as_str));
                }
                Edit::Rewrite { from, to } => {
                    wanted.groups.extend([&from.0, &to.0]);
                    wanted.texts.push(&from.1);
                }
                Edit::KeepKnown(groups) => wanted.groups.extend(groups),
                _ => {}
            }
        }
        self.in_batch(wanted, |revision, batch| {
            edits.iter().try_for_each(|edit| match edit {
                Edit::Add { group, origin, repeats, clauses } => {
                    revision.add(batch, (group, origin), *repeats, clauses)
                }
                Edit::Hide { group, label, canonical, hidden } => {
                    (revision.touched_sources, revision.only_appended) = (true, false);
                    let (origin, group) = (batch.origin_id(&laid_over(label))?, batch.group_id(group)?);
                    let text = serde_json::json!(hidden).to_string();
                    let clause = batch.append(Clause::new(group, canonical, Some(text.into()), false));
                    batch.support(clause, origin, None);
                    Ok(())
                }
                Edit::Remove { group, texts, is_counted } => {
                    texts.iter().for_each(|canonical| revision.remove(batch, group, canonical, *is_counted));
                    Ok(())
                }
                Edit::Rewrite { from, to } => revision.rewrite(batch, from, to),
                Edit::KeepKnown(groups) if revision.changed || batch.changed => {
                    groups.iter().try_for_each(|group| batch.group_id(group).map(drop))
                }
                _ => Ok(()),
            })
        })
    }

    fn add<'b>(
        &mut self,
        batch: &mut Batch<'b>,
        (group, origin): (&Group, &Origin),
        repeats: Repeats,
        clauses: &'b [NewClause],
    ) -> Result<()> {
        let (origin, group_id) = (batch.origin_id(origin)?, batch.group_id(group)?);
        for NewClause { canonical, text, line } in clauses {
            let existing = (repeats != Repeats::Keep).then(|| batch.first_open_copy(group_id, canonical)).flatten();
            let is_news = match existing {
                Some(existing) if repeats != Repeats::Revive => {
                    batch.support(existing, origin, *line);
                    false
                }
                _ => {
                    let text = text.as_deref().map(Cow::from);
                    let new = batch.append(Clause::new(group_id, canonical, text, repeats == Repeats::Keep));
                    batch.support(new, origin, *line);
                    if let Some(existing) = existing {
                        batch.move_supports(existing, new);
                        self.only_appended = false;
                    }
                    repeats != Repeats::InSource
                }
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

    fn remove(&mut self, batch: &mut Batch, group: &Group, canonical: &str, is_counted: bool) {
        if let Some(clause) = batch.known_group(group).and_then(|group| batch.first_open_copy(group, canonical)) {
            batch.close(clause);
            self.only_appended = false;
            self.counts.removed += u64::from(is_counted);
        }
    }

    fn rewrite<'b>(&mut self, batch: &mut Batch<'b>, from: &(Group, String), to: &'b (Group, String)) -> Result<()> {
        let Some(old) = batch.known_group(&from.0).and_then(|group| batch.first_open_copy(group, &from.1)) else {
            return Ok(());
        };
        let (target, is_changed) = (batch.group_id(&to.0)?, from.1 != to.1);
        let (text, repeats) = (batch.get(old).text.clone().filter(|_| !is_changed), batch.get(old).repeats);
        let new = batch.append(Clause::new(target, &to.1, text, repeats));
        batch.move_supports(old, new);
        let changed = u64::from(is_changed && to.0.is_predicate());
        self.counts.added += changed;
        self.counts.removed += changed;
        self.only_appended = false;
        Ok(())
    }

    fn withdraw(&mut self, origins: &[i64]) -> Result<()> {
        if origins.is_empty() {
            return Ok(());
        }
        let sql = "UPDATE supports SET removed = ? WHERE origin IN ? AND removed IS NULL RETURNING clause";
        self.bury_unsupported(&self.reader().column(sql, &[&self.number, &origins])?)
    }

    /// For clauses that have just lost a support.
    pub(super) fn bury_unsupported(&mut self, clauses: &[i64]) -> Result<()> {
        if clauses.is_empty() {
            return Ok(());
        }
        (self.changed, self.only_appended) = (true, false);
        let are_counted: Vec<bool> = self.reader().column(
            "UPDATE clauses SET died = ? WHERE id IN ?
             AND NOT EXISTS (SELECT 1 FROM supports WHERE clause = id AND +removed IS NULL)
             RETURNING (SELECT arity >= 0 FROM predicates WHERE predicates.id = predicate)",
            &[&self.number, &clauses],
        )?;
        self.counts.removed += are_counted.into_iter().map(u64::from).sum::<u64>();
        Ok(())
    }

    fn restore(&mut self, to: u64) -> Result<()> {
        let (reader, number) = (self.reader(), self.number);
        let (added, removed) = reader.count_changes(self.memory, number - 1, to)?;
        self.counts.added += added;
        self.counts.removed += removed;
        let later: Vec<i64> =
            reader.column("SELECT id FROM revisions WHERE memory = ? AND id > ?", &[&self.memory, &to])?;
        let sql = "UPDATE supports SET removed = ? WHERE added IN ? AND +removed IS NULL RETURNING clause";
        let mut touched: Vec<i64> = reader.column(sql, &[&number, &later])?;
        touched.extend(reader.column::<i64>(
            "INSERT INTO supports SELECT clause, origin, ?1, NULL, line FROM supports
             WHERE removed IN ?2 AND removed IS NOT NULL AND +added <= ?3 RETURNING clause",
            &[&number, &later, &to],
        )?);
        self.writer.execute(
            "UPDATE clauses SET died = coalesce((SELECT ?1 FROM supports WHERE clause = id AND +removed IS NULL LIMIT 1), ?2)
             WHERE id IN ?3",
            &[&ALIVE, &number, &touched],
        )?;
        (self.changed, self.touched_sources, self.only_appended) = (true, true, false);
        self.set_sources(&reader.sources(self.name, to)?, &Default::default())
    }

    /// Returns the memory's head, which is still the old one when nothing changed.
    pub fn finish(&mut self, action: &str, detail: &str, author: &str) -> Result<Head> {
        let head = Head { revision: self.number, nonce: nonce() };
        if self.changed {
            let Counts { added, removed, .. } = self.counts;
            self.writer.execute(
                "INSERT INTO revisions (id, memory, nonce, time, action, detail, added, removed, author, has_knowledge)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 1)",
                &[&self.number, &self.memory, &head.nonce, &now(), &action, &detail, &added, &removed, &author],
            )?;
        }
        if self.touched_sources {
            self.count_source_changes()?;
        }
        if self.changed { Ok(head) } else { self.reader().head(self.name, None) }
    }
}

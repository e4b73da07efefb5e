//! The edits that leave a memory with chosen clauses: taking one revision back, and `sync`.

use std::borrow::Cow;

use super::batch::{Batch, Clause, Handle, Wanted};
use super::{NewRevision, Reader};
use crate::model::Result;
use crate::store::{Arrangement, Basis, Sources};

/// A support that a revision took away.
struct Taken {
    clause: i64,
    origin: i64,
    line: Option<u32>,
    canonical: String,
    is_counted: bool,
}

impl Reader<'_> {
    /// The first later revision that took away what this one gave, and the clause.
    pub fn taken_since(&self, revision: u64) -> Result<Option<(u64, String)>> {
        let sql = "SELECT removed, CASE WHEN arity < 0 THEN canonical ELSE coalesce(text, canonical) END
                   FROM supports AS given
                   CROSS JOIN clauses ON clauses.id = clause CROSS JOIN predicates ON predicates.id = predicate
                   WHERE added = ?1 AND +removed > ?1 AND (arity >= 0 OR name != 'doc') AND NOT EXISTS
                   (SELECT 1 FROM supports WHERE clause = given.clause AND +origin = given.origin AND removed IS NULL)
                   ORDER BY +removed, +clause LIMIT 1";
        Ok(self.rows(sql, &[&revision], |row| Ok((row.get(0)?, row.get(1)?)))?.pop())
    }

    /// The first later revision whose change still lies over this file.
    pub fn laid_over_since(&self, memory: &str, label: &str, revision: u64) -> Result<Option<u64>> {
        self.only(
            "SELECT added FROM origins CROSS JOIN supports ON origin = origins.id
             WHERE memory = ? AND loaded = ? AND source IS NULL AND removed IS NULL AND +added > ?
             ORDER BY +added LIMIT 1",
            &[&self.memory_id(memory)?, &label, &revision],
        )
    }

    /// The files that a revision laid changes over, or freed of them.
    pub fn overlaid_by(&self, revision: u64) -> Result<Vec<String>> {
        self.column(
            "SELECT loaded FROM origins WHERE source IS NULL AND loaded IS NOT NULL AND id IN
             (SELECT origin FROM supports WHERE added = ?1 UNION SELECT origin FROM supports WHERE removed = ?1)
             ORDER BY id",
            &[&revision],
        )
    }

    fn taken_by(&self, revision: u64) -> Result<Vec<Taken>> {
        let sql = "SELECT clause, origin, line, canonical, arity >= 0 FROM supports
                   CROSS JOIN clauses ON clauses.id = clause CROSS JOIN predicates ON predicates.id = predicate
                   WHERE removed = ?1 AND +added < ?1 ORDER BY +clause, origin";
        self.rows(sql, &[&revision], |row| {
            Ok(Taken {
                clause: row.get(0)?,
                origin: row.get(1)?,
                line: row.get(2)?,
                canonical: row.get(3)?,
                is_counted: row.get(4)?,
            })
        })
    }
}

impl NewRevision<'_> {
    /// A clause comes back in its old place, unless it has been remembered again since.
    pub(super) fn undo(&mut self, revision: u64) -> Result<()> {
        let reader = self.reader();
        self.bury_unsupported(&reader.column(
            "UPDATE supports SET removed = ?2 WHERE +removed IS NULL AND (clause, origin) IN
             (SELECT clause, origin FROM supports WHERE added = ?1 AND removed IS DISTINCT FROM ?1) RETURNING clause",
            &[&revision, &self.number],
        )?)?;
        let taken = reader.taken_by(revision)?;
        let wanted = Wanted {
            texts: taken.iter().map(|support| &*support.canonical).collect(),
            clauses: taken.iter().map(|support| support.clause).collect(),
            ..Wanted::default()
        };
        (self.touched_sources, self.only_appended) = (true, false);
        self.in_batch(wanted, |revision, batch| {
            for support in &taken {
                let Some(own) = batch.with_id(support.clause) else { continue };
                let Clause { group, repeats, .. } = *batch.get(own);
                let clause = batch.first_open_copy(group, &support.canonical).filter(|_| !repeats).unwrap_or(own);
                revision.counts.added += u64::from(support.is_counted && !batch.get(clause).is_alive());
                batch.support(clause, support.origin, support.line);
            }
            Ok(())
        })
    }

    pub(super) fn rearrange(&mut self, arrangement: &Arrangement) -> Result<()> {
        let Arrangement { dropped, supported, appended, last_id, known, counts } = arrangement;
        self.moved_ids = (*last_id, self.reader().last_clause_id()? - last_id);
        let bases = supported.iter().map(|(_, bases)| bases).chain(appended.iter().map(|entry| &entry.bases));
        let changed = Vec::from_iter(dropped.iter().chain(supported.iter().map(|(clause, _)| clause)).copied());
        let wanted = Wanted {
            groups: appended.iter().map(|entry| &entry.group).chain(known).collect(),
            origins: bases.flatten().map(|basis| &basis.origin).collect(),
            clauses: changed.clone(),
            ..Wanted::default()
        };
        (self.counts, self.touched_sources, self.only_appended) = (*counts, true, false);
        self.changed |= !known.is_empty();
        self.in_batch(wanted, |_, batch| {
            known.iter().try_for_each(|group| batch.group_id(group).map(drop))?;
            for id in changed {
                batch.with_id(id).into_iter().for_each(|clause| batch.close(clause));
            }
            for (id, bases) in supported {
                batch.with_id(*id).map(|clause| give_bases(batch, clause, bases)).transpose()?;
            }
            for entry in appended {
                let (group, text) = (batch.group_id(&entry.group)?, entry.text.as_deref().map(Cow::from));
                let clause = batch.append(Clause::new(group, &entry.canonical, text, entry.repeats));
                give_bases(batch, clause, &entry.bases)?;
            }
            Ok(())
        })
    }

    pub(super) fn with_moved_places(&self, sources: &Sources) -> Sources {
        let ((after, by), mut sources) = (self.moved_ids, sources.clone());
        sources.list.iter_mut().filter(|source| source.place > after).for_each(|source| source.place += by);
        sources
    }
}

fn give_bases(batch: &mut Batch, clause: Handle, bases: &[Basis]) -> Result<()> {
    for basis in bases {
        let origin = batch.origin_id(&basis.origin)?;
        batch.support(clause, origin, basis.line);
    }
    Ok(())
}

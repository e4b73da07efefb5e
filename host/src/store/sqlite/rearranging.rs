//! The edits that leave a memory with chosen clauses: taking one revision back, and `sync`.

use super::revision::ALIVE;
use super::{NewRevision, Reader};
use crate::model::{NewClause, Result};
use crate::store::{Arrangement, Basis, Sources};

impl Reader<'_> {
    /// The first later revision that took away what this one gave, and the clause.
    pub fn taken_since(&self, revision: u64) -> Result<Option<(u64, String)>> {
        let sql = "SELECT removed, coalesce(iif(arity < 0, NULL, text), canonical) FROM supports AS given
                   CROSS JOIN clauses ON clauses.id = clause CROSS JOIN predicates ON predicates.id = predicate
                   WHERE added = ?1 AND removed > ?1 AND (arity >= 0 OR name != 'doc') AND NOT EXISTS
                   (SELECT 1 FROM supports WHERE clause = given.clause AND +origin = given.origin AND removed IS NULL)
                   ORDER BY removed LIMIT 1";
        Ok(self.rows(sql, [revision], |row| Ok((row.get(0)?, row.get(1)?)))?.pop())
    }

    /// The first later revision whose change still lies over this file.
    pub fn laid_over_since(&self, memory: &str, label: &str, revision: u64) -> Result<Option<u64>> {
        self.first(
            "SELECT added FROM origins CROSS JOIN supports ON origin = origins.id
             WHERE memory = ? AND loaded = ? AND source IS NULL AND removed IS NULL AND added > ? ORDER BY added",
            (self.memory_id(memory)?, label, revision),
        )
    }

    /// The files that a revision laid changes over, or freed of them.
    pub fn overlaid_by(&self, revision: u64) -> Result<Vec<String>> {
        self.rows(
            "SELECT loaded FROM origins WHERE source IS NULL AND loaded IS NOT NULL AND id IN
             (SELECT origin FROM supports WHERE added = ?1 UNION SELECT origin FROM supports WHERE removed = ?1)",
            [revision],
            |row| row.get(0),
        )
    }
}

impl NewRevision<'_> {
    /// A clause comes back in its old place, unless it has been remembered again since.
    pub(super) fn undo(&mut self, revision: u64) -> Result<()> {
        let reader = self.reader();
        let sql = "SELECT clause, origin FROM supports WHERE added = ?1 AND removed IS NOT ?1";
        for (clause, origin) in reader.rows(sql, [revision], |row| Ok((row.get(0)?, row.get(1)?)))? {
            self.withdraw_support(clause, origin)?;
        }
        let taken = reader.rows::<(i64, i64, Option<u32>, i64, String, bool, bool)>(
            "SELECT clause, origin, line, predicate, canonical, repeats, arity >= 0 FROM supports
             CROSS JOIN clauses ON clauses.id = clause CROSS JOIN predicates ON predicates.id = predicate
             WHERE removed = ?1 AND added < ?1",
            [revision],
            |row| row.try_into(),
        )?;
        for (clause, origin, line, group, canonical, repeats, is_counted) in taken {
            let copy = if repeats { None } else { self.first_open_copy(group, &canonical)? };
            self.support(copy.unwrap_or(clause), origin, line)?;
            let sql = "UPDATE clauses SET died = ?1 WHERE id = ?2 AND died != ?1";
            let is_back = self.writer.execute(sql, (ALIVE, copy.unwrap_or(clause)))? > 0;
            self.counts.added += u64::from(is_back && is_counted);
        }
        (self.touched_sources, self.only_appended) = (true, false);
        Ok(())
    }

    pub(super) fn rearrange(&mut self, arrangement: &Arrangement) -> Result<()> {
        self.moved_ids = (arrangement.last_id, self.reader().last_clause_id()? - arrangement.last_id);
        arrangement.dropped.iter().try_for_each(|clause| self.close_all_supports(*clause))?;
        for (clause, bases) in &arrangement.supported {
            self.close_all_supports(*clause)?;
            self.give_bases(*clause, bases)?;
            self.writer.execute("UPDATE clauses SET died = ? WHERE id = ?", (ALIVE, clause))?;
        }
        for entry in &arrangement.appended {
            let (first, others) = entry.bases.split_first().expect("a clause has a support");
            let (group, origin) = (self.group_id(&entry.group)?, self.origin_id(&first.origin)?);
            let clause = NewClause { canonical: entry.canonical.clone(), text: entry.text.clone(), line: first.line };
            let id = self.append(group, origin, &clause, entry.repeats)?;
            self.give_bases(id, others)?;
        }
        (self.counts, self.touched_sources, self.only_appended) = (arrangement.counts, true, false);
        Ok(())
    }

    pub(super) fn with_moved_places(&self, sources: &Sources) -> Sources {
        let ((after, by), mut sources) = (self.moved_ids, sources.clone());
        sources.list.iter_mut().filter(|source| source.place > after).for_each(|source| source.place += by);
        sources
    }

    fn give_bases(&mut self, clause: i64, bases: &[Basis]) -> Result<()> {
        for basis in bases {
            let origin = self.origin_id(&basis.origin)?;
            self.support(clause, origin, basis.line)?;
        }
        Ok(())
    }
}

//! What differs in a memory between two revisions, in a form that an image can apply.

use super::clauses::holds_at;
use super::{Group, Reader};
use crate::error::Result;

/// Past this many changes to one group, reading it again whole is as quick and needs less memory.
const MOST_SINGLE_CHANGES: usize = 50_000;

pub enum GroupChange {
    /// Canonical texts. Removing the first and appending the second gives the right order.
    Edit {
        lost: Vec<String>,
        gained: Vec<String>,
    },
    Reload,
}

pub type Changes = Vec<(Group, GroupChange)>;

/// The clauses whose supports changed between the revisions ?2 and ?3 of the memory ?1, with
/// whether each held at the first and at the second.
macro_rules! touched_clauses {
    () => {
        concat!(
            "WITH span AS (SELECT id FROM revisions WHERE memory = ?1 AND id > min(?2, ?3) AND id <= max(?2, ?3)),
             touched AS (SELECT clause AS id FROM supports WHERE added IN span
                         UNION SELECT clause FROM supports WHERE removed IN span AND removed IS NOT NULL)
             SELECT name, arity, canonical, born,
                    EXISTS (SELECT 1 FROM supports WHERE clause = touched.id AND ",
            holds_at!("?2"),
            ") AS held, EXISTS (SELECT 1 FROM supports WHERE clause = touched.id AND ",
            holds_at!("?3"),
            ") AS holds
             FROM touched CROSS JOIN clauses ON clauses.id = touched.id
             CROSS JOIN predicates ON predicates.id = predicate ORDER BY touched.id"
        )
    };
}
pub(super) use touched_clauses;

impl Reader<'_> {
    /// `to` may be earlier than `from`. Declarations come first.
    pub fn changes(&self, memory: &str, from: u64, to: u64) -> Result<Changes> {
        let mut changes = std::collections::HashMap::new();
        let mut statement = self.0.prepare_cached(touched_clauses!())?;
        let mut rows = statement.query((self.memory_id(memory)?, from, to))?;
        while let Some(row) = rows.next()? {
            let (held, holds): (bool, bool) = (row.get(4)?, row.get(5)?);
            if held == holds {
                continue;
            }
            let change = changes
                .entry(Group::from_key(row.get(0)?, row.get(1)?))
                .or_insert(GroupChange::Edit { lost: Vec::new(), gained: Vec::new() });
            let GroupChange::Edit { lost, gained } = change else {
                continue;
            };
            let canonical: String = row.get(2)?;
            // The guest can only append, and cannot tell two copies of a clause apart.
            let is_simple = match holds {
                true => row.get::<_, u64>(3)? > from,
                false => self.copies(memory, &canonical, from)?.len() == 1,
            };
            if is_simple && lost.len() + gained.len() < MOST_SINGLE_CHANGES {
                if holds { gained } else { lost }.push(canonical);
            } else {
                *change = GroupChange::Reload;
            }
        }
        let mut changes: Changes = changes.into_iter().collect();
        changes.sort_by_key(|(group, _)| *group != Group::Declaration);
        Ok(changes)
    }
}

//! How many clauses a revision added to a memory's files and tables, and how many it took away.

use std::collections::HashMap;
use std::hash::Hash;

use super::NewRevision;
use crate::model::{Fingerprints, Result};
use crate::store::rows::RowChanges;
use crate::store::{Digest, Hidden, Sources};

impl NewRevision<'_> {
    /// A clause that only moved, within a file or to another, is no change.
    pub(super) fn count_source_changes(&mut self) -> Result<()> {
        let reader = self.reader();
        let (mut gained, mut lost) = (Fingerprints::default(), Fingerprints::default());
        let mut rows = RowChanges::default();
        if self.changed {
            let [before, after] = [self.number - 1, self.number].map(|at| reader.sources(self.name, at));
            let (before, after, mut forgotten) = (before?, after?, Vec::new());
            let times = surplus(digests(&after), digests(&before));
            for (digest, bytes) in reader.contents(&Vec::from_iter(times.keys().copied()))? {
                let (fingerprints, times) = (Fingerprints::from_bytes(&bytes), times[&digest]);
                for _ in 0..times.abs() {
                    if times > 0 { &mut gained } else { &mut lost }.extend(fingerprints.clone());
                }
            }
            for hiding in reader.changed_hidings(self.memory, self.number)? {
                match serde_json::from_str(&hiding.text.unwrap_or_default()) {
                    Ok(Hidden::Clauses(hidden)) => {
                        if hiding.is_gained { &mut lost } else { &mut gained }.clauses.extend(hidden)
                    }
                    Ok(Hidden::Rows(hidden)) => forgotten.push((hidden, hiding.is_gained)),
                    Err(_) => {}
                }
            }
            rows = RowChanges::between([&before, &after], &forgotten, |digest| reader.content(digest))?;
        }
        let (clauses, rows) = (count(gained.clauses, lost.clauses), rows.counted());
        let (added, removed) = (clauses.0 + rows.0, clauses.1 + rows.1);
        self.counts.added += added;
        self.counts.removed += removed;
        self.counts.already += self.given.saturating_sub(added);
        self.counts.declared += count(gained.declarations, lost.declarations).0;
        let sql = "UPDATE revisions SET added = ?, removed = ? WHERE id = ?";
        self.writer.execute(sql, &[&self.counts.added, &self.counts.removed, &self.number]).map(drop)
    }
}

fn digests(sources: &Sources) -> Vec<Digest> {
    sources.files.values().filter_map(|file| file.fingerprints).collect()
}

/// How many times more each item is among the first than among the second.
fn surplus<T: Eq + Hash>(first: Vec<T>, second: Vec<T>) -> HashMap<T, i64> {
    let mut times = HashMap::new();
    for (item, step) in first.into_iter().map(|item| (item, 1)).chain(second.into_iter().map(|item| (item, -1))) {
        *times.entry(item).or_default() += step;
    }
    times.retain(|_, times| *times != 0);
    times
}

fn count(gained: Vec<i32>, lost: Vec<i32>) -> (u64, u64) {
    if gained.is_empty() || lost.is_empty() {
        return (gained.len() as u64, lost.len() as u64);
    }
    let times = surplus(gained, lost);
    let sum = |sign: i64| times.values().map(|times| (times * sign).max(0) as u64).sum();
    (sum(1), sum(-1))
}

//! How many rows two versions of a memory's tables differ by. Only the chunks that differ are read.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Chunk, ChunkEntry};
use crate::model::{Result, Value};
use crate::store::{Digest, Sources, Table};

/// The rows of one table that a `forget` took away.
#[derive(Clone, Serialize, Deserialize)]
pub struct ForgottenRows {
    /// That of the source.
    pub path: String,
    pub count: u64,
    /// Of the first rows, by which a reload can tell that the file has lost them too.
    pub hashes: Vec<i64>,
}

/// What the later version has and the earlier lacks, and the reverse.
#[derive(Default)]
pub struct RowChanges {
    hashes: [Vec<u64>; 2],
    /// Rows that need no comparing.
    others: [i64; 2],
}

const GAINED: usize = 0;
const LOST: usize = 1;

impl RowChanges {
    /// `forgotten` has the changes that only one version lays over a table, and whether that is the later.
    pub fn between(
        [before, after]: [&Sources; 2],
        forgotten: &[(ForgottenRows, bool)],
        content: impl Fn(&Digest) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        let mut changes = Self::default();
        for (rows, is_later) in forgotten {
            let (side, opposite) = if *is_later { (LOST, GAINED) } else { (GAINED, LOST) };
            let table = [before, after].map(|sources| sources.table_at(&rows.path));
            match table {
                [Some(old), Some(new)] => {
                    let table = if *is_later { new } else { old };
                    changes.hashes[side].extend(rows.hashes.iter().map(|hash| *hash as u64 ^ salt(table)));
                    changes.others[side] += rows.count as i64 - rows.hashes.len() as i64;
                }
                _ => changes.others[opposite] -= rows.count as i64,
            }
        }
        let differing = differing_chunks([after, before], &content)?;
        let has_both = [1, -1].map(|sign| differing.iter().any(|(.., times)| times * sign > 0)) == [true; 2];
        let must_compare = has_both || changes.hashes.iter().any(|hashes| !hashes.is_empty());
        for batch in differing.chunks(256) {
            let read = |(_, entry, _): &(_, ChunkEntry, _)| must_compare.then(|| content(&entry.digest)).transpose();
            let chunks = batch.iter().map(read).collect::<Result<Vec<_>>>()?;
            let hashes = chunks.into_par_iter().zip(batch).map(|(bytes, (table, entry, _))| {
                bytes.map_or(Ok(Vec::new()), |bytes| Chunk(bytes.into()).row_hashes(table.columns.len(), entry.rows))
            });
            for (hashes, (table, entry, times)) in hashes.collect::<Result<Vec<_>>>()?.into_iter().zip(batch) {
                let (side, salt) = (if *times > 0 { GAINED } else { LOST }, salt(table));
                changes.others[side] += times.abs() * (i64::from(entry.rows) - hashes.len() as i64);
                (0..times.abs()).for_each(|_| changes.hashes[side].extend(hashes.iter().map(|hash| hash ^ salt)));
            }
        }
        Ok(changes)
    }

    /// Added and removed. A row that only moved is neither.
    pub fn counted(mut self) -> (u64, u64) {
        self.hashes.iter_mut().for_each(|hashes| hashes.par_sort_unstable());
        let (mut lost, mut shared) = (self.hashes[LOST].iter().peekable(), 0);
        for hash in &self.hashes[GAINED] {
            while lost.next_if(|other| *other < hash).is_some() {}
            shared += usize::from(lost.next_if_eq(&hash).is_some());
        }
        let count = |side: usize| ((self.hashes[side].len() - shared) as i64 + self.others[side]).max(0) as u64;
        (count(GAINED), count(LOST))
    }
}

/// Equal rows of two predicates are two facts.
fn salt(table: &Table) -> u64 {
    Value::Text(&table.predicate).hash()
}

/// Each with how many times more the first version has it than the second.
fn differing_chunks(
    versions: [&Sources; 2],
    content: impl Fn(&Digest) -> Result<Vec<u8>>,
) -> Result<Vec<(&Table, ChunkEntry, i64)>> {
    let (mut lists, mut chunks) = (HashMap::new(), HashMap::new());
    for (sources, step) in versions.into_iter().zip([1, -1]) {
        for table in sources.list.iter().filter_map(|source| source.table.as_ref()) {
            lists.entry((&table.predicate, table.chunks)).or_insert((table, 0)).1 += step;
        }
    }
    for (table, times) in lists.into_values().filter(|(_, times)| *times != 0) {
        for entry in ChunkEntry::list_of(&content(&table.chunks)?) {
            chunks.entry((&table.predicate, entry.digest)).or_insert((table, entry, 0)).2 += times;
        }
    }
    Ok(chunks.into_values().filter(|(.., times)| *times != 0).collect())
}

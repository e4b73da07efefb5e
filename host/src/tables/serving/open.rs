//! A stored table, whose segments are unpacked and whose indexes are built when they are first needed.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::Shelves;
use super::index::Index;
use crate::model::{Result, Value};
use crate::sandbox::{Cancel, Spill};
use crate::store::{Chunk, ChunkEntry, Digest, Segment};
use crate::tables::saving::number_text;

pub struct OpenTable {
    shelves: Arc<Shelves>,
    pub list: Digest,
    pub columns: usize,
    /// For each column, whether its decimals are served as floats.
    pub as_floats: Vec<bool>,
    pub rows: u32,
    pub chunks: Vec<ChunkEntry>,
    /// The number of each chunk's first row, from 0.
    pub starts: Vec<u32>,
    /// For each column and then the lines, each chunk's.
    segments: Vec<OnceLock<Box<[OnceLock<Segment>]>>>,
    indexes: Vec<OnceLock<Index>>,
    indexing: Mutex<()>,
    spill: Spill,
    unpacked: AtomicUsize,
}

impl OpenTable {
    pub(super) fn of(shelves: Arc<Shelves>, list: Digest, as_floats: Vec<bool>, on_heap: usize) -> Result<Self> {
        let columns = as_floats.len();
        let (chunks, mut rows) = (ChunkEntry::list_of(&shelves.content(&list)?), 0u32);
        let mut start_of = |chunk: &ChunkEntry| {
            let end = rows.saturating_add(chunk.rows);
            std::mem::replace(&mut rows, end)
        };
        let starts = chunks.iter().map(&mut start_of).collect();
        Ok(Self {
            segments: (0..=columns).map(|_| OnceLock::new()).collect(),
            indexes: (0..columns).map(|_| OnceLock::new()).collect(),
            indexing: Mutex::default(),
            spill: Spill::after(on_heap),
            unpacked: AtomicUsize::default(),
            shelves,
            list,
            columns,
            as_floats,
            rows,
            chunks,
            starts,
        })
    }

    pub fn unpacked(&self) -> usize {
        self.unpacked.load(Ordering::Relaxed)
    }

    pub fn chunk_of(&self, row: u32) -> usize {
        self.starts.partition_point(|start| *start <= row).saturating_sub(1)
    }

    #[inline]
    fn slot(&self, chunk: usize, column: usize) -> &OnceLock<Segment> {
        &self.segments[column].get_or_init(|| self.chunks.iter().map(|_| OnceLock::new()).collect())[chunk]
    }

    #[inline]
    pub fn segment(&self, chunk: usize, column: usize) -> Result<&Segment> {
        if let Some(segment) = self.slot(chunk, column).get() {
            return Ok(segment);
        }
        self.unpack(chunk, [column])?;
        Ok(self.slot(chunk, column).get().expect("it was unpacked"))
    }

    /// Reads the chunk once for all of them.
    pub fn unpack(&self, chunk: usize, columns: impl IntoIterator<Item = usize>) -> Result<()> {
        let mut missing = columns.into_iter().filter(|column| self.slot(chunk, *column).get().is_none()).peekable();
        if missing.peek().is_none() {
            return Ok(());
        }
        let ChunkEntry { digest, rows, .. } = self.chunks[chunk];
        let packed = Chunk(self.shelves.content(&digest)?);
        for column in missing {
            let mut bytes = packed.unpacked(column)?;
            if self.as_floats.get(column) == Some(&true) {
                bytes = Segment::of(bytes.into(), rows)?.mapped(rows, |value, _| as_float(value)).finish();
            }
            let segment = Segment::of(self.spill.keep(bytes)?, rows)?;
            self.unpacked.fetch_add(segment.size(), Ordering::Relaxed);
            self.slot(chunk, column).get_or_init(|| segment);
        }
        Ok(())
    }

    pub fn line(&self, chunk: usize, offset: u32) -> Result<i64> {
        let skipped = self.segment(chunk, self.columns)?.word(offset as usize);
        Ok(skipped.wrapping_add(i64::from(self.chunks[chunk].first_line) + i64::from(offset)))
    }

    pub fn built_index(&self, column: usize) -> Option<&Index> {
        self.indexes[column].get()
    }

    /// One at a time, since each takes memory in proportion to the table.
    pub fn index(&self, column: usize, cancel: &Cancel) -> Result<&Index> {
        let _turn = self.indexing.lock();
        match self.built_index(column) {
            Some(index) => Ok(index),
            None => Index::of(self, column, cancel).map(|index| self.indexes[column].get_or_init(|| index)),
        }
    }
}

fn as_float(value: Value) -> Value {
    let float = match value {
        Value::Decimal { .. } => number_text(value).parse().ok(),
        Value::Big(text) if text.contains('r') => number_text(value).parse().ok(),
        _ => None,
    };
    float.map_or(value, Value::Float)
}

//! The rows of a table by the hash of one column. It is kept in the cache, for the next process.

use bytes::Bytes;
use rayon::prelude::*;

use super::open::OpenTable;
use crate::model::{ErrorKind, Result, Value};
use crate::sandbox::{Cancel, cache};

/// Part of the file's name, so that a release that lays an index out otherwise finds none.
const LAYOUT: u32 = 1;
const ROWS_IN_A_BUCKET: u32 = 2;

/// Where each bucket starts and the last one ends, and then the rows of each bucket in order.
pub struct Index {
    words: Bytes,
    buckets: u32,
}

impl Index {
    pub fn of(table: &OpenTable, column: usize, cancel: &Cancel) -> Result<Self> {
        let buckets = table.rows / ROWS_IN_A_BUCKET + 1;
        let variant = if table.as_floats[column] { "f" } else { "" };
        let name = format!("{}-{column}{variant}-{LAYOUT}.index", table.list.to_hex());
        let length = 4 * (buckets as usize + 1 + table.rows as usize);
        let cached = || cache::map_verified(&name).filter(|words| words.len() == length);
        if let Some(words) = cached() {
            return Ok(Self { words, buckets });
        }
        let words = built(table, column, buckets, cancel)?;
        cache::write(&name, |file| file.write_all(bytemuck::cast_slice(&words)));
        Ok(Self { words: cached().unwrap_or_else(|| Bytes::copy_from_slice(bytemuck::cast_slice(&words))), buckets })
    }

    /// In order: all the rows that have the value, among some that do not.
    #[inline]
    pub fn candidates(&self, value: Value) -> &[[u8; 4]] {
        let (starts, rows) = self.words.as_chunks().0.split_at(self.buckets as usize + 1);
        let bucket = bucket_of(value, self.buckets) as usize;
        let [start, end] = [bucket, bucket + 1].map(|bucket| u32::from_ne_bytes(starts[bucket]) as usize);
        &rows[start..end]
    }
}

#[inline]
fn bucket_of(value: Value, buckets: u32) -> u32 {
    (((value.hash() >> 32) * u64::from(buckets)) >> 32) as u32
}

fn built(table: &OpenTable, column: usize, buckets: u32, cancel: &Cancel) -> Result<Vec<u32>> {
    let mut bucket_by_row = vec![0; table.rows as usize];
    let mut rest = &mut bucket_by_row[..];
    let parts = Vec::from_iter(table.chunks.iter().map_while(|chunk| rest.split_off_mut(..chunk.rows as usize)));
    parts.into_par_iter().enumerate().try_for_each(|(chunk, part)| {
        if cancel.is_cancelled() {
            return Err(ErrorKind::Cancelled.because("The call was cancelled."));
        }
        let segment = table.segment(chunk, column)?;
        part.iter_mut().enumerate().for_each(|(row, bucket)| *bucket = bucket_of(segment.value(row), buckets));
        Ok(())
    })?;

    let mut words = vec![0; buckets as usize + 1 + table.rows as usize];
    let (starts, rows) = words.split_at_mut(buckets as usize + 1);
    bucket_by_row.iter().for_each(|bucket| starts[*bucket as usize] += 1);
    let mut end = 0;
    for start in starts.iter_mut() {
        end += *start;
        *start = end;
    }
    // From the last row, so that each bucket's end moves to its start.
    for (row, bucket) in bucket_by_row.iter().enumerate().rev() {
        let start = &mut starts[*bucket as usize];
        *start -= 1;
        rows[*start as usize] = row as u32;
    }
    Ok(words)
}

//! The format of a table's rows: a list of chunks, each with a compressed segment for every column.
//!
//! All numbers are little-endian. Chunks and lists are contents of the store, so versions share them.

mod counting;
mod segment;

use bytes::Bytes;
pub use counting::{ForgottenRows, RowChanges};
pub use segment::{Segment, SegmentWriter};

use super::Digest;
use crate::model::{Error, ErrorKind, Result, Value};

/// No chunk that we write comes near this, so a store from elsewhere cannot fill the memory.
const LARGEST_SEGMENT: u64 = 512 << 20;
const COMPRESSION_LEVEL: i32 = 1;

/// One entry of a table's list: the digest, and then these two numbers in four bytes each.
#[derive(Clone, Copy)]
pub struct ChunkEntry {
    pub digest: Digest,
    pub rows: u32,
    /// It is here and not in the chunk, so that a new row changes none of the chunks after it.
    pub first_line: u32,
}

impl ChunkEntry {
    pub fn list_to_bytes(entries: &[Self]) -> Vec<u8> {
        let bytes =
            |entry: &Self| [&entry.digest.0[..], &entry.rows.to_le_bytes(), &entry.first_line.to_le_bytes()].concat();
        entries.iter().flat_map(bytes).collect()
    }

    pub fn list_of(bytes: &[u8]) -> Vec<Self> {
        let entry = |bytes: &[u8; 40]| Self {
            digest: Digest(*bytes.first_chunk().expect("an entry starts with a digest")),
            rows: word_at(bytes, 32).unwrap_or_default(),
            first_line: word_at(bytes, 36).unwrap_or_default(),
        };
        bytes.as_chunks().0.iter().map(entry).collect()
    }
}

/// The number of segments, where each ends, and then the segments as Zstandard frames. The last
/// segment has, for each row, how many lines the rows before it skipped.
pub struct Chunk(pub Bytes);

impl Chunk {
    pub fn write(segments: Vec<SegmentWriter>) -> Vec<u8> {
        let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL).expect("the level is valid");
        compressor.include_checksum(true).expect("the parameter is valid");
        let compress = |segment: SegmentWriter| compressor.compress(&segment.finish()).expect("there is room");
        let frames = Vec::from_iter(segments.into_iter().map(compress));
        let (mut bytes, mut end) = ((frames.len() as u32).to_le_bytes().to_vec(), 0);
        for frame in &frames {
            end += frame.len() as u32;
            bytes.extend(end.to_le_bytes());
        }
        frames.iter().for_each(|frame| bytes.extend(frame));
        bytes
    }

    /// What `Segment::of` reads.
    pub fn unpacked(&self, segment: usize) -> Result<Vec<u8>> {
        let frame = || {
            let start = 4 + 4 * word_at(&self.0, 0).filter(|count| segment < *count as usize)? as usize;
            let from = if segment == 0 { 0 } else { word_at(&self.0, 4 * segment)? };
            self.0.get(start..)?.get(from as usize..word_at(&self.0, 4 + 4 * segment)? as usize)
        };
        let frame = frame().ok_or_else(damaged)?;
        let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten();
        let size = size.filter(|size| *size <= LARGEST_SEGMENT).ok_or_else(damaged)?;
        zstd::bulk::decompress(frame, size as usize).map_err(|_| damaged())
    }

    pub fn segments(&self, count: usize, rows: u32) -> Result<Vec<Segment>> {
        (0..count).map(|segment| Segment::of(self.unpacked(segment)?.into(), rows)).collect()
    }

    /// Visits the line and the cells of each row.
    pub fn each_row(
        &self,
        entry: &ChunkEntry,
        columns: usize,
        mut visit: impl FnMut(u32, &[Value]) -> Result<()>,
    ) -> Result<()> {
        let (segments, mut cells) = (self.segments(columns + 1, entry.rows)?, Vec::new());
        for row in 0..entry.rows {
            cells.clear();
            cells.extend(segments[..columns].iter().map(|segment| segment.value(row as usize)));
            let skipped = segments[columns].word(row as usize) as u32;
            visit(entry.first_line.wrapping_add(row).wrapping_add(skipped), &cells)?;
        }
        Ok(())
    }

    pub fn row_hashes(&self, columns: usize, rows: u32) -> Result<Vec<u64>> {
        let segments = self.segments(columns, rows)?;
        let hash = |row| Value::hash_of_row(segments.iter().map(|segment| segment.value(row).hash()));
        Ok((0..rows as usize).map(hash).collect())
    }
}

/// Makes a chunk, a row at a time.
pub struct ChunkWriter {
    columns: Vec<SegmentWriter>,
    skipped: SegmentWriter,
    first_line: Option<u32>,
    pub rows: u32,
}

impl ChunkWriter {
    pub fn new(columns: usize) -> Self {
        let columns = (0..columns).map(|_| SegmentWriter::default()).collect();
        Self { columns, skipped: SegmentWriter::default(), first_line: None, rows: 0 }
    }

    /// Each column must then get one value. Lines must rise.
    #[inline]
    pub fn begin_row(&mut self, line: u32) -> &mut [SegmentWriter] {
        let first = *self.first_line.get_or_insert(line);
        self.skipped.push(Value::Integer(i64::from(line) - i64::from(first) - i64::from(self.rows)));
        self.rows += 1;
        &mut self.columns
    }

    /// `None` with no rows.
    pub fn finish(mut self) -> Option<(ChunkEntry, Vec<u8>)> {
        let first_line = self.first_line?;
        self.columns.push(self.skipped);
        let bytes = Chunk::write(self.columns);
        Some((ChunkEntry { digest: Digest::of(&bytes), rows: self.rows, first_line }, bytes))
    }
}

fn word_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn damaged() -> Error {
    ErrorKind::Storage.because("The rows of a table are damaged in the store. Put back a backup of .hornbox/store.db.")
}

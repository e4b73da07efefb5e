//! A table's values, in the chunks that the store keeps.

use super::reading::{Conversion, Job, Survey, each_piece};
use crate::model::Result;
use crate::store::{ChunkEntry, ChunkWriter, Contents, Digest};

/// Returns the digest of the list of chunks. All the bytes go to `contents`.
pub fn encode(job: &Job, survey: &Survey, conversion: &Conversion, contents: &mut Contents) -> Result<Digest> {
    let (mut entries, width) = (Vec::new(), conversion.columns.len());
    let work = |_, rows| {
        let (mut chunk, mut room) = (ChunkWriter::new(width), String::new());
        for row in survey.data(&rows) {
            for (index, segment) in chunk.begin_row(row.line).iter_mut().enumerate() {
                segment.push(conversion.value(row, index, &mut room)?);
            }
        }
        chunk.finish().map(|(entry, bytes)| Ok((entry, job.spill.keep(bytes)?))).transpose()
    };
    each_piece(job, &survey.grid, 0.7..1.0, work, |chunk| {
        if let Some((entry, bytes)) = chunk {
            contents.insert(entry.digest, bytes);
            entries.push(entry);
        }
    })?;
    Ok(contents.add(ChunkEntry::list_to_bytes(&entries)))
}

//! The floats of columns that were guessed become decimals.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::model::{Column, ColumnType, Result, Value};
use crate::store::{Chunk, ChunkEntry, Contents, Digest, Reader, Source, Table, Writer};

const CHUNKS_AT_ONCE: usize = 128;

impl Reader<'_> {
    /// Of all revisions, each with the id of its row and, for each column, whether it changes.
    pub(super) fn tables_with_guessed_floats(&self) -> Result<Vec<(i64, Table, Vec<bool>)>> {
        let sources = self.rows("SELECT id, path, layout FROM sources WHERE layout IS NOT NULL", &[], |row| {
            Ok((row.get(0)?, Source { path: row.get(1)?, table: row.get(2)?, loaded: String::new(), place: 0 }))
        })?;
        let is_guessed = |column: &Column| match column.kind {
            Some(ColumnType::Number) => !column.is_stated,
            kind => kind == Some(ColumnType::Any),
        };
        // Parquet has a type for decimals, so its doubles were no guess.
        let tables = sources.into_iter().filter(|(_, source)| !source.file().to_lowercase().ends_with(".parquet"));
        let tables = tables.filter_map(|(id, Source { table, .. })| {
            let changing = Vec::from_iter(table.as_ref()?.columns.iter().map(is_guessed));
            changing.contains(&true).then_some((id, table?, changing))
        });
        Ok(tables.collect())
    }
}

impl Writer<'_> {
    pub(super) fn make_guessed_floats_exact(&self) -> Result<()> {
        let (tables, mut converted) = (self.reader().tables_with_guessed_floats()?, HashMap::new());
        for (id, table, changing) in &tables {
            let mut entries = ChunkEntry::list_of(&self.reader().content(&table.chunks)?);
            // Versions of a table share most of their chunks.
            let known: &mut HashMap<Digest, Digest> = converted.entry(changing).or_default();
            let new = Vec::from_iter(entries.iter().filter(|entry| !known.contains_key(&entry.digest)).copied());
            for batch in new.chunks(CHUNKS_AT_ONCE) {
                known.extend(batch.iter().map(|entry| entry.digest).zip(self.store_exactly(batch, changing)?));
            }
            entries.iter_mut().for_each(|entry| entry.digest = known[&entry.digest]);
            let (mut table, mut contents) = (table.clone(), Contents::default());
            table.chunks = contents.add(ChunkEntry::list_to_bytes(&entries));
            self.keep([table.chunks].into_iter(), &contents)?;
            for (column, _) in table.columns.iter_mut().zip(changing).filter(|(_, is_changing)| **is_changing) {
                column.kind = column.kind.map(|kind| if kind == ColumnType::Any { kind } else { ColumnType::Decimal });
            }
            self.execute("UPDATE sources SET layout = ? WHERE id = ?", &[&serde_json::json!(table).to_string(), id])?;
        }
        if tables.is_empty() { Ok(()) } else { self.drop_unused_contents() }
    }

    fn store_exactly(&self, entries: &[ChunkEntry], changing: &[bool]) -> Result<Vec<Digest>> {
        let chunks = entries.iter().map(|entry| self.reader().content(&entry.digest)).collect::<Result<Vec<_>>>()?;
        let exact = chunks.into_par_iter().zip(entries).map(|(bytes, &ChunkEntry { rows, .. })| {
            let segments = Chunk(bytes.into()).segments(changing.len() + 1, rows)?;
            let segments = segments.iter().enumerate().map(|(column, segment)| {
                segment.mapped(rows, |value, room| match value {
                    Value::Float(number) if changing.get(column) == Some(&true) => Value::of_shortest(number, room),
                    other => other,
                })
            });
            Ok(Chunk::write(segments.collect()))
        });
        let mut contents = Contents::default();
        let digests = Vec::from_iter(exact.collect::<Result<Vec<_>>>()?.into_iter().map(|bytes| contents.add(bytes)));
        self.keep(digests.iter().copied(), &contents).map(|()| digests)
    }
}

//! What a file or a table holds, as a digest that is the same in every store.

use sha2::{Digest as _, Sha256};

use super::Scribe;
use crate::model::{Result, Value};
use crate::store::{Chunk, ChunkEntry, Contents, Digest, Sources, Table};

const VERSION_LENGTH: usize = 12;

impl Scribe<'_> {
    /// `None` where no source or file has that label.
    pub(super) fn version(&self, label: &str, sources: &Sources, contents: &Contents) -> Result<Option<String>> {
        let source = sources.list.iter().find(|source| sources.label(&source.path) == label);
        let digest = match source.and_then(|source| source.table.as_ref()) {
            Some(table) => Some(self.rows_digest(table, contents)?),
            None => {
                sources.files.iter().find(|(path, _)| sources.label(path) == label).and_then(|(_, file)| file.digest)
            }
        };
        Ok(digest.map(|digest| digest.to_hex()[..VERSION_LENGTH].to_owned()))
    }

    /// However the rows are cut into chunks.
    pub(super) fn rows_digest(&self, table: &Table, contents: &Contents) -> Result<Digest> {
        let content = |digest| contents.get(&digest).map_or_else(|| self.changing.images.table_content(&digest), Ok);
        let mut hasher = Sha256::new();
        for entry in ChunkEntry::list_of(&content(table.chunks)?) {
            Chunk(content(entry.digest)?).each_row(&entry, table.columns.len(), |line, cells| {
                hasher.update(line.to_le_bytes());
                cells.iter().for_each(|cell| hasher.update(spelt_plainly(cell)));
                Ok(())
            })?;
        }
        Ok(Digest::of(&hasher.finalize()))
    }
}

/// A nested value keeps the spacing of its file, which an export does not have.
fn spelt_plainly(cell: &Value) -> String {
    match cell {
        Value::Nested(json) => {
            serde_json::from_str(json).map_or_else(|_| (*json).to_owned(), |it: serde_json::Value| it.to_string())
        }
        Value::Text(text) => serde_json::json!(text).to_string(),
        _ => format!("{cell:?}"),
    }
}

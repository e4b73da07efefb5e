//! Copying a whole store, row by row, from either database to either.

use super::{Field, Parameter, Reader, Row, Writer};
use crate::model::{ErrorKind, Result};

/// Rows go over in batches of about this size.
const BATCH_BYTES: usize = 8 << 20;

/// Each table with its columns of integers, of text and of bytes.
const TABLES: [(&str, [&str; 3]); 14] = [
    ("memories", ["id", "name", ""]),
    ("mounted", ["", "name scope mode", ""]),
    ("revisions", ["id memory nonce added removed has_knowledge", "time action detail author", ""]),
    ("snapshots", ["rowid memory revision", "name time", ""]),
    ("predicates", ["id memory arity", "name", ""]),
    ("origins", ["id memory", "source assumption loaded", ""]),
    ("clauses", ["id predicate born hash died repeats", "canonical text", ""]),
    ("supports", ["clause origin added removed line", "", ""]),
    ("contents", ["", "", "digest bytes"]),
    ("sources", ["id memory added removed position place", "path anchor loaded layout", ""]),
    ("files", ["memory added removed", "tree path stopped", "digest fingerprints"]),
    ("erasures", ["id horizon", "", ""]),
    ("tokens", ["is_admin", "name time", "digest"]),
    ("grants", ["", "name memory access", ""]),
];

enum Copied {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

impl Copied {
    fn parameter(&self) -> Parameter<'_> {
        match self {
            Self::Integer(number) => Parameter::Integer(*number),
            Self::Text(text) => Parameter::Text(text.as_deref()),
            Self::Bytes(bytes) => Parameter::Bytes(bytes.as_deref()),
        }
    }
}

impl Writer<'_> {
    /// Refuses unless this store is empty.
    pub fn copy_from(&self, source: Reader) -> Result<()> {
        for (table, _) in TABLES {
            if self.reader().exists(&format!("SELECT 1 FROM {table}"), &[])? {
                return Err(ErrorKind::Conflict.because(
                    "The store to copy to has memories, tokens or grants already, and two histories cannot be merged. \
                     Nothing was changed. Choose an empty database or a new folder.",
                ));
            }
        }
        TABLES.into_iter().try_for_each(|(table, columns)| self.copy_table(source, table, columns))
    }

    fn copy_table(&self, source: Reader, table: &str, columns: [&str; 3]) -> Result<()> {
        let columns = columns.map(|names| Vec::from_iter(names.split_whitespace()));
        let (listed, [integers, texts, _]) = (columns.concat().join(", "), columns.map(|names| names.len()));
        let copied = |row: &Row, position: usize| match position {
            _ if position < integers => row.get(position).map(Copied::Integer),
            _ if position < integers + texts => row.get(position).map(Copied::Text),
            _ => row.get(position).map(Copied::Bytes),
        };
        let send = |rows: Vec<Vec<Copied>>| {
            let rows = rows.iter().map(|row| row.iter().map(Copied::parameter).collect());
            self.insert(&format!("{table} ({listed})"), rows)
        };
        let (mut rows, mut bytes) = (Vec::new(), 0);
        source.each(&format!("SELECT {listed} FROM {table}"), &[], |row| {
            rows.push((0..row.0.len()).map(|position| copied(row, position)).collect::<Result<_>>()?);
            bytes += row.0.iter().map(size).sum::<usize>();
            if bytes > BATCH_BYTES {
                bytes = 0;
                send(std::mem::take(&mut rows))?;
            }
            Ok(())
        })?;
        send(rows)
    }
}

fn size(field: &Field) -> usize {
    size_of::<Copied>()
        + match field {
            Field::Text(text) => text.len(),
            Field::Bytes(bytes) => bytes.len(),
            _ => 0,
        }
}

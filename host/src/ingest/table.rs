//! A table's file as the chunks of rows that the store keeps.

use crate::guest::to_json;
use crate::model::{Result, Warning, WarningCode, text};
use crate::project::{SourceFile, extension};
use crate::store::{Contents, Table};
use crate::tables;

const ROWS_IN_A_CHUNK: usize = 2000;

pub struct ReadTable {
    pub table: Table,
    pub rows: u64,
    pub contents: Contents,
    pub warnings: Vec<Warning>,
}

/// With no `predicate`, the facts are named after the file.
pub fn read(file: SourceFile, predicate: Option<&str>) -> Result<ReadTable> {
    let text = text::decode(&file.label, &file.bytes)?;
    drop(file.bytes);
    let table = tables::read(&file.label, &extension(&file.path), &text)?;
    let predicate = match predicate {
        Some(predicate) => tables::given_name(predicate, table.columns.len())?,
        None => tables::name_from_file(&file.path),
    };
    let (mut rows, mut chunks, mut contents) = (table.rows.peekable(), Vec::new(), Contents::default());
    while rows.peek().is_some() {
        let chunk: Vec<_> = rows.by_ref().take(ROWS_IN_A_CHUNK).collect::<Result<_>>()?;
        chunks.push(contents.add(to_json(&chunk)));
    }
    let doc = format!("{predicate}({})", table.columns.join(", "));
    Ok(ReadTable {
        table: Table { predicate, doc, chunks, fingerprints: None },
        rows: table.count as u64,
        contents,
        warnings: table.warnings.into_iter().map(|warning| WarningCode::Advice.saying(warning)).collect(),
    })
}

//! From a file of any format to a grid.

mod delimited;
mod json;
mod parquet;
mod quotes;
mod sqlite;
mod text;
mod workbook;

use std::fs::File;
use std::path::Path;

use super::grid::{Grid, Job};
use super::names::snake_case;
use crate::model::{Error, ErrorKind, Result};

/// The extensions. Those of text may have `.gz` after them.
pub const TABLE_FILES: &[&str] = &[
    "csv", "tsv", "json", "jsonl", "ndjson", "xlsx", "xlsm", "xls", "ods", "parquet", "db", "sqlite", "sqlite3", "gz",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Csv,
    Tsv,
    Json,
    JsonLines,
    Workbook,
    Parquet,
    Sqlite,
}

impl Format {
    /// With whether the file is gzipped.
    pub fn of(path: &Path) -> Option<(Self, bool)> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let plain = name.strip_suffix(".gz");
        let format = match plain.unwrap_or(&name).rsplit_once('.')?.1 {
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            _ if plain.is_some() => return None,
            "xlsx" | "xlsm" | "xls" | "ods" => Self::Workbook,
            "parquet" => Self::Parquet,
            "db" | "sqlite" | "sqlite3" => Self::Sqlite,
            _ => return None,
        };
        Some((format, plain.is_some()))
    }
}

#[derive(Clone, Copy)]
pub struct Wishes<'a> {
    pub table: Option<&'a str>,
    pub encoding: Option<&'a str>,
    pub header: Option<bool>,
}

/// `open` gives the file at `path`, which has no link in it.
pub fn read(job: &mut Job, path: &Path, open: impl Fn() -> Result<File>, wishes: Wishes) -> Result<Grid> {
    let (format, is_gzipped) = Format::of(path).ok_or_else(|| {
        Error::invalid(format!("{} is not named as gzipped CSV, TSV or JSON is, such as data.csv.gz.", job.label))
    })?;
    let text = |job: &Job| text::read(job, open()?, is_gzipped, wishes.encoding);
    match format {
        Format::Csv | Format::Tsv | Format::JsonLines | Format::Parquet if wishes.table.is_some() => Err(
            Error::invalid(format!("{} has one table, so leave `table` out. `predicate` names its facts.", job.label)),
        ),
        Format::Csv | Format::Tsv => delimited::read(job, text(job)?, format == Format::Tsv),
        Format::Json | Format::JsonLines => json::read(job, text(job)?, format == Format::JsonLines, wishes),
        Format::Workbook => workbook::read(job, open()?, wishes.table),
        Format::Parquet => parquet::read(job, open()?),
        Format::Sqlite => sqlite::read(job, path, wishes.table),
    }
}

/// The one of `names` that is meant. `what` says what they are, such as "sheet".
fn pick(job: &Job, what: &str, names: &[String], wanted: Option<&str>) -> Result<String> {
    let (label, listed) = (&job.label, names.join(", "));
    let Some(wanted) = wanted else {
        return match names {
            [only] => Ok(only.clone()),
            [] => Err(Error::invalid(format!("{label} has no {what} with anything in it."))),
            _ => Err(Error::invalid(format!("{label} has several {what}s. Pick one with `table`: {listed:.1500}."))),
        };
    };
    let mut alike = names.iter().filter(|name| snake_case(name) == snake_case(wanted));
    let found = names.iter().find(|name| *name == wanted).or_else(|| alike.next().filter(|_| alike.next().is_none()));
    found.cloned().ok_or_else(|| {
        ErrorKind::NotFound.because(format!("{label} has no {what} `{wanted:.100}`. It has: {listed:.1500}."))
    })
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

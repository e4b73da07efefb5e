//! From a file of any format to a grid.

mod delimited;
mod json;
#[cfg(not(target_family = "wasm"))]
mod parquet;
mod quotes;
mod separator;
#[cfg(not(target_family = "wasm"))]
mod sqlite;
mod text;
mod workbook;

use std::io::Read;
use std::path::Path;

pub use text::{line_breaks, read as read_text};

use super::grid::Grid;
use super::job::Job;
use super::names::snake_case;
use crate::model::{Error, ErrorKind, Result, Settings};

/// The extensions. Those of text may have `.gz` after them.
pub const TABLE_FILES: &[&str] = &[
    "csv", "tsv", "json", "jsonl", "ndjson", "xlsx", "xlsm", "xls", "ods", "parquet", "db", "sqlite", "sqlite3", "gz",
    "dmn",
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
    Dmn,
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
            "dmn" => Self::Dmn,
            "parquet" => Self::Parquet,
            "db" | "sqlite" | "sqlite3" => Self::Sqlite,
            _ => return None,
        };
        Some((format, plain.is_some()))
    }
}

/// Which tables of a file are meant: its sheets, the tables of a database, or the keys of a JSON object.
#[derive(Clone, Copy)]
pub enum Parts<'a> {
    /// The only one, or all of a workbook.
    Unsaid,
    All,
    Named(&'a [&'a str]),
}

/// `open` gives the file at `path`, which has no link in it.
#[cfg(not(target_family = "wasm"))]
pub fn read(
    job: &mut Job,
    path: &Path,
    open: impl Fn() -> Result<std::fs::File>,
    parts: Parts,
    settings: &Settings,
) -> Result<Vec<Grid>> {
    match Format::of(path) {
        Some((Format::Sqlite, _)) => sqlite::read(job, path, parts),
        Some((Format::Parquet, _)) => Ok(vec![has_one_table(job, parts).and_then(|()| parquet::read(job, open()?))?]),
        _ => {
            let file = open()?;
            let size = file.metadata().map_err(|error| job.unreadable("a file", error))?.len();
            read_stream(job, path, (file, size), parts, settings)
        }
    }
}

/// For the formats that are read from start to end. The file comes with its size.
pub fn read_stream(
    job: &mut Job,
    path: &Path,
    file: (impl Read, u64),
    parts: Parts,
    settings: &Settings,
) -> Result<Vec<Grid>> {
    let text = |job: &Job, file, is_gzipped| text::read(job, file, is_gzipped, settings.encoding.as_deref());
    match Format::of(path) {
        Some((format @ (Format::Csv | Format::Tsv), is_gzipped)) => {
            has_one_table(job, parts)?;
            let text = text(job, file, is_gzipped)?;
            Ok(vec![delimited::read(job, text, settings.separator.as_deref(), format == Format::Tsv)?])
        }
        Some((format @ (Format::Json | Format::JsonLines), is_gzipped)) => {
            json::read(job, text(job, file, is_gzipped)?, format == Format::JsonLines, parts, settings.header)
        }
        Some((Format::Workbook, _)) => workbook::read(job, file, parts),
        _ => Err(Error::invalid(format!(
            "{} is not named as CSV, TSV, JSON or a workbook is, such as data.csv or data.csv.gz.",
            job.label
        ))),
    }
}

fn has_one_table(job: &Job, parts: Parts) -> Result<()> {
    match parts {
        Parts::Named(_) => Err(Error::invalid(format!(
            "{} has one table, so leave `table` out. `predicate` names its facts.",
            job.label
        ))),
        _ => Ok(()),
    }
}

/// Those of `names` that are meant. `what` says what they are, such as "sheet".
fn pick(job: &Job, what: &str, names: &[String], parts: Parts) -> Result<Vec<String>> {
    let (label, listed) = (&job.label, names.join(", "));
    let find = |wanted: &&str| {
        let mut alike = names.iter().filter(|name| snake_case(name) == snake_case(wanted));
        let found =
            names.iter().find(|name| name == wanted).or_else(|| alike.next().filter(|_| alike.next().is_none()));
        found.cloned().ok_or_else(|| {
            ErrorKind::NotFound.because(format!("{label} has no {what} `{wanted:.100}`. It has: {listed:.1500}."))
        })
    };
    match (parts, names) {
        (Parts::Named(wanted), _) => wanted.iter().map(find).collect(),
        (_, []) => Err(Error::invalid(format!("{label} has no {what} with anything in it."))),
        (Parts::All, _) | (_, [_]) => Ok(names.to_vec()),
        _ => Err(Error::invalid(format!(
            "{label} has several {what}s. Pass `table` as \"*\" for all, or pick one with `table`: {listed:.1500}."
        ))),
    }
}

#[cfg(not(target_family = "wasm"))]
fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

//! Tables as rows of values: CSV, TSV, JSON Lines and JSON arrays.

mod columns;
mod dates;
mod delimited;
mod json;

use std::path::Path;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::model::{Error, ErrorKind, Result};

pub const TABLE_FILES: &[&str] = &["csv", "tsv", "json", "jsonl", "ndjson"];
/// SWI-Prolog's largest arity of a predicate.
const MOST_COLUMNS: usize = 1024;

/// A value, in the JSON from which the guest makes a term.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// An atom.
    Text(String),
    /// A number, true, false or null, digit for digit.
    Literal(Box<RawValue>),
    List(Vec<Cell>),
    Compound {
        functor: &'static str,
        args: Vec<Cell>,
    },
}

impl Cell {
    fn literal(text: impl Into<String>) -> Self {
        Self::Literal(RawValue::from_string(text.into()).expect("a JSON literal"))
    }
}

pub struct Table<'a> {
    pub columns: Vec<String>,
    /// Each row starts with its line number.
    pub rows: Box<dyn Iterator<Item = Result<Vec<Cell>>> + 'a>,
    pub count: usize,
    pub warnings: Vec<String>,
}

pub fn read<'a>(label: &'a str, extension: &str, text: &'a str) -> Result<Table<'a>> {
    let text = without_fence(text);
    let mut table = match extension {
        "csv" | "tsv" => delimited::read(label, text, extension == "tsv"),
        _ => json::read(label, text),
    }?;
    if table.columns.len() > MOST_COLUMNS {
        return Err(ErrorKind::SizeLimit.because(format!(
            "{label} has {} columns, and a fact can have {MOST_COLUMNS} arguments.",
            table.columns.len()
        )));
    }
    if table.count == 0 {
        table.warnings.push(format!("{label} has no rows."));
    }
    Ok(table)
}

/// A table that was copied from a chat. The opening line's end stays, and so do the line numbers.
fn without_fence(text: &str) -> &str {
    let inside = text.strip_prefix("```").and_then(|rest| rest.trim_end().strip_suffix("```"));
    inside.and_then(|inside| Some(&inside[inside.find('\n')?..])).unwrap_or(text)
}

fn mistake(label: &str, line: usize, problem: &str) -> Error {
    ErrorKind::Syntax.because(format!("{label}:{line}: {problem}")).at_line(line as u32)
}

/// `Staff List 2026.csv` gives `staff_list_2026`, which needs no quotes.
pub fn name_from_file(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<&str> =
        stem.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words.first() {
        Some(first) if first.starts_with(char::is_alphabetic) => words.join("_"),
        _ => ["table"].into_iter().chain(words).collect::<Vec<_>>().join("_"),
    }
}

/// Takes `staff` and `staff/3` alike.
pub fn given_name(predicate: &str, columns: usize) -> Result<String> {
    let (name, arity) = predicate.trim().split_once('/').unwrap_or((predicate.trim(), ""));
    let is_plain = name.starts_with(|first: char| first.is_alphabetic() && !first.is_uppercase())
        && name.chars().all(|character| character.is_alphanumeric() || character == '_');
    if !is_plain || !(arity.is_empty() || arity == columns.to_string()) {
        return Err(Error::invalid(format!(
            "`predicate` must be a name that starts with a lower-case letter, such as `staff`. \
             Its arity is the number of columns, {columns}."
        )));
    }
    Ok(name.to_owned())
}

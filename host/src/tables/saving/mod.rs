//! Writing a goal's answers as a table: a row for each answer, and a column for each variable.

mod columns;
mod parquet;
mod text;
mod workbook;

use std::io::{self, Write};

use crate::guest::Cell;
use crate::model::{Error, ErrorKind, Result, Value, decimal_text};

#[derive(Clone, Copy, PartialEq)]
pub enum AnswerFormat {
    Csv,
    JsonLines,
    Workbook,
    Parquet,
}

impl AnswerFormat {
    /// By a file's extension.
    pub fn named(extension: &str) -> Result<Self> {
        match &*extension.to_lowercase() {
            "csv" => Ok(Self::Csv),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "xlsx" => Ok(Self::Workbook),
            "parquet" => Ok(Self::Parquet),
            _ => Err(Error::invalid("Answers are saved in a file whose name ends in .csv, .jsonl, .xlsx or .parquet.")),
        }
    }

    pub fn writer<'a>(self, names: &[String], out: &'a mut (dyn Write + Send)) -> Result<Box<dyn AnswerWriter + 'a>> {
        Ok(match self {
            Self::Csv => Box::new(text::Csv::new(names, out)?),
            Self::JsonLines => Box::new(text::JsonLines::new(names, out)),
            Self::Workbook => Box::new(workbook::Workbook::new(names, out)),
            Self::Parquet => Box::new(parquet::Parquet::new(names, out)),
        })
    }
}

pub trait AnswerWriter {
    /// A cell that is no value is empty.
    fn write(&mut self, row: &[Cell]) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// A value as the formats that have types see it.
enum Typed<'a> {
    Empty,
    Boolean(bool),
    Text(&'a str),
    Number(Value<'a>),
}

impl<'a> Typed<'a> {
    fn of(cell: Cell<'a>) -> Self {
        match cell {
            Cell::Value(Value::Text("null")) | Cell::Unbound | Cell::Compound => Self::Empty,
            Cell::Value(Value::Text(word @ ("true" | "false"))) => Self::Boolean(word == "true"),
            Cell::Value(Value::Text(text) | Value::Nested(text)) | Cell::String(text) => Self::Text(text),
            Cell::Value(Value::Float(number)) if number.is_nan() => Self::Text("nan"),
            Cell::Value(Value::Float(number)) if number.is_infinite() => {
                Self::Text(if number < 0.0 { "-inf" } else { "inf" })
            }
            Cell::Value(number) => Self::Number(number),
        }
    }
}

/// Exact, unless it is a fraction such as 1r3 that no decimal is. That one is cut after twenty places or more.
pub(super) fn number_text(number: Value) -> String {
    let fraction = |text: &str| {
        let (numerator, denominator) = text.split_once('r')?;
        let places = 4 * denominator.len() + 20;
        let (numerator, divisor) =
            (numerator.parse::<num_bigint::BigInt>().ok()?, denominator.parse::<num_bigint::BigUint>().ok()?);
        let scaled = numerator * num_bigint::BigInt::from(10).pow(places as u32);
        let text = decimal_text(scaled.checked_div(&divisor.into())?, places);
        Some(text.trim_end_matches('0').trim_end_matches('.').to_owned())
    };
    match number {
        Value::Big(text) => fraction(text).unwrap_or_else(|| text.to_owned()),
        _ => number.to_string(),
    }
}

fn unwritten(problem: impl std::fmt::Display) -> Error {
    ErrorKind::Storage.because(format!("Cannot write the answers: {problem}."))
}

/// A reader that has gone, as after `| head`, wants no more.
fn unsent(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => ErrorKind::Cancelled.because("The reader of the answers has gone."),
        _ => unwritten(error),
    }
}

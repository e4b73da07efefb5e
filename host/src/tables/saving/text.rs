//! Answers as CSV and as JSON Lines, a row at a time.

use std::io::{BufWriter, Write};

use super::{AnswerWriter, Typed, number_text, unsent};
use crate::guest::Cell;
use crate::model::Result;

type Out<'a> = &'a mut (dyn Write + Send);

pub struct Csv<'a>(csv::Writer<Out<'a>>);

impl<'a> Csv<'a> {
    pub fn new(names: &[String], out: Out<'a>) -> Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(names).map_err(failed)?;
        Ok(Self(writer))
    }
}

fn failed(error: csv::Error) -> crate::model::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => unsent(error),
        other => super::unwritten(format!("{other:?}")),
    }
}

impl AnswerWriter for Csv<'_> {
    fn write(&mut self, row: &[Cell]) -> Result<()> {
        for &cell in row {
            let written = match Typed::of(cell) {
                Typed::Empty => self.0.write_field(""),
                Typed::Boolean(truth) => self.0.write_field(truth.to_string()),
                // A spreadsheet would run it as a formula.
                Typed::Text(text)
                    if text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']) =>
                {
                    self.0.write_field(format!("'{text}"))
                }
                Typed::Text(text) => self.0.write_field(text),
                Typed::Number(number) => self.0.write_field(number_text(number)),
            };
            written.map_err(failed)?;
        }
        self.0.write_record([""; 0]).map_err(failed)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.0.flush().map_err(unsent)
    }
}

pub struct JsonLines<'a> {
    /// Each with the punctuation before and after it.
    keys: Vec<String>,
    out: BufWriter<Out<'a>>,
}

impl<'a> JsonLines<'a> {
    pub fn new(names: &[String], out: Out<'a>) -> Self {
        let key = |(index, name): (usize, &String)| {
            format!("{}{}:", if index == 0 { '{' } else { ',' }, serde_json::json!(name))
        };
        Self { keys: names.iter().enumerate().map(key).collect(), out: BufWriter::new(out) }
    }
}

impl AnswerWriter for JsonLines<'_> {
    fn write(&mut self, row: &[Cell]) -> Result<()> {
        for (key, &cell) in self.keys.iter().zip(row) {
            let value = match (cell, Typed::of(cell)) {
                // For this format, the guest sends all that is no atom and no number as JSON.
                (Cell::String(json), _) => json.to_owned(),
                (_, Typed::Empty) => "null".to_owned(),
                (_, Typed::Boolean(truth)) => truth.to_string(),
                (_, Typed::Text(text)) => serde_json::json!(text).to_string(),
                (_, Typed::Number(number)) => number_text(number),
            };
            write!(self.out, "{key}{value}").map_err(unsent)?;
        }
        self.out.write_all(b"}\n").map_err(unsent)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.out.flush().map_err(unsent)
    }
}

//! Answers as a sheet of an xlsx workbook. A cell of text is never a formula there.

use std::io::Write;

use rust_xlsxwriter::{Format, XlsxError};

use super::{AnswerWriter, Typed, number_text, unwritten};
use crate::guest::Cell;
use crate::model::{Error, ErrorKind, Result, Value};

/// A spreadsheet shows no more digits than this, so a longer identifier would lose its last ones.
const LONGEST_INTEGER: usize = 15;

pub struct Workbook<'a> {
    workbook: rust_xlsxwriter::Workbook,
    rows: u32,
    out: &'a mut (dyn Write + Send),
}

impl<'a> Workbook<'a> {
    pub fn new(names: &[String], out: &'a mut (dyn Write + Send)) -> Result<Self> {
        let mut workbook = rust_xlsxwriter::Workbook::new();
        let sheet = workbook
            .add_worksheet_with_constant_memory()
            .and_then(|sheet| sheet.set_name("Answers")?.set_freeze_panes(1, 0));
        sheet.and_then(|sheet| sheet.write_row_with_format(0, 0, names, &Format::new().set_bold())).map_err(failed)?;
        Ok(Self { workbook, rows: 0, out })
    }
}

impl AnswerWriter for Workbook<'_> {
    fn write(&mut self, row: &[Cell]) -> Result<()> {
        self.rows += 1;
        let sheet = self.workbook.worksheet_from_index(0).map_err(failed)?;
        for (column, &cell) in (0..).zip(row) {
            let written = match Typed::of(cell) {
                Typed::Empty => continue,
                Typed::Boolean(truth) => sheet.write_boolean(self.rows, column, truth),
                Typed::Text(text) => sheet.write_string(self.rows, column, text),
                Typed::Number(Value::Float(number)) => sheet.write_number(self.rows, column, number),
                Typed::Number(number) => {
                    let text = number_text(number);
                    let whole = text.trim_start_matches('-').split('.').next().unwrap_or_default();
                    match text.parse::<f64>().ok().filter(|_| whole.len() <= LONGEST_INTEGER) {
                        Some(number) => sheet.write_number(self.rows, column, number),
                        None => sheet.write_string(self.rows, column, text),
                    }
                }
            };
            written.map_err(failed)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.workbook.save_to_writer(&mut self.out).map_err(failed)
    }
}

fn failed(error: XlsxError) -> Error {
    let too_large = |limit| ErrorKind::SizeLimit.because(format!("{limit}. Save the answers as .csv or .parquet."));
    match error {
        XlsxError::RowColumnLimitError => too_large("A sheet holds 1,048,575 answers, and there are more"),
        XlsxError::MaxStringLengthExceeded => {
            too_large("A cell of a sheet holds 32,767 characters, and a value has more")
        }
        other => unwritten(other),
    }
}

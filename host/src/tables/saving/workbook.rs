//! Answers as a sheet of an xlsx workbook. A cell of text is never a formula there.

use std::io::Write;

use chrono::{Datelike, NaiveDateTime};
use rust_xlsxwriter::{Format, Worksheet, XlsxError};

use super::columns::{Columns, Seen, Stored, moment_in};
use super::{AnswerWriter, Typed, number_text, unwritten};
use crate::guest::Cell;
use crate::model::{Error, ErrorKind, Result, Value};

/// A spreadsheet shows no more digits than this, so a longer number would lose its last ones.
const MOST_DIGITS: usize = 15;
const MOST_ROWS: u32 = (1 << 20) - 1;
/// A spreadsheet's number for 1 January 1970. It counts the days of 1900 wrongly, and has none before.
const DAY_OF_EPOCH: f64 = 25_569.0;
const FIRST_YEAR: i32 = 1901;

pub struct Workbook<'a> {
    names: Vec<String>,
    columns: Columns,
    rows: u32,
    out: &'a mut (dyn Write + Send),
}

/// The formats of one column's numbers and dates.
struct Look {
    number: Format,
    date: Format,
}

impl Look {
    fn of(seen: Seen) -> Self {
        let places = if let Stored::Float = seen.stored() { 0 } else { seen.places().into() };
        let number =
            if places == 0 { Format::new() } else { Format::new().set_num_format(format!("0.{}", "0".repeat(places))) };
        Self {
            number,
            date: Format::new().set_num_format(if seen.has_times() { "yyyy-mm-dd hh:mm:ss" } else { "yyyy-mm-dd" }),
        }
    }
}

impl<'a> Workbook<'a> {
    pub fn new(names: &[String], out: &'a mut (dyn Write + Send)) -> Self {
        Self { names: names.to_vec(), columns: Columns::new(names.len()), rows: 0, out }
    }
}

impl AnswerWriter for Workbook<'_> {
    fn write(&mut self, row: &[Cell]) -> Result<()> {
        self.rows += 1;
        if self.rows > MOST_ROWS { Err(failed(XlsxError::RowColumnLimitError)) } else { self.columns.add(row) }
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let (Self { names, columns, out, .. }, mut workbook) = (*self, rust_xlsxwriter::Workbook::new());
        let sheet = workbook
            .add_worksheet_with_constant_memory()
            .and_then(|sheet| sheet.set_name("Answers")?.set_freeze_panes(1, 0));
        let sheet = sheet
            .and_then(|sheet| sheet.write_row_with_format(0, 0, &names, &Format::new().set_bold()))
            .map_err(failed)?;
        // A date or an amount that does not fit is shown as ####.
        for (column, seen) in (0..).zip(&columns.seen) {
            sheet.set_column_width(column, if seen.has_times() { 20 } else { 14 }).map_err(failed)?;
        }
        let (looks, mut line) = (Vec::from_iter(columns.seen.iter().copied().map(Look::of)), 0);
        columns.each_group(|segments, rows| {
            for row in 0..rows as usize {
                line += 1;
                for (column, (segment, look)) in (0..).zip(segments.iter().zip(&looks)) {
                    write_cell(sheet, (line, column), Typed::of(Cell::Value(segment.value(row))), look)
                        .map_err(failed)?;
                }
            }
            Ok(())
        })?;
        workbook.save_to_writer(out).map_err(failed)
    }
}

fn write_cell(sheet: &mut Worksheet, (row, column): (u32, u16), cell: Typed, look: &Look) -> Result<(), XlsxError> {
    let fits = |moment: &NaiveDateTime| {
        moment.year() >= FIRST_YEAR && moment.and_utc().timestamp_subsec_micros().is_multiple_of(1000)
    };
    let written = match cell {
        Typed::Empty => return Ok(()),
        Typed::Boolean(truth) => sheet.write_boolean(row, column, truth),
        Typed::Text(text) if let Some(moment) = moment_in(text).filter(fits) => {
            let days = DAY_OF_EPOCH + moment.and_utc().timestamp_millis() as f64 / 86_400_000.0;
            sheet.write_number_with_format(row, column, days, &look.date)
        }
        Typed::Text(text) => sheet.write_string(row, column, text),
        Typed::Number(Value::Float(number)) => sheet.write_number(row, column, number),
        Typed::Number(number) => {
            let (text, is_fraction) = (number_text(number), matches!(number, Value::Big(text) if text.contains('r')));
            let exact = if is_fraction { text.split('.').next().unwrap_or_default() } else { &text };
            let digits = exact.trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
            match text.parse::<f64>().ok().filter(|_| digits <= MOST_DIGITS) {
                Some(number) => sheet.write_number_with_format(row, column, number, &look.number),
                None => sheet.write_string(row, column, text),
            }
        }
    };
    written.map(drop)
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

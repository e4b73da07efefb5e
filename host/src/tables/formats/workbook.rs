//! A sheet of an xlsx, xls or ods workbook.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Cursor, Read};

use bytes::Bytes;
use calamine::{Data, ExcelDateTime, Reader, Sheets};

use super::pick;
use crate::model::Result;
use crate::tables::grid::{Form, Gatherer, Grid, Job, Rows};
use crate::tables::typing::UNCALCULATED;
use crate::tables::typing::as_displayed;

/// The library keeps a workbook's texts in memory, and all of an xls or ods file.
const LARGEST_WORKBOOK: u64 = 2 << 30;
const WHAT: &str = "a workbook";

type Workbook = Sheets<Cursor<Bytes>>;

pub fn read(job: &mut Job, file: File, wanted: Option<&str>) -> Result<Grid> {
    check_size(job, file.metadata().map_or(0, |metadata| metadata.len()))?;
    let bytes = job.spill.keep_all(file, |error| job.unreadable(WHAT, error))?;
    check_archive(job, &bytes)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes.clone())).map_err(|_| {
        job.unreadable(WHAT, "it is damaged, has a password, or is another kind of file under this name")
    })?;
    let mut parts = workbook.sheet_names();
    parts.retain(|name| {
        let mut has_cell = false;
        let looked = each_cell(job, &mut workbook, name, |_, _| {
            has_cell = true;
            Ok(false)
        });
        has_cell || looked.is_err()
    });
    let part = pick(job, "sheet", &parts, wanted)?;

    let mut merged = Merged::of(&mut workbook, &part);
    let (mut gatherer, mut next) = (Gatherer::new(job, bytes.len() as u64), (0, 0));
    each_cell(job, &mut workbook, &part, |(row, column), value| {
        if (row, column) < next {
            return Err(job.unreadable(WHAT, "its cells are out of order"));
        }
        if row > next.0 {
            merged.fill(&mut gatherer.rows, next, None);
            gatherer.end_row(u64::from(next.0) + 1)?;
            next.1 = 0;
        }
        job.check_columns(column as usize + 1)?;
        merged.fill(&mut gatherer.rows, (row, next.1), Some(column));
        merged.note((row, column), value);
        push(&mut gatherer.rows, value);
        next = (row, column + 1);
        Ok(true)
    })?;
    merged.fill(&mut gatherer.rows, next, None);
    gatherer.end_row(u64::from(next.0) + 1)?;
    let pieces = gatherer.finish()?;
    if let Some(row) = merged.first_row {
        job.note(format!(
            "cells are merged over several rows, first on line {}. Each of those rows gets a merged text or date, and only the first a merged number.",
            row + 1
        ));
    }
    Ok(Grid { pieces, part: Some(part), parts, ..Grid::default() })
}

/// Cells that span several rows. A label belongs to each of them, but an amount must count only once.
#[derive(Default)]
struct Merged {
    /// By the first cell of each.
    last_rows: HashMap<(u32, u32), u32>,
    /// By column, with their last rows.
    labels: BTreeMap<u32, (u32, Data)>,
    first_row: Option<u32>,
}

impl Merged {
    fn of(workbook: &mut Workbook, sheet: &str) -> Self {
        let areas = match workbook {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).unwrap_or_default(),
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).unwrap_or_default(),
            _ => Vec::new(),
        };
        let tall = areas.into_iter().filter(|area| area.end.0 > area.start.0);
        Self { last_rows: tall.map(|area| (area.start, area.end.0)).collect(), ..Self::default() }
    }

    fn note(&mut self, (row, column): (u32, u32), value: &Data) {
        let Some(&last_row) = self.last_rows.get(&(row, column)) else { return };
        self.first_row.get_or_insert(row);
        if !matches!(value, Data::Int(_) | Data::Float(_)) {
            self.labels.insert(column, (last_row, value.clone()));
        }
    }

    /// The cells of a row that the file does not have, up to the column `end`, or else to the last label.
    fn fill(&mut self, rows: &mut Rows, (row, start): (u32, u32), end: Option<u32>) {
        self.labels.retain(|_, (last_row, _)| *last_row >= row);
        for column in start..end.or(self.labels.last_key_value().map(|(column, _)| column + 1)).unwrap_or_default() {
            push(rows, self.labels.get(&column).map_or(&Data::Empty, |(_, label)| label));
        }
    }
}

fn check_size(job: &Job, bytes: u64) -> Result<()> {
    let how = || format!("holds more than {} GiB. Save the sheet as CSV, and load that.", LARGEST_WORKBOOK >> 30);
    if bytes <= LARGEST_WORKBOOK { Ok(()) } else { Err(job.too_large(how())) }
}

/// An archive can lie about its sizes, so those that pass are then measured.
fn check_archive(job: &Job, bytes: &[u8]) -> Result<()> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let sizes =
        Vec::from_iter((0..archive.len()).map(|index| archive.by_index_raw(index).map_or(0, |entry| entry.size())));
    let total = sizes.iter().fold(0, |total: u64, size| total.saturating_add(*size));
    job.check_unpacking(bytes.len() as u64, total)?;
    check_size(job, total)?;
    for (index, size) in sizes.into_iter().enumerate() {
        let entry = archive.by_index(index).map_err(|error| job.unreadable(WHAT, error))?;
        if io::copy(&mut entry.take(size + 1), &mut io::sink()).map_err(|error| job.unreadable(WHAT, error))? > size {
            return Err(job.too_large("unpacks to more than it says."));
        }
    }
    Ok(())
}

/// Visits the cells that are not empty, row by row, for as long as `visit` says.
fn each_cell(
    job: &Job,
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut((u32, u32), &Data) -> Result<bool>,
) -> Result<()> {
    let Sheets::Xlsx(workbook) = workbook else {
        let range = workbook.worksheet_range(sheet).map_err(|error| job.unreadable(WHAT, error))?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            if !visit((top + row as u32, left + column as u32), value)? {
                break;
            }
        }
        return Ok(());
    };
    // A whole range would take room for all the empty cells up to the last one that is used.
    let mut cells = match workbook.worksheet_cells_reader(sheet) {
        Err(calamine::XlsxError::NotAWorksheet(_)) => return Ok(()),
        cells => cells.map_err(|error| job.unreadable(WHAT, error))?,
    };
    while let Some(cell) = cells.next_cell_with_formula().map_err(|error| job.unreadable(WHAT, error))? {
        let value = match (Data::from(cell.value), cell.formula) {
            (Data::Empty, None) => continue,
            (Data::Empty, Some(_)) => Data::String(UNCALCULATED.to_owned()),
            (value, _) => value,
        };
        if !visit(cell.pos, &value)? {
            break;
        }
    }
    Ok(())
}

/// Text is taken as typed, since numbers and dates are often stored as text in a sheet.
fn push(rows: &mut Rows, value: &Data) {
    match value {
        Data::Float(number) if number.fract() != 0.0 => rows.push(Form::Number, &as_displayed(*number).to_string()),
        Data::Int(_) | Data::Float(_) => rows.push(Form::Number, &value.to_string()),
        Data::Bool(_) => rows.push(Form::Boolean, &value.to_string()),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => rows.push(Form::Text, &duration(time)),
        Data::DateTime(time) => rows.push(Form::Date, &date(time)),
        Data::DateTimeIso(time) => rows.push(Form::Date, &time.trim_end_matches("T00:00:00").replace('T', " ")),
        Data::DurationIso(time) => {
            rows.push(Form::Text, &time.trim_start_matches("PT").trim_end_matches('S').replace(['H', 'M'], ":"));
        }
        Data::String(text) => rows.push(Form::Typed, &text.replace("\r\n", "\n")),
        Data::Error(_) | Data::Empty => rows.push(Form::Typed, &value.to_string()),
    }
}

fn date(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let text = format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}");
    text.trim_end_matches(".000").trim_end_matches(" 00:00:00").to_owned()
}

fn duration(time: &ExcelDateTime) -> String {
    let (sign, seconds) = (if time.as_f64() < 0.0 { "-" } else { "" }, (time.as_f64().abs() * 86_400.0).round() as u64);
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

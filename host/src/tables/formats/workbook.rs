//! A sheet of an xlsx, xls or ods workbook.

use std::fs::File;
use std::io::{self, Cursor, Read};

use bytes::Bytes;
use calamine::{Data, ExcelDateTime, Reader, Sheets};

use super::pick;
use crate::model::Result;
use crate::tables::grid::{Form, Gatherer, Grid, Job, Rows};
use crate::tables::typing::UNCALCULATED;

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

    let (mut gatherer, mut next) = (Gatherer::new(job, bytes.len() as u64), (0, 0));
    each_cell(job, &mut workbook, &part, |(row, column), value| {
        if (row, column) < next {
            return Err(job.unreadable(WHAT, "its cells are out of order"));
        }
        if row > next.0 {
            gatherer.end_row(u64::from(next.0) + 1)?;
            next.1 = 0;
        }
        job.check_columns(column as usize + 1)?;
        (next.1..column).for_each(|_| gatherer.rows.push(Form::Typed, ""));
        push(&mut gatherer.rows, value);
        next = (row, column + 1);
        Ok(true)
    })?;
    gatherer.end_row(u64::from(next.0) + 1)?;
    Ok(Grid { pieces: gatherer.finish()?, part: Some(part), parts, ..Grid::default() })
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

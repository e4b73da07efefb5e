//! The sheets of an xlsx, xls or ods workbook. The library gives their values, and `looks` what it passes over.

mod cells;
mod looks;
mod number_format;
mod ods;
mod sheet;
mod xls;
mod xlsx;

use std::io::{self, Cursor, Read};

use bytes::Bytes;
use calamine::{Reader, SheetVisible, Sheets};

use super::{Parts, pick};
use crate::model::{Error, Result};
use crate::tables::reading::frame::is_prose;
use crate::tables::reading::grid::{Grid, Row};
use crate::tables::reading::job::Job;
use crate::tables::reading::names::snake_case;
use crate::tables::reading::typing::is_value;

/// The library keeps a workbook's texts in memory, and all of an xls or ods file.
const LARGEST_WORKBOOK: u64 = 2 << 30;
const WHAT: &str = "a workbook";
const NAMES_OF_NOTES: &str =
    "notes note readme read_me about cover cover_sheet contents info information instructions metadata";

type Workbook = Sheets<Cursor<Bytes>>;

/// The file comes with its size.
pub fn read(job: &mut Job, (file, size): (impl Read, u64), parts: Parts) -> Result<Vec<Grid>> {
    check_size(job, size)?;
    let bytes = job.spill.keep_all(file, |error| job.unreadable(WHAT, error))?;
    check_archive(job, &bytes)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes.clone())).map_err(|_| {
        job.unreadable(WHAT, "it is damaged, has a password, or is another kind of file under this name")
    })?;
    let mut names = workbook.sheet_names();
    names.retain(|name| sheet::has_cells(job, &mut workbook, name));
    let (is_one_of_several, is_named) = (names.len() > 1, matches!(parts, Parts::Named(_)));
    let mut wanted = pick(job, "sheet", &names, if is_named { parts } else { Parts::All })?;
    let is_hidden = |name: &mut String| {
        workbook.sheets_metadata().iter().any(|it| it.name == *name && it.visible != SheetVisible::Visible)
    };
    let hidden = Vec::from_iter(wanted.extract_if(.., |name| !is_named && is_one_of_several && is_hidden(name)));

    let looks = match &workbook {
        Sheets::Xlsx(_) => xlsx::looks(&bytes, &wanted),
        Sheets::Ods(_) => ods::looks(&bytes, &wanted),
        Sheets::Xls(_) => xls::looks(&bytes, &workbook.sheet_names()),
        _ => Ok(Default::default()),
    };
    let mut looks = looks.map_err(|error| job.unreadable(WHAT, error))?;
    let (mut grids, mut notes) = (Vec::new(), Vec::new());
    for name in wanted {
        let grid = sheet::read(job, &mut workbook, &name, looks.remove(&name).unwrap_or_default(), size)?;
        match !is_named && is_one_of_several && has_only_notes(&name, &grid)? {
            true => notes.push(name),
            false => grids.push(Grid { part: Some(name), is_one_of_several, ..grid }),
        }
    }
    if grids.is_empty() {
        let listed = names.join(", ");
        return Err(Error::invalid(format!(
            "{} has only notes and hidden sheets. Pick one with `table`: {listed:.1500}.",
            job.label
        )));
    }
    for (sheets, what) in [(hidden, "hidden sheets"), (notes, "sheets of notes")] {
        if !sheets.is_empty() {
            job.note(format!("{what} are not loaded: {:.400}. `table` picks one all the same.", sheets.join(", ")));
        }
    }
    Ok(grids)
}

/// A list of one column is a table too, so it takes sentences, or a name that says so.
fn has_only_notes(name: &str, grid: &Grid) -> Result<bool> {
    let [piece] = &grid.pieces[..] else { return Ok(false) };
    let rows = piece()?;
    let count = |test: &dyn Fn(&Row) -> bool| rows.iter().filter(test).count();
    let (all, widest) = (count(&|_| true), rows.iter().map(|row| row.filled().count()).max().unwrap_or_default());
    let with_values = count(&|row| row.filled().any(|(_, cell)| is_value(cell)));
    let in_prose = count(&|row| row.filled().any(|(_, cell)| is_prose(cell.text)));
    let is_called_notes = NAMES_OF_NOTES.split(' ').any(|usual| usual == snake_case(name));
    Ok(widest == 1 && (all == 1 || in_prose * 2 >= all)
        || is_called_notes && widest <= 2 && (with_values * 2 < all || all < 4))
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

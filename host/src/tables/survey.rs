//! One pass over a table, to learn what its columns hold.

use rayon::prelude::*;

use super::frame::{Frame, is_subtotal};
use super::grid::{Grid, Job, Rows};
use super::names::{column_names, snake_case};
use super::typing::{Choice, Evidence};
use crate::model::{Error, Result};

/// So many pieces are worked on at once, and their results are then taken in order.
const PIECES_AT_ONCE: usize = 128;

pub struct Survey {
    pub grid: Grid,
    pub frame: Frame,
    /// In the file's order, without its empty margins.
    pub columns: Vec<Surveyed>,
    pub rows: u64,
    /// The columns have names of their own.
    pub has_headings: bool,
}

pub struct Surveyed {
    /// Which cell of a row it is.
    pub position: usize,
    /// As the file has it, and in snake case.
    pub written: String,
    pub heading: String,
    pub evidence: Evidence,
}

#[derive(Default)]
struct Findings {
    columns: Vec<Evidence>,
    rows: u64,
    /// The first line of each sort.
    subtotal: Option<u32>,
    repeated_header: Option<u32>,
}

impl Survey {
    pub fn of(job: &mut Job, grid: Grid, frame: Frame) -> Result<Self> {
        let mut all = Findings::default();
        let look = |number, rows: Rows| findings(job, &grid, &frame, &rows, number == 0);
        each_piece(job, &grid, 0.5..0.7, look, |found| {
            all.columns.resize_with(all.columns.len().max(found.columns.len()), Evidence::default);
            all.columns.iter_mut().zip(found.columns).for_each(|(column, later)| column.merge(later));
            all.rows += found.rows;
            (all.subtotal, all.repeated_header) =
                (all.subtotal.or(found.subtotal), all.repeated_header.or(found.repeated_header));
        })?;
        if let Some(line) = all.subtotal {
            job.note(format!("line {line} looks like a total, and is loaded as a row. If sums should not count it, `forget` it or leave it out with `lines`."));
        }
        if let Some(line) = all.repeated_header {
            job.note(format!(
                "line {line} repeats the header, and is loaded as a row. Remove it, or load each table by its `lines`."
            ));
        }

        let headings = grid.names.as_ref().or(frame.header.as_ref().map(|(_, cells)| cells));
        let has_headings = headings.is_some();
        let mut written = headings.cloned().unwrap_or_default();
        let width = written.len().max(all.columns.len());
        written.resize(width, String::new());
        all.columns.resize_with(width, Evidence::default);
        // A spreadsheet saves its empty margin too.
        let kept = written.into_iter().zip(all.columns).enumerate();
        let kept = Vec::from_iter(
            kept.filter(|(_, (name, cells))| grid.names.is_some() || !name.is_empty() || !cells.is_empty()),
        );
        job.check_columns(kept.len())?;
        let names = column_names(&Vec::from_iter(kept.iter().map(|(_, (name, _))| name.clone())));
        for ((_, (written, _)), name) in kept.iter().zip(&names) {
            if ![name.as_str(), ""].contains(&&*snake_case(written)) {
                job.note(format!(
                    "the column `{written:.80}` is named {name:.80}, since another heading gives the same name."
                ));
            }
        }
        let surveyed = |((position, (written, evidence)), heading): ((_, (String, _)), String)| Surveyed {
            position,
            written: if written.is_empty() { heading.clone() } else { written },
            heading,
            evidence,
        };
        let columns = kept.into_iter().zip(names).map(surveyed).collect();
        Ok(Self { grid, frame, columns, rows: all.rows, has_headings })
    }

    pub fn choice<'a>(&'a self, column: &'a Surveyed, name: &'a str) -> Choice<'a> {
        let is_typed = self.grid.names.is_some();
        Choice { name, evidence: &column.evidence, separator: self.grid.separator, is_typed }
    }
}

/// Does `work` on all cores. Its results, and so its first error, are taken in the file's order.
pub fn each_piece<T: Send>(
    job: &Job,
    grid: &Grid,
    progress: std::ops::Range<f64>,
    work: impl Fn(usize, Rows) -> Result<T> + Sync,
    mut take: impl FnMut(T),
) -> Result<()> {
    for (step, pieces) in grid.pieces.chunks(PIECES_AT_ONCE).enumerate() {
        let first = step * PIECES_AT_ONCE;
        job.go_on()?;
        job.report(progress.start + (progress.end - progress.start) * first as f64 / grid.pieces.len() as f64);
        let results: Vec<_> =
            pieces.par_iter().enumerate().map(|(index, piece)| work(first + index, piece()?)).collect();
        results.into_iter().try_for_each(|result| result.map(&mut take))?;
    }
    Ok(())
}

fn findings(job: &Job, grid: &Grid, frame: &Frame, rows: &Rows, is_first: bool) -> Result<Findings> {
    let mut found = Findings::default();
    for row in rows.iter().filter(|row| frame.body.contains(&row.line)) {
        if let Some((line, header)) = &frame.header {
            if let Some(separator) =
                grid.separator.filter(|_| (header.len()..row.width).any(|it| !row.cell(it).is_blank()))
            {
                return Err(too_wide(job, row.line, row.width, (*line, header.len()), separator));
            }
            if header.iter().enumerate().all(|(index, name)| row.cell(index).text == name) && header.len() > 1 {
                found.repeated_header.get_or_insert(row.line);
            }
        }
        if grid.names.is_none() && found.subtotal.is_none() && is_subtotal(row) {
            found.subtotal = Some(row.line);
        }
        for (index, cell) in row.filled() {
            if index >= found.columns.len() {
                job.check_columns(index)?;
                found.columns.resize_with(index + 1, || Evidence::new(is_first));
            }
            found.columns[index].observe(cell, row.line);
        }
        found.rows += 1;
    }
    Ok(found)
}

fn too_wide(job: &Job, line: u32, cells: usize, (header_line, width): (u32, usize), separator: u8) -> Error {
    let separator = char::from(separator).escape_default();
    job.mistake(
        line,
        format!("this row has {cells} cells, but the header on line {header_line} has {width}. Put quotes around a value that holds `{separator}`."),
    )
}

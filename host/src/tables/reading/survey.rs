//! One pass over a table, to learn what its columns hold.

use rayon::prelude::*;

use super::frame::{Frame, Strays, sentence_about};
use super::grid::{Grid, Row, Rows};
use super::job::Job;
use super::names::{column_names, snake_case};
use super::typing::{Choice, Evidence};
use crate::model::{Error, Result, Settings, Spelling};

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
    /// The decimal mark and the order of dates that its columns show, where they agree.
    spellings: Vec<Spelling>,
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
    strays: Strays,
    hidden: Vec<u32>,
}

impl Survey {
    /// `known` are the names that the caller or an earlier file has given to columns.
    pub fn of(job: &mut Job, grid: Grid, settings: &mut Settings, known: &[&str]) -> Result<Self> {
        let mut frame = Frame::of(job, &grid, settings, known)?;
        let mut all = Findings::of(job, &grid, &frame)?;
        if frame.leave_out(job, std::mem::take(&mut all.strays), settings)? {
            all = Findings::of(job, &grid, &frame)?;
        }
        if let Some(line) = grid.marks.tall.iter().find(|line| frame.body.contains(**line)) {
            job.note(format!(
                "cells are merged over several rows, first on line {line}. Each of those rows gets a merged text or date, and only the first a merged number."
            ));
        }
        if !all.hidden.is_empty() {
            let what =
                sentence_about(&all.hidden, ["is hidden in the sheet, and is", "are hidden in the sheet, and are"]);
            job.note(format!("{what} loaded, as the sheet's own SUM counts hidden rows. `lines` leaves rows out."));
        }

        let headings = grid.names.as_ref().or(frame.header.as_ref().map(|header| &header.headings));
        let has_headings = headings.is_some();
        let mut written = headings.cloned().unwrap_or_default();
        let width = written.len().max(all.columns.len());
        written.resize(width, String::new());
        all.columns.resize_with(width, Evidence::default);
        if let Some(header) = &frame.header {
            let units = all.columns.iter_mut().zip(&header.units);
            units.for_each(|(column, unit)| column.assume_unit(*unit, header.first_line));
        }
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
        let mut survey = Self { grid, frame, columns, rows: all.rows, has_headings, spellings: Vec::new() };
        let shown =
            Vec::from_iter(survey.columns.iter().filter_map(|it| survey.choice(it, &it.heading).shown_spelling()));
        for pair in [Spelling::OF_NUMBERS, [Spelling::Dmy, Spelling::Mdy]] {
            if let [only] = Vec::from_iter(pair.into_iter().filter(|spelling| shown.contains(spelling)))[..] {
                survey.spellings.push(only);
            }
        }
        Ok(survey)
    }

    pub fn choice<'a>(&'a self, column: &'a Surveyed, name: &'a str) -> Choice<'a> {
        let (is_typed, separator) = (self.grid.names.is_some(), self.grid.separator);
        Choice { name, evidence: &column.evidence, separator, is_typed, elsewhere: &self.spellings }
    }

    /// Those rows of a piece that become facts.
    pub fn data<'a>(&self, rows: &'a Rows) -> impl Iterator<Item = Row<'a>> {
        rows.iter().filter(|row| self.frame.body.contains(row.line))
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

impl Findings {
    fn of(job: &Job, grid: &Grid, frame: &Frame) -> Result<Self> {
        let mut all = Self::default();
        let look = |number, rows: Rows| Self::in_piece(job, grid, frame, &rows, number == 0);
        each_piece(job, grid, 0.5..0.7, look, |found| {
            all.columns.resize_with(all.columns.len().max(found.columns.len()), Evidence::default);
            all.columns.iter_mut().zip(found.columns).for_each(|(column, later)| column.merge(later));
            all.rows += found.rows;
            all.strays.merge(found.strays);
            all.hidden.extend(found.hidden);
        })?;
        Ok(all)
    }

    fn in_piece(job: &Job, grid: &Grid, frame: &Frame, rows: &Rows, is_first: bool) -> Result<Self> {
        let mut found = Self { strays: Strays::in_piece(grid, frame, rows), ..Self::default() };
        for row in rows.iter().filter(|row| frame.body.contains(row.line)) {
            if let Some((header, separator)) = frame.header.as_ref().zip(grid.separator)
                && (header.headings.len()..row.width).any(|column| !row.cell(column).is_blank())
            {
                return Err(too_wide(job, row.line, row.width, (header.first_line, header.headings.len()), separator));
            }
            for (index, cell) in row.filled() {
                if index >= found.columns.len() {
                    job.check_columns(index)?;
                    found.columns.resize_with(index + 1, || Evidence::new(is_first));
                }
                found.columns[index].observe(cell, row.line);
            }
            found.hidden.extend(grid.marks.hidden.get(&row.line));
            found.rows += 1;
        }
        Ok(found)
    }
}

fn too_wide(job: &Job, line: u32, cells: usize, (header_line, width): (u32, usize), separator: u8) -> Error {
    let separator = char::from(separator).escape_default();
    job.mistake(
        line,
        format!("this row has {cells} cells, but the header on line {header_line} has {width}. Put quotes around a value that holds `{separator}`, or if that is not what parts the cells, pass `separator`."),
    )
}

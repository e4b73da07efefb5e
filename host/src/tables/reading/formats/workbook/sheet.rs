//! One sheet as a grid.

use std::collections::{BTreeMap, HashMap};

use calamine::{Data, Reader, Sheets};

use super::cells::text_of;
use super::looks::Looks;
use super::number_format::Look;
use super::xlsx::place_of;
use super::{WHAT, Workbook};
use crate::model::Result;
use crate::tables::reading::grid::{Form, Gatherer, Grid, Marks, Rows};
use crate::tables::reading::job::Job;
use crate::tables::reading::typing::UNCALCULATED;

/// One that cannot be read counts, so that reading it gives the error.
pub fn has_cells(job: &Job, workbook: &mut Workbook, name: &str) -> bool {
    let mut has_cell = false;
    let looked = each_cell(job, workbook, name, |_, _, _| {
        has_cell = true;
        Ok(false)
    });
    has_cell || looked.is_err()
}

/// The workbook's file has `size` bytes.
pub fn read(job: &Job, workbook: &mut Workbook, name: &str, looks: Looks, size: u64) -> Result<Grid> {
    let wide = looks.merged.iter().filter(|area| area.end.1 > area.start.1);
    let mut marks = Marks {
        hidden: looks.hidden_rows.iter().map(|row| row.saturating_add(1)).collect(),
        spans: wide.map(|area| (area.start.0.saturating_add(1), area.start.1 as usize..=area.end.1 as usize)).collect(),
        ..Marks::default()
    };
    let (mut merged, mixed, plain) = (Merged::of(&looks), looks.columns_of_mixed_units(), Look::default());
    let (mut gatherer, mut next) = (Gatherer::new(job, size), (0, 0));
    each_cell(job, workbook, name, |(row, column), value, formula| {
        if (row, column) < next {
            return Err(job.unreadable(WHAT, "its cells are out of order"));
        }
        if row > next.0 {
            merged.fill(&mut gatherer.rows, next, None);
            gatherer.end_row(u64::from(next.0) + 1)?;
            next.1 = 0;
        }
        job.check_columns(column as usize + 1)?;
        if let Some(plain) = formula.map(|it| it.to_ascii_uppercase().replace(['$', '[', ']', '.', ' '], "")) {
            let plain = plain.trim_start_matches("OF:").trim_start_matches(['=', '+']);
            match function_of_own_column(plain, column) {
                Some("SUM" | "SUBTOTAL") => _ = marks.sums.insert(row + 1),
                Some("AVERAGE" | "MEDIAN" | "MIN" | "MAX" | "COUNT") => _ = marks.derived.insert(row + 1),
                _ => marks.derived.extend(combines_rows(plain, column).then_some(row + 1)),
            }
        }
        let (form, text) = match formula.is_some() && (*value == Data::Empty || looks.uncalculated.contains(&column)) {
            true => (Form::Typed, UNCALCULATED.to_owned()),
            false => text_of(value, looks.of((row, column)).unwrap_or(&plain), mixed.contains(&column)),
        };
        merged.fill(&mut gatherer.rows, (row, next.1), Some(column));
        merged.note((row, column), form, &text);
        gatherer.rows.push(form, &text);
        next = (row, column + 1);
        Ok(true)
    })?;
    merged.fill(&mut gatherer.rows, next, None);
    gatherer.end_row(u64::from(next.0) + 1)?;
    marks.tall = merged.rows;
    Ok(Grid { pieces: gatherer.finish()?, marks, ..Grid::default() })
}

/// As `SUM` is in `SUM(C2:C9)`, in column C.
fn function_of_own_column(formula: &str, column: u32) -> Option<&str> {
    let (function, arguments) = formula.split_once('(')?;
    let range = arguments.strip_suffix(')').and_then(|all| all.rsplit([',', ';']).next()?.split_once(':'));
    // A table's own row of totals names its column.
    range
        .map_or(function == "SUBTOTAL", |(first, last)| is_in(first, column) && is_in(last, column))
        .then_some(function)
}

/// As `C2-C3` does in column C.
fn combines_rows(formula: &str, column: u32) -> bool {
    formula.contains(['+', '-']) && formula.split(['+', '-']).all(|cell| is_in(cell, column))
}

fn is_in(cell: &str, column: u32) -> bool {
    place_of(cell).is_some_and(|(_, own)| own == column)
}

/// Cells that span several rows. A label belongs to each of them, but an amount must count only once.
#[derive(Default)]
struct Merged {
    /// By the first cell of each.
    last_rows: HashMap<(u32, u32), u32>,
    /// By column, with their last rows.
    labels: BTreeMap<u32, (u32, Form, String)>,
    /// The line of each that has something in it.
    rows: Vec<u32>,
}

impl Merged {
    fn of(looks: &Looks) -> Self {
        let tall = looks.merged.iter().filter(|area| area.end.0 > area.start.0);
        Self { last_rows: tall.map(|area| (area.start, area.end.0)).collect(), ..Self::default() }
    }

    fn note(&mut self, (row, column): (u32, u32), form: Form, text: &str) {
        let Some(&last_row) = self.last_rows.get(&(row, column)) else { return };
        self.rows.push(row + 1);
        if form != Form::Number {
            self.labels.insert(column, (last_row, form, text.to_owned()));
        }
    }

    /// The cells of a row that the file does not have, up to the column `end`, or else to the last label.
    fn fill(&mut self, rows: &mut Rows, (row, start): (u32, u32), end: Option<u32>) {
        self.labels.retain(|_, (last_row, ..)| *last_row >= row);
        for column in start..end.or(self.labels.last_key_value().map(|(column, _)| column + 1)).unwrap_or_default() {
            let (form, text) = self.labels.get(&column).map_or((Form::Typed, ""), |(_, form, text)| (*form, text));
            rows.push(form, text);
        }
    }
}

/// Visits the cells that are not empty with their formulas, row by row, for as long as `visit` says.
fn each_cell(
    job: &Job,
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut((u32, u32), &Data, Option<&str>) -> Result<bool>,
) -> Result<()> {
    let Sheets::Xlsx(workbook) = workbook else {
        let values = workbook.worksheet_range(sheet).map_err(|error| job.unreadable(WHAT, error))?;
        let formulas = workbook.worksheet_formula(sheet).unwrap_or_default();
        let mut cells = BTreeMap::<_, (_, _)>::new();
        let place = |start: Option<(u32, u32)>, row: usize, column: usize| {
            start.map(|(top, left)| (top + row as u32, left + column as u32))
        };
        for (row, column, value) in values.used_cells() {
            cells.entry(place(values.start(), row, column)).or_default().0 = Some(value);
        }
        for (row, column, formula) in formulas.used_cells() {
            cells.entry(place(formulas.start(), row, column)).or_default().1 = Some(formula.as_str());
        }
        for (place, (value, formula)) in cells {
            if !visit(place.unwrap_or_default(), value.unwrap_or(&Data::Empty), formula)? {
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
        let value = Data::from(cell.value);
        if (value != Data::Empty || cell.formula.is_some()) && !visit(cell.pos, &value, cell.formula.as_deref())? {
            break;
        }
    }
    Ok(())
}

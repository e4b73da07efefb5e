//! Which rows of a grid are the table: not its titles, its header, a row of units, a total or notes.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::grid::{Grid, Job, Piece, Row, Rows};
use super::names::snake_case;
use super::typing::{Numeral, UNCALCULATED, is_missing, is_value};
use crate::model::{Error, Result, Spelling};

const SAMPLED_ROWS: usize = 200;
const MOST_NOTES: usize = 20;
const TOTALS: [&str; 17] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sub-total",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "gesamtergebnis",
    "insgesamt",
    "totaal",
    "totale",
    "suma",
    "Итого",
    "合计",
    "合計",
];
const UNITS: &str = "% g mg kg t lb lbs oz mm cm m km in ft mi s ms sec min h hr hrs hours days years yrs l ml °c °f degc \
    k pa hpa kpa bar v w kw kwh mwh hz ppm ppb usd eur gbp chf jpy $ € £ pcs units count percent utc degrees meters metres";

pub struct Frame {
    /// Its line, and its cells.
    pub header: Option<(u32, Vec<String>)>,
    /// The lines of the data.
    pub body: RangeInclusive<u32>,
}

/// What the caller has said, and what earlier files of the predicate had.
pub struct Expected<'a> {
    pub header: Option<bool>,
    /// Nothing on these lines is left out.
    pub lines: Option<RangeInclusive<u32>>,
    pub names: Vec<&'a str>,
}

/// `4-120`, or `4-` for all from there.
pub fn parse_lines(text: &str) -> Result<RangeInclusive<u32>> {
    let (first, last) = text.split_once(['-', ':']).unwrap_or((text, ""));
    let number = |text: &str, default| if text.trim().is_empty() { Some(default) } else { text.trim().parse().ok() };
    let lines = number(first, 1).zip(number(last, u32::MAX)).map(|(first, last)| first..=last);
    lines.filter(|lines| !lines.is_empty()).ok_or_else(|| {
        Error::invalid("`lines` is the first and last line of the table, with its header, such as 4-120. For all the rest, write 4-.")
    })
}

impl Frame {
    pub fn of(job: &mut Job, grid: &Grid, expected: &Expected) -> Result<Self> {
        let (mut first, mut last) = expected.lines.clone().unwrap_or(0..=u32::MAX).into_inner();
        if grid.names.is_some() {
            return Ok(Self { header: None, body: first..=last });
        }
        let pieces = sampled(grid.pieces.iter(), &(first..=last), SAMPLED_ROWS)?;
        let within = |row: &Row| (first..=last).contains(&row.line);
        let sample = Vec::from_iter(pieces.iter().flat_map(Rows::iter).filter(within).take(SAMPLED_ROWS));
        let is_guessing = expected.lines.is_none();
        let titles = if is_guessing { title_count(&sample, grid.separator.is_none()) } else { 0 };
        let [top, rest @ ..] = &sample[titles..] else { return Ok(Self { header: None, body: first..=last }) };
        if titles > 0 {
            job.note(format!(
                "the table starts on line {}, and the text above it is not loaded. `lines` sets where it starts.",
                top.line
            ));
        }

        let typed = typed_columns(rest);
        let has_header = expected.header.unwrap_or_else(|| guess_header(job, *top, &typed, &expected.names));
        first = top.line + u32::from(has_header);
        if let [second, data @ ..] = rest
            && is_guessing
            && has_header
            && is_units(*second, &typed_columns(data))
        {
            job.note(format!(
                "line {} has units, and is not loaded. To load it, pass `lines` as \"{}-\".",
                second.line, top.line
            ));
            first = second.line + 1;
        }
        if is_guessing {
            last = last_data_line(job, grid, (*top, first), &typed)?;
        }
        let header =
            has_header.then(|| (top.line, (0..top.width).map(|index| top.cell(index).text.to_owned()).collect()));
        Ok(Self { header, body: first..=last })
    }
}

/// As many pieces as it takes to have `count` rows on those lines.
fn sampled<'a>(
    pieces: impl Iterator<Item = &'a Piece>,
    lines: &RangeInclusive<u32>,
    count: usize,
) -> Result<Vec<Rows>> {
    let (mut sampled, mut found) = (Vec::new(), 0);
    for piece in pieces {
        let rows = piece()?;
        let within = rows.iter().filter(|row| lines.contains(&row.line)).count();
        sampled.extend((within > 0).then_some(rows));
        found += within;
        if found >= count {
            break;
        }
    }
    Ok(sampled)
}

/// The rows above the header: they fill one cell or under half of the table's, and no row of data looks like them.
/// In a sheet, a row ends at its last cell, so the rows are ragged.
fn title_count(sample: &[Row], is_ragged: bool) -> usize {
    let filled = |row: &Row| row.filled().count();
    let margin = |row: &Row| row.filled().next().map(|(index, _)| index);
    let fullest = sample.iter().map(filled).max().unwrap_or_default();
    let leftmost = sample.iter().map(margin).min().flatten();
    let is_title = |row: &&Row| filled(row) * 2 <= fullest && (margin(row) == leftmost || filled(row) * 3 <= fullest);
    let titles = sample.iter().take_while(is_title).count();
    let [header, rows @ ..] = &sample[titles..] else { return 0 };
    // Otherwise the short row is the header or a row of data, and taking it for a title would lose one.
    let has_width = |row: &&Row| row.width == header.width || is_ragged && row.width < header.width && row.width > 1;
    let is_table = rows.iter().filter(has_width).count() * 2 > rows.len();
    let is_close = titles > 0 && sample[titles - 1].line + 1 == header.line;
    let could_be_data = is_close && sample[0].width == header.width && header.filled().any(|(_, cell)| is_value(cell));
    if is_table && !could_be_data { titles } else { 0 }
}

/// The columns in which nearly all that is not missing is a number, a date or a truth value.
fn typed_columns(rows: &[Row]) -> Vec<usize> {
    let is_typed = |column: &usize| {
        let cells = rows.iter().map(|row| row.cell(*column)).filter(|cell| !cell.is_blank() && !is_missing(cell.text));
        let (values, others): (Vec<_>, Vec<_>) = cells.partition(|cell| is_value(*cell));
        values.len() > others.len()
    };
    (0..rows.iter().map(|row| row.width).max().unwrap_or_default()).filter(is_typed).collect()
}

fn guess_header(job: &mut Job, top: Row, typed: &[usize], names: &[&str]) -> bool {
    let cells = Vec::from_iter(
        typed.iter().map(|column| top.cell(*column)).filter(|cell| !cell.is_blank() && !is_missing(cell.text)),
    );
    let is_named =
        top.filled().filter(|(_, cell)| names.contains(&&*snake_case(cell.text))).count() * 2 > top.filled().count();
    if is_named || cells.iter().any(|cell| !is_value(*cell)) {
        return true;
    }
    let line = top.line;
    let has_header = cells.is_empty() && !(typed.is_empty() && top.filled().all(|(_, cell)| is_value(cell)));
    job.note(match has_header {
        true => format!("line {line} is taken as the header, though it looks like the other rows. If it is a row, pass `header` as false."),
        false => format!("line {line} has numbers or dates, so it is loaded as a row. If it is the header, pass `header` as true."),
    });
    has_header
}

fn is_units(row: Row, typed: &[usize]) -> bool {
    let is_unit = |text: &str| {
        let is_bracketed = text.starts_with(['(', '[']) && text.ends_with([')', ']']);
        let start =
            text.to_lowercase().split(['/', '_', ' ', '^', '²', '³', '2', '3']).next().unwrap_or_default().to_owned();
        is_bracketed || UNITS.split_whitespace().any(|unit| unit == start)
    };
    let said = row.filled().filter(|(_, cell)| !is_missing(cell.text));
    let (over_values, over_text): (Vec<_>, Vec<_>) = said.partition(|(column, _)| typed.contains(column));
    let are_units = over_values.iter().filter(|(_, cell)| is_unit(cell.text)).count() * 2 >= over_values.len();
    let has_nothing_else = over_text.is_empty() && (over_values.len() > 1 || row.width > typed.len());
    // A dash says that a column has no unit.
    let has_only_dashes = row.filled().all(|(column, cell)| cell.text == "-" && column > 0 && typed.contains(&column));
    has_only_dashes
        || !over_values.is_empty()
            && over_values.iter().all(|(_, cell)| !is_value(*cell))
            && (are_units || has_nothing_else)
}

pub fn is_total_label(text: &str) -> bool {
    let text = text.trim_end_matches([':', '*']);
    let has_word = |word: Option<&str>, total: &str| word.is_some_and(|word| word.eq_ignore_ascii_case(total));
    matches!(text.bytes().next(), Some(b'A'..))
        && (TOTALS.iter().any(|total| total.eq_ignore_ascii_case(text))
            || has_word(text.get(..6), "total ")
            || has_word(text.get(text.len().saturating_sub(6)..), " total"))
}

/// Leaves out a total and the notes at the end. The table starts with `top`, and its data on the line `first`.
fn last_data_line(job: &mut Job, grid: &Grid, (top, first): (Row, u32), typed: &[usize]) -> Result<u32> {
    let pieces = sampled(grid.pieces.iter().rev(), &(first..=u32::MAX), MOST_NOTES + 2)?;
    let tail = Vec::from_iter(
        pieces.iter().flat_map(|rows| rows.iter().rev()).filter(|row| row.line >= first).take(MOST_NOTES + 2),
    );
    let is_note = |row: &&Row| {
        let is_sentence = |text: &str| text.contains([' ', ':']) && !is_total_label(text);
        top.filled().count() > 1
            && row.filled().count() == 1
            && row.filled().all(|(_, cell)| is_sentence(cell.text) && !is_value(cell))
    };
    let candidates = tail.iter().take(MOST_NOTES).take_while(is_note).count().min(tail.len().saturating_sub(1));
    // A row that has only a name is data, unless it stands apart.
    let stands_apart = |count: &usize| {
        let (note, before) = (tail[count - 1], tail[*count]);
        let is_short = grid.separator.is_some() && note.width < before.width && top.width > 2;
        let is_misplaced = note.filled().all(|(column, _)| typed.contains(&column));
        note.line > before.line + 1
            || is_short
            || is_misplaced
            || before.filled().take(1).any(|(_, cell)| is_total_label(cell.text))
    };
    let notes = (1..=candidates).rev().find(stands_apart).unwrap_or(0);
    let (mut last, keep) = (u32::MAX, format!("pass `lines` as \"{}-\"", top.line));
    if let Some(note) = tail[..notes].last() {
        job.note(format!(
            "the text from line {} on is taken as notes, and is not loaded. To load it, {keep}.",
            note.line
        ));
        last = note.line - 1;
    }
    if let [row, before, ..] = tail[notes..]
        && is_total(grid, [row, before], first)?
    {
        job.note(format!("line {} is a total, and is not loaded. To load it as a row, {keep}.", row.line));
        last = row.line - 1;
    } else if let [row, before @ ..] = &tail[notes..]
        && is_exact_sum(grid, *row, before, first)?
    {
        job.note(format!(
            "line {0} has the sums of the rows above it, and is loaded as a row. If it is a total, pass `lines` as \"{1}-{2}\".",
            row.line, top.line, row.line - 1
        ));
    }
    Ok(last)
}

/// Under a label such as `All`. The rows just `before` it spare most tables a pass over all of theirs.
fn is_exact_sum(grid: &Grid, row: Row, before: &[Row], first: u32) -> Result<bool> {
    let number = |row: &Row, column| Numeral::read(row.cell(column).text, Spelling::Point).map(|it| it.to_float());
    let totals = Vec::from_iter(row.filled().filter_map(|(column, _)| Some((column, number(&row, column)?))));
    let nearby = |column| before.iter().filter_map(|row| number(row, column)).sum::<f64>();
    let Some(&(column, total)) =
        totals.last().filter(|(column, total)| *total > 0.0 && nearby(*column) <= total * 1.001)
    else {
        return Ok(false);
    };
    let (sum, terms) = sum_of(grid, column, Spelling::Point, first..=row.line - 1)?;
    Ok(terms > 2 && (sum - total).abs() <= total * 1e-9)
}

/// A label is not enough, since a firm can be called Total.
fn is_total(grid: &Grid, [row, before]: [Row; 2], first: u32) -> Result<bool> {
    let label = row.filled().find(|(_, cell)| !is_value(*cell) && !is_missing(cell.text));
    let lacks_cells =
        before.filled().any(|(column, cell)| row.cell(column).is_blank() && (label.is_none() || !is_value(cell)));
    match label {
        Some((_, cell)) if !is_total_label(cell.text) => return Ok(false),
        Some((column, _)) if is_value(before.cell(column)) || lacks_cells => return Ok(true),
        None if !lacks_cells => return Ok(false),
        _ => {}
    }
    let (mut summed, mut numbers) = (0, 0);
    for (column, cell) in row.filled().filter(|(column, _)| Some(*column) != label.map(|(column, _)| column)) {
        if cell.text == UNCALCULATED && label.is_some() {
            return Ok(true);
        }
        numbers += 1;
        for mark in Spelling::OF_NUMBERS {
            let Some(total) = Numeral::read(cell.text, mark).map(|it| it.to_float()) else { continue };
            let (sum, terms) = sum_of(grid, column, mark, first..=row.line - 1)?;
            let is_sum = match label {
                // The parts are often rounded.
                Some(_) => (sum - total).abs() <= total.abs() * 0.01,
                None => terms > 2 && total != 0.0 && (sum - total).abs() <= total.abs() * 1e-9,
            };
            if is_sum {
                summed += 1;
                break;
            }
        }
    }
    Ok(summed > 0 && (label.is_some() || summed == numbers))
}

/// With the number of its terms that are not zero.
fn sum_of(grid: &Grid, column: usize, mark: Spelling, lines: RangeInclusive<u32>) -> Result<(f64, u64)> {
    let add = |a: (f64, u64), b: (f64, u64)| (a.0 + b.0, a.1 + b.1);
    let sums = grid.pieces.par_iter().map(|piece| {
        let rows = piece()?;
        let cells =
            rows.iter().filter(|row| lines.contains(&row.line) && !is_subtotal(*row)).map(|row| row.cell(column));
        let numbers = cells.filter_map(|cell| Numeral::read(cell.text, mark)).map(|it| it.to_float());
        Ok(numbers.map(|number| (number, u64::from(number != 0.0))).fold((0.0, 0), add))
    });
    sums.try_reduce(|| (0.0, 0), |a, b| Ok(add(a, b)))
}

pub fn is_subtotal(row: Row) -> bool {
    row.filled().next().is_some_and(|(_, cell)| is_total_label(cell.text))
}

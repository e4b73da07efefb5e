//! Which rows name the columns.

use std::collections::HashSet;

use super::shape::{Shape, says_something, year_in};
use crate::model::Result;
use crate::tables::reading::grid::{Cell, Grid, Row};
use crate::tables::reading::job::Job;
use crate::tables::reading::names::snake_case;
use crate::tables::reading::typing::is_value;

pub const MOST_HEADER_ROWS: usize = 4;
/// A row with one of these in a cell's name is a header in nearly any table.
const HEADING_WORDS: &str = "id name type kind code key value date day month year time description title label category \
    status state country region city item product account customer employee user role from to source target parent child \
    amount price cost count quantity email address text note column field group department";

/// Whether the first row of the table names its columns. `known` are names that the caller or an earlier file gave.
pub fn is_header(job: &mut Job, top: Row, body: &[Row], known: &[&str]) -> Result<bool> {
    let shape = Shape::of(body);
    let names = Vec::from_iter(top.filled().map(|(_, cell)| snake_case(cell.text)));
    let is_named = names.iter().filter(|name| known.contains(&name.as_str())).count() * 2 > names.len();
    let is_usual = |name: &String| name.split('_').any(|word| HEADING_WORDS.split(' ').any(|usual| usual == word));
    let has_usual_name = top.filled().zip(&names).any(|((_, cell), name)| is_usual(name) && !is_like_a_key(cell.text));
    let years =
        Vec::from_iter(shape.typed().filter(|it| !shape.0[*it].has_years).filter_map(|it| year_in(top.cell(it))));
    let (values, words) = shape.fit(top);
    if is_named || words > 0 || are_periods(&years) || has_usual_name && values == years.len() {
        return Ok(true);
    }

    let line = top.line;
    let is_row = values > 0 || top.filled().all(|(_, cell)| is_value(cell) || !says_something(cell));
    let is_in_doubt = match is_row {
        true => {
            let has_empty_corner = top.cell(0).is_blank() && shape.0.first().is_some_and(|usual| usual.is_filled);
            values > 0
                && (has_empty_corner
                    || values == years.len()
                    || counts_up(top) && !body.iter().any(|row| counts_up(*row)))
        }
        false => {
            let has_marker = shape.typed().any(|column| !top.cell(column).is_blank());
            has_marker || top.filled().any(|(column, cell)| is_like_the_data(cell, column, body))
        }
    };
    if is_in_doubt {
        let ways = [("it names the columns", "`header` as true"), ("it is a row", "`header` as false")];
        return Err(job.doubt(
            line,
            "this line could be the header or a row",
            &ways.map(|(case, way)| (case, way.to_owned())),
        ));
    }
    job.note(match is_row {
        true => format!(
            "line {line} has numbers or dates, so it is loaded as a row. If it is the header, pass `header` as true."
        ),
        false => format!(
            "line {line} is taken as the header, since no other row is like it. If it is a row, pass `header` as false."
        ),
    });
    Ok(!is_row)
}

/// As `user1` and `al@example.org` are.
fn is_like_a_key(text: &str) -> bool {
    text.contains(|character: char| character == '@' || character.is_ascii_digit())
}

/// It comes again among the rows, or is built as most of its column's keys are.
fn is_like_the_data(cell: Cell, column: usize, body: &[Row]) -> bool {
    let pattern = |text: &str| {
        let mut kinds = Vec::from_iter(text.chars().map(|it| {
            if it.is_alphabetic() {
                'a'
            } else if it.is_numeric() {
                '0'
            } else {
                it
            }
        }));
        kinds.dedup();
        kinds
    };
    let alike = || body.iter().filter(|row| pattern(row.cell(column).text) == pattern(cell.text)).count();
    body.iter().any(|row| row.filled().any(|(_, other)| other.text == cell.text))
        || is_like_a_key(cell.text) && alike() * 2 > body.len()
}

fn are_periods(years: &[i32]) -> bool {
    years.len() > 1
        && years.windows(2).filter(|pair| (1..=10).contains(&pair[0].abs_diff(pair[1]))).count() * 2 >= years.len()
}

/// As the sizes or the months over a matrix do.
fn counts_up(row: Row) -> bool {
    let numbers = Vec::from_iter(row.filled().filter_map(|(_, cell)| cell.text.parse::<i32>().ok().map(i64::from)));
    numbers.len() > 2
        && numbers[0] < numbers[1]
        && numbers.windows(2).all(|pair| pair[1] - pair[0] == numbers[1] - numbers[0])
}

/// Whether `upper` has names for groups of the columns that `lower` names, as Plan and Actual over years.
/// One that could be a title counts only if the names in `lower` do not do without it.
pub fn groups(grid: &Grid, [upper, lower]: [Row; 2], body: &[Row], could_be_title: bool) -> bool {
    let shape = Shape::of(body);
    let margin = body.iter().filter_map(|row| Some(row.filled().next()?.0)).min().unwrap_or_default();
    if grid.has_gap(upper, lower) || upper.filled().all(|(column, _)| column <= margin) {
        return false;
    }
    let labels = labels_of(grid, upper, lower.width);
    let is_merged = grid.marks.spans.iter().any(|(line, _)| *line == upper.line);
    let spans = |column: usize| {
        let is_shared = |other: usize| {
            labels.get(other).is_some_and(|label| !label.is_empty() && Some(label) == labels.get(column))
        };
        says_something(lower.cell(column)) && (column.checked_sub(1).is_some_and(is_shared) || is_shared(column + 1))
    };
    let grouped = Vec::from_iter((0..lower.width).filter(|column| spans(*column)).map(|column| lower.cell(column)));
    let distinct = HashSet::<&str>::from_iter(grouped.iter().map(|cell| cell.text)).len();
    let repeats = distinct > 1 && distinct * 2 <= grouped.len();
    // A cell that is merged downwards is repeated.
    let is_empty_below = |(column, cell): (usize, Cell)| {
        !spans(column)
            && shape.0.get(column).is_some_and(|usual| usual.is_filled)
            && ["", cell.text].contains(&lower.cell(column).text)
    };
    let lacks_names = upper.filled().any(is_empty_below);
    let has_words = shape.is_wordy(lower) || matches!(shape.fit(lower), (0, 2..));
    let has_periods = are_periods(&Vec::from_iter(grouped.iter().filter_map(|cell| year_in(*cell))));
    let has_names = has_words || has_periods || repeats && (lacks_names || is_merged) || is_merged && lacks_names;
    let is_needed = is_merged || distinct < grouped.len() || lacks_names || !could_be_title;
    grouped.len() > 1 && (has_names || could_be_title && is_merged) && is_needed
}

/// The label over each column. Without merged cells to say so, a label reaches to the next one.
fn labels_of<'a>(grid: &Grid, row: Row<'a>, width: usize) -> Vec<&'a str> {
    let spans =
        Vec::from_iter(grid.marks.spans.iter().filter(|(line, _)| *line == row.line).map(|(_, columns)| columns));
    let label = |column: usize| match spans.iter().find(|span| span.contains(&column)) {
        Some(span) => row.cell(*span.start()).text,
        None if spans.is_empty() => {
            (0..=column).rev().map(|left| row.cell(left).text).find(|text| !text.is_empty()).unwrap_or_default()
        }
        None => row.cell(column).text,
    };
    (0..width).map(label).collect()
}

/// The heading of each column, such as `Actual 2025`.
pub fn headings(grid: &Grid, rows: &[Row]) -> Vec<String> {
    let [uppers @ .., lowest] = rows else { return Vec::new() };
    let width = rows.iter().map(|row| row.width).max().unwrap_or_default();
    let labels = Vec::from_iter(uppers.iter().map(|row| labels_of(grid, *row, width)));
    let heading = |column: usize| {
        let own = lowest.cell(column).text;
        let above = uppers
            .iter()
            .zip(&labels)
            .map(|(row, labels)| if own.is_empty() { row.cell(column).text } else { labels[column] });
        let mut parts = Vec::from_iter(above.chain([own]).filter(|part| !part.is_empty()));
        parts.dedup();
        parts.join(" ")
    };
    (0..width).map(heading).collect()
}

//! The rows around a table that are no part of it: titles above, units under the header, and notes below.

use super::shape::{Shape, says_something};
use super::totals::Word;
use crate::tables::reading::grid::{Grid, Row};
use crate::tables::reading::typing::{is_code, is_value};

const UNITS: &str = "% g mg kg t lb lbs oz mm cm m km in ft mi s ms sec min h hr hrs hours days years yrs l ml °c °f degc \
    k pa hpa kpa bar v w kw kwh mwh hz ppm ppb usd eur gbp chf jpy $ € £ pcs units count percent utc degrees meters metres";

fn filled(row: &Row) -> usize {
    row.filled().count()
}

/// How many rows are above the header.
pub fn title_count(grid: &Grid, sample: &[Row], shape: &Shape) -> usize {
    let fullest = sample.iter().map(filled).max().unwrap_or_default();
    let is_header = |row: &Row| shape.is_wordy(*row) && filled(row) * 2 > fullest;
    // Pairs such as `Period, 2026` are narrower than the header under them.
    let pairs = sample.iter().take_while(|row| filled(row) <= 2 && fullest > 2).count();
    let is_under_pairs = sample.get(pairs).is_some_and(is_header) && pairs + 1 < sample.len();
    let short = short_rows(grid, sample, fullest).max(if is_under_pairs { pairs } else { 0 });

    // A title that has commas is as wide as a row, but it stands apart, or its width is not the table's.
    let before_data = short + sample[short..].iter().take_while(|row| !is_data(**row, shape, fullest)).count();
    let starts_anew = |index: &usize| {
        let [before, row, next] = [index - 1, *index, index + 1].map(|index| sample[index]);
        let is_other_width = grid.separator.is_some() && before.width != row.width && row.width == next.width;
        is_header(&row) && !is_units(row, shape) && (is_other_width || grid.has_gap(before, row))
    };
    (short + 1..before_data.min(sample.len().saturating_sub(1))).rev().find(starts_anew).unwrap_or(short)
}

fn is_data(row: Row, shape: &Shape, fullest: usize) -> bool {
    shape.fit(row).0 > 0 && filled(&row) * 2 > fullest
}

/// These fill one cell or under half of the table's, and no row of data looks like them.
fn short_rows(grid: &Grid, sample: &[Row], fullest: usize) -> usize {
    let margin = |row: &Row| row.filled().next().map(|(index, _)| index);
    let leftmost = sample.iter().map(margin).min().flatten();
    let is_title = |row: &&Row| filled(row) * 2 <= fullest && (margin(row) == leftmost || filled(row) * 3 <= fullest);
    let titles = sample.iter().take_while(is_title).count();
    let [header, rows @ ..] = &sample[titles..] else { return 0 };
    // Otherwise the short row is the header or a row of data, and taking it for a title would lose one.
    // In a sheet, a row ends at its last cell.
    let has_width = |row: &&Row| row.width == header.width || grid.separator.is_none() && row.width > 1;
    let is_table = rows.iter().filter(has_width).count() * 2 > rows.iter().filter(|row| filled(row) > 1).count();
    let is_close = titles > 0 && !grid.has_gap(sample[titles - 1], *header);
    let is_like_next = |column| is_value(header.cell(column)) == is_value(rows[0].cell(column));
    let could_be_data = is_table
        && is_close
        && sample[0].width == header.width
        && header.filled().any(|(_, cell)| is_value(cell) && super::shape::year_in(cell).is_none())
        && header.filled().all(|(column, _)| is_like_next(column));
    if is_table && !could_be_data { titles } else { 0 }
}

/// The unit with which a text starts, as `kg` does in `kg/m²`.
pub fn unit_in(text: &str) -> Option<&'static str> {
    let start =
        text.trim_matches(['(', ')', '[', ']']).split(['/', '_', ' ', '^', '²', '³', '2', '3']).next()?.to_lowercase();
    UNITS.split_whitespace().find(|unit| *unit == start)
}

/// As `£000`, `$'000s` and `€m` are.
fn is_multiple(text: &str) -> bool {
    let multiple = text.strip_prefix(['£', '$', '€']).map(|rest| rest.trim_start_matches(['\'', '’', ' ']));
    multiple.is_some_and(|multiple| ["000", "000s", "k", "m", "bn"].contains(&multiple))
}

pub fn is_units(row: Row, shape: &Shape) -> bool {
    let is_unit = |text: &str| {
        text.starts_with(['(', '[']) && text.ends_with([')', ']']) || unit_in(text).is_some() || is_multiple(text)
    };
    let is_typed = |column: usize| shape.kind(column).is_some();
    let said = row.filled().filter(|(_, cell)| says_something(*cell));
    let (over_values, over_text): (Vec<_>, Vec<_>) = said.partition(|(column, _)| is_typed(*column));
    let are_units = over_values.iter().filter(|(_, cell)| is_unit(cell.text)).count() * 2 >= over_values.len();
    // A dash says that a column has no unit.
    let has_only_dashes = row.filled().all(|(column, cell)| cell.text == "-" && column > 0 && is_typed(column));
    let has_nothing_else = over_text.is_empty() && row.cell(0).is_blank() && !is_typed(0);
    has_only_dashes
        || !over_values.is_empty()
            && over_values.iter().all(|(_, cell)| !is_value(*cell) || is_multiple(cell.text))
            && (are_units || has_nothing_else)
}

/// The notes at the end of a table.
pub struct Notes {
    pub first_line: u32,
    /// Otherwise they may be rows that have only a name.
    pub are_sure: bool,
}

/// `tail` is the last rows, from the end upwards.
pub fn notes(grid: &Grid, tail: &[Row], shape: &Shape) -> Option<Notes> {
    let width = shape.0.iter().filter(|usual| usual.is_filled).count();
    let is_marker = |text: &str| text.chars().count() <= 4 || text.ends_with(':') || starts_as_note(text);
    let is_note = |row: &&Row| match Vec::from_iter(row.filled().map(|(_, cell)| cell).take(4))[..] {
        [text] => width > 1 && !is_value(text) && Word::in_label(text.text) != Some(Word::Total),
        [marker, text] if width > 2 && is_marker(marker.text) => !is_value(text) && is_prose(text.text),
        [label, _] if is_about_the_file(label.text) => true,
        // Typed into a text file, a sentence may have the separator in it.
        [text, ..] => starts_as_note(text.text) && row.filled().all(|(column, cell)| column < 4 && !is_code(cell.text)),
        [] => false,
    };
    let candidates = tail.iter().take_while(is_note).count().min(tail.len().saturating_sub(1));
    let is_after_total =
        |before: Row| before.filled().any(|(_, cell)| Word::in_label(cell.text).is_some_and(Word::is_total));
    let stands_apart = |count: &usize| {
        let (note, before) = (tail[count - 1], tail[*count]);
        let is_short = grid.separator.is_some() && note.width < before.width && width > 2;
        let is_misplaced = note.filled().all(|(column, cell)| shape.kind(column).is_some() && !is_value(cell));
        let is_marked = note.filled().take(1).any(|(_, cell)| starts_as_note(cell.text));
        is_marked
            || is_after_total(before)
            || grid.has_gap(before, note)
            || (is_short || is_misplaced) && reads_as_note(note)
    };
    let count = (1..=candidates).rev().find(stands_apart)?;
    let are_sure = is_after_total(tail[count]) || tail[..count].iter().any(|row| reads_as_note(*row));
    // A single word after an empty line is most likely a row.
    let is_phrase = |row: &Row| row.filled().any(|(_, cell)| cell.text.contains(' '));
    (are_sure || tail[..count].iter().any(is_phrase)).then(|| Notes { first_line: tail[count - 1].line, are_sure })
}

/// As `Last updated` and `Exchange rate used:` are.
fn is_about_the_file(label: &str) -> bool {
    let words = ["updated", "generated", "printed", "exported", "prepared", "extracted", "published", "as of", "as at"];
    label.ends_with(':') && Word::in_label(label).is_none()
        || words.iter().any(|word| label.to_lowercase().contains(word))
}

fn reads_as_note(row: Row) -> bool {
    row.filled().any(|(_, cell)| is_prose(cell.text) || starts_as_note(cell.text))
}

pub fn is_prose(text: &str) -> bool {
    text.split_whitespace().count() > 3 || text.contains(": ") || text.len() > 8 && text.ends_with(['.', ':'])
}

/// As `Source: …`, `* …`, `1) …`, `(12 rows)` and a rule of dashes do.
fn starts_as_note(text: &str) -> bool {
    let (word, rest) = text.split_at(text.find(|character: char| !character.is_alphabetic()).unwrap_or(text.len()));
    let words = ["source", "sources", "note", "notes", "footnotes", "quelle", "fuente", "copyright"];
    let after_digits = text.trim_start_matches(['(', '[']).trim_start_matches(|digit: char| digit.is_ascii_digit());
    let is_numbered = text.contains(|digit: char| digit.is_ascii_digit())
        && (after_digits.starts_with([')', ']']) && text.len() - after_digits.len() < 3
            || after_digits.starts_with(" row"));
    words.contains(&&*word.to_lowercase()) && rest.trim_start().starts_with(':')
        || text.starts_with(['©', '†', '¹', '²', '³'])
        || ["* ", "** ", "___", "---", "==="].iter().any(|start| text.starts_with(start))
        || is_numbered
}

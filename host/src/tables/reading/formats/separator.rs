//! Which character parts the cells of delimited text.

use std::collections::HashMap;

use super::delimited::rows;
use super::quotes::Syntax;
use crate::model::{Error, Result};
use crate::tables::reading::grid::Rows;
use crate::tables::reading::job::Job;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
const SAMPLED_ROWS: usize = 200;
const SAMPLED_BYTES: usize = 4 << 20;

pub fn parse(text: &str) -> Result<u8> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        &[only] if !only.is_ascii_alphanumeric() && !b"\"\n\r".contains(&only) => Ok(only),
        _ => Err(Error::invalid("`separator` is one ASCII sign, such as ; or |, or the word tab or space.")),
    }
}

/// The text as one separator would part it.
struct Trial {
    separator: u8,
    rows: Rows,
    /// The usual number of cells, and how many rows have it.
    width: usize,
    count: usize,
}

pub fn guess(job: &Job, text: &[u8], preferred: u8) -> Result<u8> {
    let sample = &text[..text.len().min(SAMPLED_BYTES)];
    let mut trials = Vec::from_iter(SEPARATORS.into_iter().filter_map(|it| Trial::of(sample, it, it == preferred)));
    trials.sort_by_key(|it| (it.count, it.separator == b'\t', it.width, it.separator == preferred));
    let Some(best) = trials.pop() else { return Ok(preferred) };
    let Some(rival) = trials.pop().filter(|rival| rival.count * 5 >= best.count * 4 - 4 && best.separator != b'\t')
    else {
        return Ok(best.separator);
    };
    match (best.explains(rival.separator), rival.explains(best.separator), best.count == rival.count) {
        (true, false, _) | (true, true, false) => Ok(best.separator),
        (false, true, true) => Ok(rival.separator),
        (false, _, false) if !rival.has_header_of(&best) => Ok(best.separator),
        (false, true, false) => Ok(rival.separator),
        _ => {
            let [first, second] = [&best, &rival].map(|trial| char::from(trial.separator).escape_default());
            let ways = [("it is the first", &first), ("the second", &second)]
                .map(|(case, it)| (case, format!("`separator` as \"{it}\"")));
            Err(job.doubt(
                1,
                format!("either `{first}` or `{second}` could be the separator that parts the cells"),
                &ways,
            ))
        }
    }
}

impl Trial {
    fn of(sample: &[u8], separator: u8, is_preferred: bool) -> Option<Self> {
        let rows = rows(sample, Syntax::of(separator, sample), 1, SAMPLED_ROWS);
        let widths = Vec::from_iter(rows.iter().map(|row| row.width));
        let mut counts = HashMap::new();
        widths.iter().for_each(|width| *counts.entry(*width).or_insert(0) += 1);
        let usual = counts.into_iter().filter(|&(width, count)| width > 1 && count * 3 >= widths.len());
        let (width, count) = usual.max_by_key(|&(width, count)| (count, width))?;
        let trial = Self { separator, rows, width, count };
        // A header has the separator too, unlike a lone column whose values happen to hold one.
        let has_header = widths.first() == Some(&width) || trial.has_words_over_numbers();
        (has_header || is_preferred || width > 2 || separator == b'\t').then_some(trial)
    }

    fn has_words_over_numbers(&self) -> bool {
        let mut full = self.rows.iter().filter(|row| row.width == self.width);
        let mut has_digits =
            || full.next().map(|row| row.filled().any(|(_, cell)| cell.text.contains(|it: char| it.is_ascii_digit())));
        [has_digits(), has_digits()] == [Some(false), Some(true)]
    }

    /// Whether its table starts no later than the other's, or with a header of its own.
    fn has_header_of(&self, other: &Self) -> bool {
        let start = |trial: &Self| trial.rows.iter().position(|row| row.width == trial.width);
        start(self) <= start(other) || self.has_words_over_numbers()
    }

    /// Whether each `other` in its cells is where text has one anyway: before a space, or as a comma between digits.
    fn explains(&self, other: u8) -> bool {
        let is_natural = |text: &[u8], index: usize| {
            let is_digit = |near: Option<usize>| near.and_then(|near| text.get(near)).is_some_and(u8::is_ascii_digit);
            text.get(index + 1) == Some(&b' ')
                || other == b',' && is_digit(index.checked_sub(1)) && is_digit(Some(index + 1))
        };
        let mut cells = self.rows.iter().flat_map(|row| row.filled()).map(|(_, cell)| cell.text.as_bytes());
        cells.all(|text| memchr::memchr_iter(other, text).all(|index| is_natural(text, index)))
    }
}

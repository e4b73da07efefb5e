//! What a column of text means. It is numeric only when no cell loses anything by it.

use std::collections::HashMap;

use super::Cell;
use super::dates::{self, Order};

/// A 64-bit float holds any decimal of this many digits.
const EXACT_DIGITS: usize = 15;
const REMEMBERED_DECIMALS: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Text,
    /// With this decimal mark; the other of `.` and `,` may group thousands.
    Number(char),
    Date(Order),
}

const CANDIDATES: [Reading; 4] =
    [Reading::Number('.'), Reading::Number(','), Reading::Date(Order::DayFirst), Reading::Date(Order::MonthFirst)];

impl Reading {
    fn spelling(self, cell: &str) -> Option<String> {
        match self {
            Self::Text => None,
            Self::Number(mark) => number(cell, mark),
            Self::Date(order) => dates::iso(cell, order),
        }
    }

    /// An empty cell is the empty atom in any column.
    pub fn value(self, cell: &str) -> Cell {
        match (self, self.spelling(cell)) {
            (Self::Number(_), Some(number)) => Cell::literal(number),
            (_, spelling) => Cell::Text(spelling.unwrap_or_else(|| cell.to_owned())),
        }
    }
}

/// A cell, with its line.
type Example = (usize, String);

#[derive(Default)]
pub struct Column {
    filled: usize,
    plain_numbers: usize,
    /// For each candidate, the first cell that rules it out, and the first that it would respell.
    ruled_out: [Option<Example>; 4],
    respelled: [Option<Example>; 4],
    /// A cell on which the two readings as numbers, or the two as dates, differ.
    ambiguous: [Option<Example>; 2],
    decimals: HashMap<u64, String>,
    /// Two cells, such as versions 1.1 and 1.10, that would become one number.
    collision: Option<(String, String)>,
}

impl Column {
    pub fn observe(&mut self, cell: &str, line: usize) {
        if cell.is_empty() {
            return;
        }
        self.filled += 1;
        if is_plain_number(cell) {
            self.plain_numbers += 1;
            self.look_for_collision(cell);
        }
        let example = || Some((line, cell.to_owned()));
        let mut spellings = [None, None, None, None];
        for (index, candidate) in CANDIDATES.into_iter().enumerate() {
            if self.ruled_out[index].is_none() {
                spellings[index] = candidate.spelling(cell);
                match &spellings[index] {
                    None => self.ruled_out[index] = example(),
                    Some(spelling) if spelling != cell && self.respelled[index].is_none() => {
                        self.respelled[index] = example();
                    }
                    Some(_) => {}
                }
            }
        }
        for (pair, ambiguous) in spellings.chunks(2).zip(&mut self.ambiguous) {
            if pair[0] != pair[1] && ambiguous.is_none() {
                *ambiguous = example();
            }
        }
    }

    fn look_for_collision(&mut self, cell: &str) {
        let room = self.collision.is_none() && self.decimals.len() < REMEMBERED_DECIMALS;
        if let (true, Ok(value)) = (room && cell.contains('.'), cell.parse::<f64>()) {
            let first = self.decimals.entry(value.to_bits()).or_insert_with(|| cell.to_owned());
            self.collision = (first != cell).then(|| (first.clone(), cell.to_owned()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.filled == 0
    }

    pub fn is_numeric(&self) -> bool {
        self.filled > 0 && self.plain_numbers == self.filled
    }

    /// How to read the column, and what the caller should know about that.
    pub fn conclude(&self, commas_may_be_decimal: bool) -> (Reading, Option<String>) {
        let possible: Vec<usize> = (0..4).filter(|&index| self.ruled_out[index].is_none()).collect();
        if let (Some((first, second)), true) = (&self.collision, self.is_numeric()) {
            return (Reading::Text, Some(format!("stays text, since {first} and {second} would become one number.")));
        }
        let ambiguous = self.ambiguous.iter().enumerate();
        let mut ambiguous =
            ambiguous.filter(|(kind, _)| possible.contains(&(kind * 2)) && possible.contains(&(kind * 2 + 1)));
        match ambiguous.find_map(|(kind, example)| Some((kind, example.as_ref()?))) {
            // Where commas separate cells, 1.234 is a decimal.
            Some((0, _)) if self.is_numeric() && !commas_may_be_decimal => return (CANDIDATES[0], None),
            Some((kind, (line, cell))) => {
                let doubt = [
                    "could have a decimal mark or a thousands mark. Write numbers as 1234.5",
                    "could have the day or the month first. Write dates as 2026-01-31",
                ][kind];
                return (Reading::Text, Some(format!("stays text, since {cell} on line {line} {doubt}.")));
            }
            None => {}
        }
        match (possible.first(), &self.ruled_out[0]) {
            (Some(&index), _) => {
                let reading = CANDIDATES[index];
                let note = self.respelled[index].as_ref().map(|(_, cell)| {
                    format!("is respelled: {cell} is loaded as {}.", reading.spelling(cell).unwrap_or_default())
                });
                (reading, note)
            }
            (None, Some((line, cell))) if self.plain_numbers * 2 >= self.filled => {
                (Reading::Text, Some(format!("stays text, since {cell:.80} on line {line} is not a plain number.")))
            }
            (None, _) => (Reading::Text, None),
        }
    }
}

fn is_plain_number(cell: &str) -> bool {
    !cell.contains(',') && number(cell, '.').is_some()
}

/// As JSON spells it. Leading zeros and a plus sign belong to codes and phone numbers.
fn number(cell: &str, mark: char) -> Option<String> {
    let (sign, unsigned) = cell.strip_prefix('-').map_or(("", cell), |rest| ("-", rest));
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).map_or((unsigned, None), |(m, e)| (m, Some(e)));
    let (whole, fraction) = mantissa.split_once(mark).map_or((mantissa, None), |(w, f)| (w, Some(f)));
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());

    let mut groups = whole.split([if mark == '.' { ',' } else { '.' }, '\u{a0}', '\u{202f}']);
    let mut digits = groups.next().filter(|first| is_digits(first))?.to_owned();
    let first_length = digits.len();
    for group in groups {
        digits += Some(group).filter(|group| is_digits(group) && group.len() == 3 && first_length <= 3)?;
    }
    if (digits.starts_with('0') && digits.len() > 1) || cell == "-0" || !fraction.is_none_or(is_digits) {
        return None;
    }
    if fraction.is_none() && exponent.is_none() {
        return Some(format!("{sign}{digits}"));
    }
    // 12e3 is more often a code than a number.
    let is_exponent = |text: &str| match text.strip_prefix(['+', '-']) {
        Some(rest) => is_digits(rest),
        None => is_digits(text) && fraction.is_some(),
    };
    let fraction = fraction.unwrap_or("0");
    let spelled = format!("{sign}{digits}.{fraction}{}", exponent.map(|e| format!("e{e}")).unwrap_or_default());
    let value = spelled.parse::<f64>().ok().filter(|value| value.is_normal() || *value == 0.0)?;
    let significant = format!("{digits}{fraction}").trim_matches('0').to_owned();
    let is_exact = significant.len() <= EXACT_DIGITS
        || format!("{value:e}").replace(['-', '.'], "").starts_with(&format!("{significant}e"));
    (is_exact && exponent.is_none_or(is_exponent)).then_some(spelled)
}

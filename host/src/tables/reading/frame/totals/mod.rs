//! Totals among the rows, found by their words, their place and their arithmetic.

mod sums;
mod words;

use sums::Sum;
pub use words::Word;

use super::shape::{Shape, says_something};
use crate::model::Spelling;
use crate::tables::reading::grid::{Form, Grid, Row};
use crate::tables::reading::typing::{Kind, Numeral, is_value};

/// Up to some hundred thousand rows, any may be a total. Beyond, only the first, the last, and those that say so.
const MOST_PIECES_IN_FULL: usize = 32;
/// How many columns are added up in such a table, and in a larger one.
const ADDED_COLUMNS: [usize; 2] = [16, 2];
/// More rows than these under the last total are a further group.
const MOST_UNDER_A_TOTAL: usize = 5;

/// The figures of a table, in the order of its rows.
#[derive(Default)]
pub struct Ledger(Vec<Entry>);

/// One row, or a run of rows that are plainly data.
#[derive(Default)]
struct Entry {
    /// `None` for a run.
    line: Option<u32>,
    /// For each column that is added up.
    figures: Vec<Figure>,
    word: Option<Word>,
    starts_with_word: bool,
    /// It lacks a cell that most rows have, or has its word where they have a value.
    has_gap: bool,
    /// The other rows have a name, and this has none.
    is_nameless: bool,
    /// It has a date, as an entry of a ledger does.
    is_dated: bool,
    is_only_a_label: bool,
    is_after_gap: bool,
    has_sum_formula: bool,
    /// It is worked out from other rows, as `=B2-B3` is.
    is_derived: bool,
    names_result: bool,
    /// Its first cell, if that is a label.
    first: Option<Box<str>>,
    starts_blank: bool,
    /// The rows whose sum it has.
    sum: Option<Sum>,
}

#[derive(Clone, Copy, Default)]
struct Figure {
    value: f64,
    /// How many cells have a number, and how many of those are not zero.
    cells: u32,
    terms: u32,
}

impl Figure {
    fn add(&mut self, other: Self) {
        (self.value, self.cells, self.terms) =
            (self.value + other.value, self.cells + other.cells, self.terms + other.terms);
    }
}

/// Lines, in order.
#[derive(Default)]
pub struct Found {
    pub sure: Vec<u32>,
    pub doubtful: Vec<u32>,
    /// Each has only a label, and begins a group of rows.
    pub sections: Vec<u32>,
    /// A few under the total that seems to end the table.
    pub trailing: Vec<u32>,
    /// A pivot table gives the label of a group only in its first row. These are the others, each with that label.
    pub unlabelled: Vec<(u32, String)>,
}

pub fn has_total_word(row: Row) -> bool {
    row.filled().any(|(_, cell)| Word::in_label(cell.text).is_some_and(Word::is_total))
}

pub struct Writer<'a> {
    grid: &'a Grid,
    shape: &'a Shape,
    is_full: bool,
    added: Vec<usize>,
    entries: Vec<Entry>,
    run: Vec<Figure>,
    /// The latest row, if it may join the run. It does when another follows.
    waiting: Option<Row<'a>>,
}

impl<'a> Writer<'a> {
    #[inline]
    pub fn enter(&mut self, row: Row<'a>, is_after_gap: bool) {
        if self.grid.names.is_some() {
            return;
        }
        if let Some(plain) = self.waiting.take() {
            for index in 0..self.added.len() {
                let figure = self.figure(plain, self.added[index]);
                self.run[index].add(figure);
            }
        }
        let says_total =
            |column| Word::may_be_in(row.cell(column).text) && Word::in_label(row.cell(column).text).is_some();
        let has_formula = || [&self.grid.marks.sums, &self.grid.marks.derived].iter().any(|it| it.contains(&row.line));
        if self.is_full || self.entries.is_empty() || (0..3).any(says_total) || has_formula() {
            self.push(row, is_after_gap);
        } else {
            self.waiting = Some(row);
        }
    }

    pub fn finish(mut self) -> Ledger {
        if let Some(last) = self.waiting {
            self.push(last, false);
        }
        Ledger(self.entries)
    }

    #[inline]
    fn figure(&self, row: Row, column: usize) -> Figure {
        let cell = row.cell(column);
        let mark = if cell.form == Form::Typed { self.shape.0[column].mark } else { Spelling::Point };
        let value = Numeral::read(cell.text, mark).map(|numeral| numeral.to_float());
        value.map_or_else(Figure::default, |value| Figure { value, cells: 1, terms: u32::from(value != 0.0) })
    }

    fn push(&mut self, row: Row, is_after_gap: bool) {
        if self.run.iter().any(|figure| figure.cells > 0) {
            let figures = std::mem::replace(&mut self.run, vec![Figure::default(); self.added.len()]);
            self.entries.push(Entry { figures, ..Entry::default() });
        }
        let is_label = |(_, cell): &(usize, _)| {
            says_something(*cell) && (cell.text.starts_with(char::is_alphabetic) || !is_value(*cell))
        };
        let labels = Vec::from_iter(
            row.filled()
                .filter(|(column, _)| !self.added.contains(column) || self.figure(row, *column).cells == 0)
                .filter(is_label),
        );
        let words = labels.iter().filter_map(|(column, cell)| Some((Word::in_label(cell.text)?, *column)));
        let word = words.reduce(|best, next| if next.0 > best.0 { next } else { best });
        let has_names = self.shape.0.iter().any(|usual| usual.is_filled && usual.kind != Some(Kind::Number));
        let has_gap = self.shape.has_gap(row);
        self.entries.push(Entry {
            line: Some(row.line),
            figures: self.added.iter().map(|column| self.figure(row, *column)).collect(),
            word: word.map(|(word, _)| word),
            starts_with_word: word
                .is_some_and(|(_, column)| row.filled().next().is_some_and(|(first, _)| first == column)),
            has_gap: has_gap || word.is_some_and(|(_, column)| self.shape.kind(column).is_some()),
            is_nameless: has_gap && labels.is_empty() && (has_names || row.cell(0).is_blank()),
            is_dated: self.shape.typed().any(|it| self.shape.kind(it) == Some(Kind::Date) && is_value(row.cell(it))),
            is_only_a_label: labels.len() == 1 && row.filled().count() == 1 && !self.added.is_empty() && word.is_none(),
            is_after_gap,
            has_sum_formula: self.grid.marks.sums.contains(&row.line),
            is_derived: self.grid.marks.derived.contains(&row.line),
            names_result: labels.first().is_some_and(|(_, cell)| words::names_a_result(cell.text)),
            first: labels.first().filter(|(column, _)| *column == 0).map(|(_, cell)| cell.text.into()),
            starts_blank: row.cell(0).is_blank(),
            sum: None,
        });
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Data,
    Doubtful,
    Total,
}

impl Ledger {
    pub fn writer<'a>(grid: &'a Grid, shape: &'a Shape) -> Writer<'a> {
        let is_full = grid.pieces.len() <= MOST_PIECES_IN_FULL;
        let mut added = Vec::from_iter(
            shape.typed().filter(|column| shape.kind(*column) == Some(Kind::Number) && !shape.0[*column].is_serial),
        );
        added.drain(..added.len().saturating_sub(ADDED_COLUMNS[usize::from(!is_full)]));
        let run = vec![Figure::default(); added.len()];
        Writer { grid, shape, is_full, added, entries: Vec::new(), run, waiting: None }
    }

    pub fn merge(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    pub fn find(&mut self) -> Found {
        let entries = &mut self.0[..];
        let is_category = sums::match_labelled(entries);
        sums::match_results(entries);
        sums::match_unlabelled(entries);
        // A grand total matches only once the subtotals are known.
        sums::match_labelled(entries);
        let confirmed = entries
            .iter()
            .filter(|entry| entry.word.is_some() && entry.sum.is_some_and(|sum| sum.is_close && sum.terms > 1));
        let has_several = confirmed.count() > 1;
        let doubles = is_category && sums::category_doubles(entries);
        let last_plain = entries.iter().rposition(|entry| entry.word.is_none() && !entry.is_only_a_label);
        let verdict = |(index, entry): (usize, &Entry)| match entry.is_plainly_worded() && is_category {
            true if doubles && entry.word == Some(Word::Total) => Verdict::Doubtful,
            true => Verdict::Data,
            false if entry.word == Some(Word::Average) && !entry.has_sum_formula => {
                entry.verdict_on_average(last_plain < Some(index), &entries[index.saturating_sub(1)])
            }
            false => entry.verdict(has_several, entries.len() - index <= 3),
        };
        let mut verdicts = Vec::from_iter(entries.iter().enumerate().map(verdict));
        for index in 1..entries.len() {
            match (verdicts[index - 1], verdicts[index]) {
                (Verdict::Data, _) | (_, Verdict::Total) => {}
                (before, _) if entries[index].word == Some(Word::Statistic) => verdicts[index] = before,
                _ if sums::is_balance(entries, index) => verdicts[index] = Verdict::Doubtful,
                _ => {}
            }
        }

        let lines = |wanted| {
            entries
                .iter()
                .zip(&verdicts)
                .filter(move |(_, verdict)| **verdict == wanted)
                .filter_map(|(entry, _)| entry.line)
        };
        let labels = Vec::from_iter((0..entries.len()).filter(|index| entries[*index].is_only_a_label));
        let begins_group = |index: &usize| {
            let follows_break = *index == 0
                || entries[*index].is_after_gap
                || verdicts[index - 1] != Verdict::Data
                || entries[index - 1].is_only_a_label;
            follows_break && entries.get(index + 1).is_some_and(|next| next.is_only_a_label || !next.is_after_gap)
        };
        let are_sections = labels.len() > 1 && labels.iter().all(begins_group);
        let sections = labels.iter().filter(|_| are_sections).filter_map(|index| entries[*index].line).collect();
        Found {
            sure: lines(Verdict::Total).collect(),
            doubtful: lines(Verdict::Doubtful).collect(),
            sections,
            trailing: trailing(entries, &verdicts),
            unlabelled: (0..entries.len())
                .filter(|it| verdicts[*it] == Verdict::Total)
                .flat_map(|it| unlabelled(&entries[..=it]))
                .collect(),
        }
    }
}

/// Last year's figure often stands under the total that ends a table, and so do the rows of a month that has just begun.
fn trailing(entries: &[Entry], verdicts: &[Verdict]) -> Vec<u32> {
    let is_sum = |index: &usize| {
        verdicts[*index] != Verdict::Data
            && entries[*index].word.is_none_or(Word::is_total)
            && !entries[*index].names_result
    };
    let ends_rows = |index: &usize| {
        entries[*index].word != Some(Word::WithTotal) && entries[*index].sum.is_none_or(|sum| !sum.is_above)
    };
    let last = (2..entries.len()).rev().take(MOST_UNDER_A_TOTAL + 1).find(is_sum);
    let total = last.filter(ends_rows).unwrap_or(entries.len());
    let later = entries.iter().zip(verdicts).skip(total + 1);
    let plain =
        later.filter(|(entry, verdict)| **verdict == Verdict::Data && !entry.is_only_a_label && !entry.is_dated);
    plain.filter_map(|(entry, _)| entry.line).collect()
}

/// Of the group that the last of these closes, as `East Total` does for `East`.
fn unlabelled(entries: &[Entry]) -> Vec<(u32, String)> {
    let [rows @ .., Entry { first: Some(total), .. }] = entries else { return Vec::new() };
    let (before, blank) = rows.split_at(rows.len() - rows.iter().rev().take_while(|row| row.starts_blank).count());
    let label =
        before.last().and_then(|row| row.first.as_deref()).filter(|label| total.contains(label) && **label != **total);
    blank.iter().filter_map(|row| Some((row.line?, label?.to_owned()))).collect()
}

impl Entry {
    /// `Average` is also a rating. `is_at_end` says that no plain row follows.
    fn verdict_on_average(&self, is_at_end: bool, before: &Self) -> Verdict {
        let follows_total = before.word.is_some_and(Word::is_total);
        match self.sum.filter(|sum| sum.is_close) {
            _ if self.is_derived => Verdict::Total,
            _ if !self.starts_with_word => Verdict::Data,
            Some(sum) if follows_total || is_at_end && sum.is_telling() => Verdict::Total,
            Some(sum) if is_at_end || sum.is_telling() => Verdict::Doubtful,
            _ if self.has_gap && is_at_end => Verdict::Doubtful,
            _ => Verdict::Data,
        }
    }

    /// Only its word sets it apart, and that may be a value like any other, as in a total eclipse.
    fn is_plainly_worded(&self) -> bool {
        self.word.is_some_and(Word::is_total)
            && !self.has_sum_formula
            && !(self.has_gap && (self.starts_with_word || self.sum.is_some()))
    }

    /// `has_several` says that other labelled rows of the table are sums too.
    fn verdict(&self, has_several: bool, is_near_end: bool) -> Verdict {
        let sum = self.sum.filter(|sum| sum.is_close);
        let is_near = self.sum.is_some_and(|sum| sum.terms > 1 && sum.is_near);
        match (self.word, sum) {
            _ if self.has_sum_formula => Verdict::Total,
            (Some(Word::WithTotal | Word::All), Some(sum)) if self.is_dated && sum.terms > 1 && !has_several => {
                Verdict::Doubtful
            }
            (Some(Word::Statistic), _) if self.is_derived => Verdict::Total,
            // In a column of balances, it does no harm.
            (Some(Word::Carried), _)
                if self.figures.iter().rev().skip(self.figures.len().min(2) / 2).any(|it| it.terms > 0) =>
            {
                Verdict::Doubtful
            }
            (Some(word), None)
                if self.is_dated && !self.is_derived && !is_near && (word != Word::Total || !is_near_end) =>
            {
                Verdict::Data
            }
            (Some(Word::Total), Some(sum)) if sum.terms > 1 || self.has_gap || has_several || self.starts_with_word => {
                Verdict::Total
            }
            (Some(Word::Total), _) if self.has_gap && self.starts_with_word => Verdict::Total,
            // A count of things is never less than one of its parts, so this is a firm's name.
            (Some(Word::Total), _)
                if !self.has_gap && self.sum.is_none() && self.figures.iter().all(|it| it.value.fract() == 0.0) =>
            {
                Verdict::Data
            }
            (Some(Word::Total), None) if !(self.has_gap || self.starts_with_word || has_several || is_near_end) => {
                Verdict::Data
            }
            (Some(Word::Total), _) => Verdict::Doubtful,
            (Some(Word::WithTotal), Some(sum)) if self.has_gap || has_several || sum.is_telling() => Verdict::Total,
            (Some(Word::WithTotal), _) if self.has_gap && (self.starts_with_word || has_several || is_near_end) => {
                Verdict::Doubtful
            }
            (Some(Word::WithTotal), _) if is_near => Verdict::Doubtful,
            (Some(Word::All), None) if is_near && is_near_end => Verdict::Doubtful,
            (Some(Word::All), Some(sum)) if sum.is_telling() => Verdict::Total,
            (Some(Word::All), Some(sum)) if sum.terms > 1 => Verdict::Doubtful,
            (None, Some(sum)) if self.is_nameless && (sum.terms > 2 || sum.is_telling()) => Verdict::Total,
            (None, Some(_)) => Verdict::Doubtful,
            _ if self.is_derived => Verdict::Doubtful,
            _ => Verdict::Data,
        }
    }
}

//! What the cells of one column look like. Evidence from several pieces adds up.

use std::collections::HashMap;

use super::dates::{self, Date};
use super::{Numeral, is_missing, truth};
use crate::model::Spelling;
use crate::tables::grid::{Cell, Form};

/// The first few decimals are enough to tell versions from amounts.
const COMPARED_DECIMALS: usize = 1000;

/// How many cells are of some sort, and the first of them with its line.
#[derive(Clone, Default)]
pub struct Tally {
    pub count: u64,
    pub line: u32,
    pub text: String,
}

impl Tally {
    #[inline]
    fn add(&mut self, line: u32, text: &str) {
        if self.count == 0 {
            (self.line, self.text) = (line, format!("{text:.80}"));
        }
        self.count += 1;
    }

    fn merge(&mut self, later: Self) {
        match self.count {
            0 => *self = later,
            _ => self.count += later.count,
        }
    }

    pub fn example(&self) -> String {
        format!("{} on line {}", self.text, self.line)
    }
}

/// How the cells fare under one spelling.
#[derive(Clone, Default)]
pub struct Fit {
    pub misfits: Tally,
    /// These fit only a type that is stated.
    pub doubtful: Tally,
    pub respelled: Tally,
    pub fractions: u64,
    pub not_whole: u64,
    pub scientific: u64,
    pub spaced: Tally,
}

impl Fit {
    fn merge(&mut self, later: Self) {
        self.misfits.merge(later.misfits);
        self.doubtful.merge(later.doubtful);
        self.respelled.merge(later.respelled);
        self.spaced.merge(later.spaced);
        self.fractions += later.fractions;
        self.not_whole += later.not_whole;
        self.scientific += later.scientific;
    }
}

#[derive(Clone, Default)]
pub struct Evidence {
    /// Neither blank nor missing.
    pub values: u64,
    pub missing: Tally,
    /// A bit for each `Form` that a value had.
    forms: u16,
    /// With a point and with a comma, and with the day and with the month first.
    pub numbers: [Fit; 2],
    pub dates: [Fit; 2],
    pub truths: Fit,
    /// Cells on which the two spellings differ.
    pub ambiguous_number: Tally,
    pub ambiguous_date: Tally,
    /// The first two units, where a bare number other than zero has the empty one.
    pub units: Vec<(&'static str, Tally)>,
    decimals: Option<HashMap<u64, String>>,
    /// Two cells, such as versions 1.1 and 1.10, that would become one number.
    pub collision: Option<(String, String)>,
}

impl Evidence {
    pub fn new(is_first_piece: bool) -> Self {
        Self { decimals: is_first_piece.then(HashMap::new), ..Self::default() }
    }

    pub fn has(&self, form: Form) -> bool {
        self.forms & 1 << form as u8 != 0
    }

    pub fn is_empty(&self) -> bool {
        self.values + self.missing.count == 0
    }

    pub fn observe(&mut self, cell: Cell, line: u32) {
        let text = cell.text;
        if cell.is_blank() {
            return;
        }
        if is_missing(text) {
            return self.missing.add(line, text);
        }
        self.values += 1;
        self.forms |= 1 << cell.form as u8;
        let is_date = cell.form == Form::Date || dates::iso(text).is_some();
        let is_number = self.observe_number(cell, line, !is_date && cell.form != Form::Nested);
        if !is_date {
            self.observe_date(text, line, !is_number);
        }
        match truth(text, false) {
            None => self.truths.misfits.add(line, text),
            Some(word) if word != text => self.truths.respelled.add(line, text),
            Some(_) => {}
        }
    }

    /// Returns whether it is one.
    fn observe_number(&mut self, Cell { form, text }: Cell, line: u32, may_be: bool) -> bool {
        let is_typed = matches!(form, Form::Typed | Form::Text);
        let with_point = may_be.then(|| Numeral::read(text, Spelling::Point)).flatten();
        let is_alike = !is_typed || with_point.as_ref().is_some_and(|it| it.is_plain && !it.has_fraction);
        // After a plain fraction such as 0.25, no later cell can make the comma the mark.
        let is_open = may_be
            && !is_alike
            && (self.numbers[1].misfits.count == 0 || self.numbers[0].misfits.count > 0 || with_point.is_none());
        let with_comma = is_open.then(|| Numeral::read(text, Spelling::Comma)).flatten();
        let readings = [with_point.as_ref(), if is_alike { with_point.as_ref() } else { with_comma.as_ref() }];
        for (fit, numeral) in self.numbers.iter_mut().zip(readings) {
            let Some(numeral) = numeral else {
                fit.misfits.add(line, text);
                continue;
            };
            fit.fractions += u64::from(numeral.has_fraction);
            fit.not_whole += u64::from(numeral.has_fraction && !numeral.is_whole());
            fit.scientific += u64::from(numeral.is_scientific);
            if is_typed {
                let sorts = [
                    (numeral.is_doubtful, &mut fit.doubtful),
                    (!numeral.is_plain, &mut fit.respelled),
                    (numeral.is_spaced, &mut fit.spaced),
                ];
                sorts.into_iter().filter(|(is, _)| *is).for_each(|(_, tally)| tally.add(line, text));
            }
        }
        if with_point.as_ref().zip(with_comma.as_ref()).is_some_and(|(a, b)| a.to_float() != b.to_float()) {
            self.ambiguous_number.add(line, text);
        }
        let Some(numeral) = with_point.or(with_comma) else { return false };
        if text != "0" {
            self.note_unit(numeral.unit.unwrap_or_default(), line, text);
        }
        if form == Form::Typed && numeral.is_plain && numeral.has_fraction {
            self.look_for_collision(text, &numeral);
        }
        true
    }

    #[inline]
    fn note_unit(&mut self, unit: &'static str, line: u32, text: &str) {
        // Comparing two empty strings is slow in the C library, and nearly all units are empty.
        let is_new = |(known, _): &(&str, Tally)| if unit.is_empty() { !known.is_empty() } else { *known != unit };
        if self.units.len() < 3 && self.units.iter().all(is_new) {
            self.units.push((unit, Tally { count: 1, line, text: text.to_owned() }));
        }
    }

    fn look_for_collision(&mut self, text: &str, numeral: &Numeral) {
        let has_room = |decimals: &&mut HashMap<_, _>| decimals.len() < COMPARED_DECIMALS && self.collision.is_none();
        if let Some(decimals) = self.decimals.as_mut().filter(has_room) {
            let first = decimals.entry(numeral.to_float().to_bits()).or_insert_with(|| text.to_owned());
            let is_version =
                |text: &str| text.trim_end_matches('0').split_once('.').is_some_and(|(_, minor)| !minor.is_empty());
            self.collision = (first != text && is_version(text)).then(|| (first.clone(), text.to_owned()));
        }
    }

    fn observe_date(&mut self, text: &str, line: u32, may_be: bool) {
        let readings = [Spelling::Dmy, Spelling::Mdy].map(|order| may_be.then(|| Date::read(text, order)).flatten());
        for (fit, date) in self.dates.iter_mut().zip(readings) {
            match date {
                None => fit.misfits.add(line, text),
                Some(date) if date.is_doubtful => fit.doubtful.add(line, text),
                Some(_) => fit.respelled.add(line, text),
            }
        }
        if matches!(readings, [Some(a), Some(b)] if a != b) {
            self.ambiguous_date.add(line, text);
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.values += later.values;
        self.forms |= later.forms;
        self.missing.merge(later.missing);
        self.ambiguous_number.merge(later.ambiguous_number);
        self.ambiguous_date.merge(later.ambiguous_date);
        self.truths.merge(later.truths);
        let fits = self.numbers.iter_mut().chain(&mut self.dates);
        fits.zip(later.numbers.into_iter().chain(later.dates)).for_each(|(fit, later)| fit.merge(later));
        later.units.iter().for_each(|(unit, first)| self.note_unit(unit, first.line, &first.text));
        self.collision = self.collision.take().or(later.collision);
    }
}

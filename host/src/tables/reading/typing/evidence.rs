//! What the cells of one column look like. Evidence from several pieces adds up.

use std::collections::HashMap;

use super::dates::{self, Date};
use super::{Numeral, UNCALCULATED, is_missing, truth};
use crate::model::Spelling;
use crate::tables::reading::grid::{Cell, Form};

/// The first few decimals are enough to tell versions from amounts.
const COMPARED_DECIMALS: usize = 1000;
/// Of years with two digits, these may as well be to come as long past.
const FAR_YEARS: std::ops::Range<u8> = 40..70;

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
    pub with_plus: Tally,
    /// Dates whose year has two digits, and those of them that are neither recent nor near.
    pub short: Tally,
    pub far: Tally,
    /// Of the short ones: a bit for each day of the month, and for each year.
    pub days: u32,
    pub years: u128,
}

impl Fit {
    fn note_year(&mut self, date: Date, line: u32, text: &str) {
        if date.is_short {
            let [day, year] = date.ends();
            (self.days, self.years) = (self.days | 1 << day, self.years | 1 << year);
            self.short.add(line, text);
            if FAR_YEARS.contains(&year) {
                self.far.add(line, text);
            }
        }
    }

    fn merge(&mut self, later: Self) {
        self.misfits.merge(later.misfits);
        self.doubtful.merge(later.doubtful);
        self.respelled.merge(later.respelled);
        self.spaced.merge(later.spaced);
        self.with_plus.merge(later.with_plus);
        self.short.merge(later.short);
        self.far.merge(later.far);
        self.days |= later.days;
        self.years |= later.years;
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
    pub uncalculated: Tally,
    pub has_negative: bool,
    /// Times with an offset from UTC, and with none.
    pub zoned: Tally,
    pub unzoned: Tally,
    /// A bit for each `Form` that a value had.
    forms: u16,
    /// With a point and with a comma, and with the day and with the month first.
    pub numbers: [Fit; 2],
    pub dates: [Fit; 2],
    /// Only for its years, since that order is never guessed.
    pub year_first: Fit,
    pub truths: Fit,
    /// Times of day that would not sort as they are written, and cells that are no time.
    pub clocks: Fit,
    /// Cells on which the two spellings differ.
    pub ambiguous_number: Tally,
    pub ambiguous_date: Tally,
    /// The first two units, where a bare number other than zero has the empty one.
    pub units: Vec<(&'static str, Tally)>,
    decimals: Option<HashMap<u64, String>>,
    /// Two cells, such as versions 1.1 and 1.10, that would become one number.
    pub collision: Option<(Tally, String)>,
    /// A fraction that ends in a zero, as version 3.10 does, and one with fewer places.
    pub padded: Tally,
    pub has_one_place: bool,
    /// A fraction that no version has, such as 2.05 or 344.4.
    pub has_amount: bool,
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
            if text == UNCALCULATED {
                self.uncalculated.add(line, text);
            }
            return self.missing.add(line, text);
        }
        self.values += 1;
        self.forms |= 1 << cell.form as u8;
        let is_date = cell.form == Form::Date || dates::iso(text).is_some();
        let is_number = self.observe_number(cell, line, !is_date && cell.form != Form::Nested);
        if !is_date {
            self.observe_date(text, line, !is_number);
        }
        if self.clocks.misfits.count == 0 {
            match dates::clock(text, &mut String::new()) {
                None => self.clocks.misfits.add(line, text),
                Some(padded) if padded != text => self.clocks.respelled.add(line, text),
                Some(_) => {}
            }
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
            if is_typed && (numeral.is_doubtful || !numeral.is_plain) {
                let sorts = [
                    (numeral.is_doubtful, &mut fit.doubtful),
                    (!numeral.is_plain, &mut fit.respelled),
                    (numeral.is_spaced, &mut fit.spaced),
                    (numeral.has_plus, &mut fit.with_plus),
                ];
                sorts.into_iter().filter(|(is, _)| *is).for_each(|(_, tally)| tally.add(line, text));
            }
        }
        if with_point.as_ref().zip(with_comma.as_ref()).is_some_and(|(a, b)| a.to_float() != b.to_float()) {
            self.ambiguous_number.add(line, text);
        }
        let Some(numeral) = with_point.or(with_comma) else { return false };
        self.has_negative |= text.starts_with('-');
        if text != "0" {
            self.note_unit(numeral.unit.unwrap_or_default(), line, text);
        }
        if form == Form::Typed && numeral.is_plain && numeral.has_fraction {
            self.look_for_versions(text, line, &numeral);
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

    /// The header names one for numbers that show none.
    pub fn assume_unit(&mut self, unit: Option<&'static str>, line: u32) {
        if let (Some(unit), [("", _)]) = (unit.filter(|unit| *unit != "%"), &self.units[..]) {
            self.note_unit(unit, line, unit);
        }
    }

    fn look_for_versions(&mut self, text: &str, line: u32, numeral: &Numeral) {
        let Some(decimals) = self.decimals.as_mut().filter(|decimals| decimals.len() < COMPARED_DECIMALS) else {
            return;
        };
        let (major, minor) = text.split_once('.').unwrap_or_default();
        let first = decimals.entry(numeral.to_float().to_bits()).or_insert_with(|| text.to_owned());
        let has_minor = !minor.trim_end_matches('0').is_empty();
        if first != text && has_minor && self.collision.is_none() {
            self.collision = Some((Tally { count: 1, line, text: text.to_owned() }, first.clone()));
        }
        if has_minor && minor.ends_with('0') {
            self.padded.add(line, text);
        }
        self.has_one_place |= minor.len() == 1;
        self.has_amount |= major.len() > 2 || major.starts_with('-') || minor.len() > 1 && minor.starts_with('0');
    }

    fn observe_date(&mut self, text: &str, line: u32, may_be: bool) {
        let day_first = may_be.then(|| Date::read(text, Spelling::Dmy)).flatten();
        let is_iso = text.get(..10).and_then(dates::iso).is_some();
        let readings = [day_first, if is_iso || !may_be { day_first } else { Date::read(text, Spelling::Mdy) }];
        for (fit, date) in self.dates.iter_mut().zip(readings) {
            let Some(date) = date else {
                fit.misfits.add(line, text);
                continue;
            };
            if date.is_doubtful {
                fit.doubtful.add(line, text);
            } else if !is_iso || date.offset.is_some() || text.as_bytes().get(10) != Some(&b' ') || text.len() != 19 {
                fit.respelled.add(line, text);
            }
            fit.note_year(date, line, text);
        }
        if may_be && !is_iso && text.get(..2).is_some_and(|start| start.parse::<u8>().is_ok()) {
            Date::read(text, Spelling::Ymd).into_iter().for_each(|date| self.year_first.note_year(date, line, text));
        }
        match readings[0].or(readings[1]) {
            Some(date) if date.offset.is_some() => self.zoned.add(line, text),
            Some(_) if text.contains(':') => self.unzoned.add(line, text),
            _ => {}
        }
        if matches!(readings, [Some(a), Some(b)] if a != b) {
            self.ambiguous_date.add(line, text);
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.values += later.values;
        self.forms |= later.forms;
        self.missing.merge(later.missing);
        self.uncalculated.merge(later.uncalculated);
        self.zoned.merge(later.zoned);
        self.unzoned.merge(later.unzoned);
        self.padded.merge(later.padded);
        self.has_negative |= later.has_negative;
        self.has_one_place |= later.has_one_place;
        self.has_amount |= later.has_amount;
        self.ambiguous_number.merge(later.ambiguous_number);
        self.ambiguous_date.merge(later.ambiguous_date);
        self.truths.merge(later.truths);
        self.clocks.merge(later.clocks);
        self.year_first.merge(later.year_first);
        let fits = self.numbers.iter_mut().chain(&mut self.dates);
        fits.zip(later.numbers.into_iter().chain(later.dates)).for_each(|(fit, later)| fit.merge(later));
        later.units.iter().for_each(|(unit, first)| self.note_unit(unit, first.line, &first.text));
        self.collision = self.collision.take().or(later.collision);
    }
}

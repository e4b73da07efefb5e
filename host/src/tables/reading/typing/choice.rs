//! From a guess about a column, and what was stated or loaded before, to how its cells are read.

use super::Reading;
use super::evidence::Evidence;
use super::guessing::written;
use crate::model::{Column, ColumnType, Spelling};
use crate::tables::reading::grid::{Cell, Form};

/// Words in the names of columns.
const DATES: &str = "date day since until due born dob start end created hired on at";
const BIRTHS: &str = "born birth birthday birthdate dob geburtsdatum naissance";

pub enum Guess {
    /// It has no value yet.
    Unknown,
    Sure(ColumnType, Option<Spelling>),
    /// Its cells are of this type in either of two spellings, and another file may say which.
    Ambiguous(ColumnType),
    /// Text, though it looks like another type. This says why, and what to do.
    Spoilt(String),
    InDoubt(Doubt),
}

/// Why a column cannot be read until the caller says how.
pub struct Doubt {
    pub line: u32,
    pub why: String,
    /// Each is a condition, and the type to state if that holds.
    pub ways: Vec<(&'static str, String)>,
}

/// One column of one file.
pub struct Choice<'a> {
    pub name: &'a str,
    pub evidence: &'a Evidence,
    pub separator: Option<u8>,
    /// The format gives each cell's type, and a guess changes none but dates.
    pub is_typed: bool,
    /// The spellings that the file's other columns show.
    pub elsewhere: &'a [Spelling],
}

impl Choice<'_> {
    /// Fills in the type of a column that has none, and its spelling. `notes` get the guesses that went ahead.
    pub fn settle(
        &self,
        column: &mut Column,
        is_spelling_stated: bool,
        notes: &mut Vec<String>,
    ) -> Result<Reading, Doubt> {
        self.must_be_calculated(column)?;
        let was_known = column.kind.is_some();
        self.settle_type(column, notes)?;
        let mut kind = column.kind.unwrap_or(ColumnType::Any);
        if !is_spelling_stated {
            column.spelling = match (self.own_spelling(kind), column.spelling) {
                // One mistyped cell must not change how all the others are read.
                (Ok(_), Some(earlier)) if column.is_stated => Some(earlier),
                (Ok(_), None) if column.is_stated && kind == ColumnType::Text => None,
                (Ok(own), earlier) => own.or(earlier),
                (Err(doubt), None) => return Err(doubt),
                (Err(doubt), Some(earlier)) => {
                    let note = || {
                        format!("is read as {}, like the predicate's other rows, though {}.", earlier.word(), doubt.why)
                    };
                    notes.extend((!column.is_stated).then(note));
                    Some(earlier)
                }
            };
        }
        let fit = &self.evidence.numbers[usize::from(column.spelling == Some(Spelling::Comma))];
        // The integers that it has are numbers too, so they stay as they are.
        if kind == ColumnType::Integer && !column.is_stated && fit.not_whole > 0 {
            kind = *column.kind.insert(self.type_of_fractions(fit));
        }
        let would_drop_signs = if column.is_stated { kind == ColumnType::Any } else { kind.is_numeric() && was_known };
        if let Some((second, why)) = self.mixed_units().filter(|_| would_drop_signs) {
            let ways = vec![("that matters", "text".to_owned()), ("not", "decimal".to_owned())];
            return Err(Doubt { line: second.line, why, ways });
        }
        if kind.is_numeric() && !column.is_stated {
            self.keep_currency(column, kind)?;
        }
        if kind == ColumnType::Date && column.first_year.is_none() {
            self.must_show_century(column.spelling)?;
        }
        let reading =
            Reading { kind, spelling: column.spelling, first_year: column.first_year, is_lenient: column.is_stated };
        notes.extend(self.respelling(reading).filter(|_| !column.is_stated));
        notes.extend(self.missing_values(column.kind));
        notes.extend(self.day_counts().filter(|_| kind == ColumnType::Integer && !column.is_stated));
        Ok(reading)
    }

    fn settle_type(&self, column: &mut Column, notes: &mut Vec<String>) -> Result<(), Doubt> {
        let text = Some(ColumnType::Text);
        match (column.kind, self.guess()) {
            (None, Guess::Sure(kind, _)) => {
                column.kind = Some(kind);
                if let Some(stray) =
                    Some(&self.evidence.numbers[0].misfits).filter(|_| kind == ColumnType::Any && !self.is_typed)
                {
                    let text = self.argument(ColumnType::Text, None);
                    notes.push(format!(
                        "has numbers, and text such as {}. For text in every cell, pass {text}.",
                        stray.example()
                    ));
                }
            }
            // A goal that orders such text, or matches it with a date, is refused. The other columns are of use meanwhile.
            (None, Guess::Ambiguous(ColumnType::Date)) => {
                column.kind = text;
                let [first, second] =
                    [Spelling::Dmy, Spelling::Mdy].map(|it| self.argument(ColumnType::Date, Some(it)));
                let doubt = self.own_spelling(ColumnType::Date).err();
                notes.extend(doubt.map(|doubt| format!("stays text, since {}. Pass {first} or {second}.", doubt.why)));
            }
            (None, Guess::Ambiguous(kind)) => column.kind = Some(kind),
            (None, Guess::InDoubt(doubt)) => return Err(doubt),
            (None, Guess::Spoilt(why)) => {
                column.kind = text;
                notes.push(format!("stays text, since {why}."));
            }
            (Some(ColumnType::Text), Guess::Sure(kind, _) | Guess::Ambiguous(kind))
                if !column.is_stated && !matches!(kind, ColumnType::Text | ColumnType::Any) =>
            {
                notes.push(format!(
                    "is text here as it is in this predicate's other rows or earlier ones. To change that, pass {}.",
                    self.argument(kind, None)
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn must_be_calculated(&self, column: &Column) -> Result<(), Doubt> {
        let formulas = &self.evidence.uncalculated;
        if formulas.count == 0 || column.is_stated && matches!(column.kind, Some(ColumnType::Any | ColumnType::Text)) {
            return Ok(());
        }
        let why = format!(
            "the formula on line {} was never calculated, as the program that wrote the workbook left that to a spreadsheet. \
             Open it in one, recalculate it, and save it",
            formulas.line
        );
        Err(Doubt { line: formulas.line, why, ways: vec![("its formulas may be missing values", "any".to_owned())] })
    }

    fn must_show_century(&self, order: Option<Spelling>) -> Result<(), Doubt> {
        let fit = match order {
            Some(Spelling::Ymd) => &self.evidence.year_first,
            _ => &self.evidence.dates[usize::from(order == Some(Spelling::Mdy))],
        };
        let has_old_or_young = self.is_named(BIRTHS) && fit.years & ((1 << 70) - 1) != 0;
        let Some(cell) =
            [&fit.far, &fit.short].into_iter().take(1 + usize::from(has_old_or_young)).find(|it| it.count > 0)
        else {
            return Ok(());
        };
        let from =
            |year| format!("date({}from {year})", order.map(|order| format!("{} ", order.word())).unwrap_or_default());
        let ways = vec![("the years are 1930 to 2029", from(1930)), ("they are 1970 to 2069", from(1970))];
        Err(Doubt { line: cell.line, why: format!("{} does not show its century", cell.example()), ways })
    }

    /// Dollars from one file must not be added to pounds from another.
    fn keep_currency(&self, column: &mut Column, kind: ColumnType) -> Result<(), Doubt> {
        let mut currencies = self.evidence.units.iter().filter(|(unit, _)| !matches!(*unit, "" | "%"));
        let Some((own, first)) = currencies.next() else { return Ok(()) };
        let known = column.currency.get_or_insert_with(|| (*own).to_owned());
        if known == own {
            return Ok(());
        }
        let why = format!(
            "{} is not in {known}, as the amounts of this predicate are. Load it as another `predicate`",
            first.example()
        );
        Err(Doubt { line: first.line, why, ways: vec![("the currency does not matter", written(kind, None))] })
    }

    pub(super) fn is_named(&self, words: &str) -> bool {
        self.name.split('_').any(|own| words.split(' ').any(|word| word == own))
    }

    pub(super) fn argument(&self, kind: ColumnType, spelling: Option<Spelling>) -> String {
        format!("`columns` as \"{}:{}\"", self.name, written(kind, spelling))
    }

    fn respelling(&self, reading: Reading) -> Option<String> {
        let second = usize::from(matches!(reading.spelling, Some(Spelling::Comma | Spelling::Mdy)));
        let fit = match reading.kind {
            ColumnType::Date => &self.evidence.dates[second],
            ColumnType::Boolean => &self.evidence.truths,
            ColumnType::Text if reading.spelling == Some(Spelling::Time) => &self.evidence.clocks,
            kind if kind.is_numeric() => &self.evidence.numbers[second],
            _ => return None,
        };
        let (text, mut room) = (&fit.respelled.text, String::new());
        let loaded = reading.value(Cell { form: Form::Typed, text }, &mut room).filter(|_| fit.respelled.count > 0)?;
        Some(format!(
            "is respelled: {text} is loaded as {loaded}{}. Passing {} keeps its cells as they are.",
            if self.evidence.zoned.count > 0 { ", in UTC" } else { "" },
            self.argument(ColumnType::Text, None)
        ))
    }

    /// A spreadsheet saves a date that has lost its format as the days since 1899.
    fn day_counts(&self) -> Option<String> {
        let first = &self.evidence.units.first()?.1;
        let is_recent = first.text.parse().is_ok_and(|days: u32| (15_000..65_000).contains(&days));
        (is_recent && self.is_named(DATES)).then(|| {
            let argument = self.argument(ColumnType::Date, None);
            format!(
                "has integers, but {} may be a spreadsheet's count of days. For dates, pass {argument}.",
                first.example()
            )
        })
    }

    fn missing_values(&self, kind: Option<ColumnType>) -> Option<String> {
        let missing = Some(&self.evidence.missing).filter(|missing| missing.count > 0)?;
        kind.filter(|kind| !matches!(kind, ColumnType::Text | ColumnType::Any))?;
        let others = if missing.count > 1 { format!(", and {} more", missing.count - 1) } else { String::new() };
        Some(format!("has a missing value, {}{others}. Rules can test for it with missing/1.", missing.example()))
    }
}

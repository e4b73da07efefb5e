//! From the evidence about a column to its type, and to what its user should be told.

use super::evidence::{Evidence, Fit, Tally};
use super::{Reading, UNCALCULATED};
use crate::model::{Column, ColumnType, Spelling};
use crate::tables::grid::{Cell, Form};

const ORDERS: [Spelling; 2] = [Spelling::Dmy, Spelling::Mdy];
const DATE_WORDS: [&str; 13] =
    ["date", "day", "since", "until", "due", "born", "dob", "start", "end", "created", "hired", "on", "at"];

pub enum Guess {
    /// It has no value yet.
    Unknown,
    Sure(ColumnType, Option<Spelling>),
    /// Its cells are of this type in either of two spellings, and it is text unless something says which.
    Ambiguous(ColumnType),
    /// Text, though it looks like another type. This says why, and what to do.
    Spoilt(String),
}

/// One column of one file.
pub struct Choice<'a> {
    pub name: &'a str,
    pub evidence: &'a Evidence,
    pub separator: Option<u8>,
    /// The format gives each cell's type, and a guess changes none.
    pub is_typed: bool,
}

impl Choice<'_> {
    pub fn guess(&self) -> Guess {
        let evidence = self.evidence;
        let guess = match () {
            () if evidence.values == 0 => return Guess::Unknown,
            () if evidence.has(Form::Nested) => return Guess::Sure(ColumnType::Any, None),
            () if evidence.truths.misfits.count == 0 => Some(Guess::Sure(ColumnType::Boolean, None)),
            () => self.guess_number().or_else(|| self.guess_date()),
        };
        if !self.is_typed || !evidence.has(Form::Text) {
            let mixed = if self.is_typed { ColumnType::Any } else { ColumnType::Text };
            return guess
                .filter(|guess| !self.is_typed || matches!(guess, Guess::Sure(..)))
                .unwrap_or(Guess::Sure(mixed, None));
        }
        match guess {
            _ if [Form::Number, Form::Float, Form::Decimal, Form::Boolean]
                .into_iter()
                .any(|form| evidence.has(form)) =>
            {
                Guess::Sure(ColumnType::Any, None)
            }
            Some(Guess::Sure(ColumnType::Date, _))
                if evidence.dates[0].respelled.count + evidence.dates[1].respelled.count == 0 =>
            {
                Guess::Sure(ColumnType::Date, None)
            }
            Some(Guess::Sure(kind, _) | Guess::Ambiguous(kind)) => Guess::Spoilt(format!(
                "the file has its values as strings. To convert them, pass {}",
                self.argument(kind, None)
            )),
            _ => Guess::Sure(ColumnType::Text, None),
        }
    }

    fn guess_number(&self) -> Option<Guess> {
        let evidence = self.evidence;
        let (mark, fit) = better(&evidence.numbers, Spelling::OF_NUMBERS);
        let has_fractions = fit.fractions > 0 || evidence.has(Form::Decimal);
        let kind = if has_fractions { self.type_of_fractions(fit) } else { ColumnType::Integer };
        let spoilt = |why: String| {
            Some(Guess::Spoilt(format!(
                "{why}. For numbers, pass {}",
                self.argument(kind, Some(mark).filter(|mark| *mark == Spelling::Comma))
            )))
        };
        if fit.misfits.count > 0 {
            return self.spoilt_by(&fit.misfits, "a number");
        }
        let has_unit = evidence.units.iter().any(|(unit, _)| !unit.is_empty());
        let doubtful = Some(&fit.doubtful).filter(|tally| tally.count > 0);
        if let Some(tally) =
            doubtful.or(Some(&fit.spaced).filter(|tally| tally.count > 0 && fit.fractions == 0 && !has_unit))
        {
            let is_rare = tally.count * 2 <= evidence.values;
            return spoilt(format!("{} is not a plain number", tally.example()))
                .filter(|_| is_rare || fit.fractions > 0);
        }
        if let Some(both) = self.mixed_units() {
            return spoilt(both);
        }
        if let Some((first, second)) = evidence.collision.as_ref().filter(|_| fit.respelled.count == 0) {
            return spoilt(format!("{first} and {second} would become one number"));
        }
        let is_list = mark == Spelling::Comma && self.separator != Some(b';') && !has_unit;
        if is_list && fit.respelled.count == 1 && evidence.values > 1 && !fit.respelled.text.contains('.') {
            return spoilt(format!("{} is its only cell with a comma", fit.respelled.example()));
        }
        Some(match self.own_spelling(kind) {
            Ok(spelling) => Guess::Sure(kind, spelling),
            Err(_) => Guess::Ambiguous(ColumnType::Decimal),
        })
    }

    fn type_of_fractions(&self, fit: &Fit) -> ColumnType {
        if self.evidence.has(Form::Float) || fit.scientific > 0 { ColumnType::Number } else { ColumnType::Decimal }
    }

    /// An amount may leave its currency out, but 5 beside 5% could mean either.
    fn mixed_units(&self) -> Option<String> {
        let units = &self.evidence.units;
        let has_percentage = units.iter().any(|(unit, _)| *unit == "%");
        let mut units = units.iter().filter(|(unit, _)| has_percentage || !unit.is_empty());
        Some(format!("{} and {} have different units", units.next()?.1.example(), units.next()?.1.example()))
    }

    fn guess_date(&self) -> Option<Guess> {
        let (order, fit) = better(&self.evidence.dates, ORDERS);
        if fit.misfits.count > 0 {
            return self.spoilt_by(&fit.misfits, "a date");
        }
        if fit.doubtful.count > 0 {
            let sorts_as_it_is = fit.respelled.count == 0
                && !fit.doubtful.text.contains('T')
                && super::dates::iso(fit.doubtful.text.get(..10).unwrap_or_default()).is_some();
            let (example, argument) = (fit.doubtful.example(), self.argument(ColumnType::Date, Some(order)));
            let why = format!(
                "{example} has a time, or a year of two digits. For dates that compare with others, pass {argument}"
            );
            return (!sorts_as_it_is).then_some(Guess::Spoilt(why));
        }
        Some(
            self.own_spelling(ColumnType::Date)
                .map_or(Guess::Ambiguous(ColumnType::Date), |it| Guess::Sure(ColumnType::Date, it)),
        )
    }

    /// Where at least half the cells fit.
    fn spoilt_by(&self, misfits: &Tally, what: &str) -> Option<Guess> {
        let each = if what == "a number" {
            format!(", or pass {}", self.argument(ColumnType::Any, None))
        } else {
            String::new()
        };
        let why = || {
            format!(
                "{} is not {what}. Mend or empty that cell and state the type in `columns`{each}",
                misfits.example()
            )
        };
        (misfits.count * 2 <= self.evidence.values).then(|| Guess::Spoilt(why()))
    }

    /// The spelling that the cells themselves show, which is `None` where it makes no difference. An
    /// error says that they can be read in two ways.
    fn own_spelling(&self, kind: ColumnType) -> Result<Option<Spelling>, String> {
        let evidence = self.evidence;
        let (fits, spellings, ambiguous, doubt) = match kind {
            ColumnType::Date => (&evidence.dates, ORDERS, &evidence.ambiguous_date, "the day or the month first"),
            _ if kind.is_numeric() => (
                &evidence.numbers,
                Spelling::OF_NUMBERS,
                &evidence.ambiguous_number,
                "a decimal mark or a thousands mark",
            ),
            _ => return Ok(None),
        };
        // Where commas could separate cells, 1.234 is a decimal.
        let is_plain = kind.is_numeric() && fits[0].respelled.count == 0 && self.separator != Some(b';');
        match () {
            () if fits[0].misfits.count != fits[1].misfits.count => Ok(Some(better(fits, spellings).0)),
            () if ambiguous.count == 0 => Ok(None),
            () if is_plain => Ok(Some(Spelling::Point)),
            () => {
                let [first, second] = spellings.map(|spelling| self.argument(kind, Some(spelling)));
                Err(format!("{} could have {doubt}. Pass {first} or {second}", ambiguous.example()))
            }
        }
    }

    fn argument(&self, kind: ColumnType, spelling: Option<Spelling>) -> String {
        let spelling = spelling.map(|spelling| format!("({})", spelling.word())).unwrap_or_default();
        format!("`columns` as \"{}:{}{spelling}\"", self.name, kind.word())
    }

    /// Fills in the type of a column that has none, and its spelling. `notes` get each guess that
    /// could change an answer. An error says why the cells cannot be read as the type that it has.
    pub fn settle(
        &self,
        column: &mut Column,
        is_spelling_stated: bool,
        notes: &mut Vec<String>,
    ) -> Result<Reading, String> {
        let (guess, was_known) = (self.guess(), column.kind.is_some());
        let text = Some(ColumnType::Text);
        match (column.kind, &guess) {
            (_, Guess::Unknown) => {}
            (None, Guess::Sure(kind, _)) => column.kind = Some(*kind),
            (None, Guess::Ambiguous(kind)) => {
                column.kind = text;
                notes.extend(self.own_spelling(*kind).err().map(|doubt| format!("stays text, since {doubt}.")));
            }
            (None, Guess::Spoilt(why)) => {
                column.kind = text;
                notes.push(format!("stays text, since {why}."));
            }
            (Some(ColumnType::Text), Guess::Sure(kind, _) | Guess::Ambiguous(kind))
                if !column.is_stated && !matches!(kind, ColumnType::Text | ColumnType::Any) =>
            {
                notes.push(format!(
                    "is text here as it is in this predicate's other rows or earlier ones. To change that, pass {}.",
                    self.argument(*kind, None)
                ));
            }
            _ => {}
        }
        let mut kind = column.kind.unwrap_or(ColumnType::Any);
        if !is_spelling_stated {
            column.spelling = match (self.own_spelling(kind), column.spelling) {
                // One mistyped cell must not change how all the others are read.
                (Ok(_), Some(earlier)) if column.is_stated => Some(earlier),
                (Ok(own), earlier) => own.or(earlier),
                (Err(doubt), None) => return Err(doubt),
                (Err(doubt), Some(earlier)) => {
                    notes.extend((!column.is_stated).then(|| {
                        format!("is read as {}, like the other rows, though {doubt} to settle it.", earlier.word())
                    }));
                    Some(earlier)
                }
            };
        }
        let fit = &self.evidence.numbers[usize::from(column.spelling == Some(Spelling::Comma))];
        // The integers that it has are numbers too, so they stay as they are.
        if kind == ColumnType::Integer && !column.is_stated && fit.not_whole > 0 {
            kind = *column.kind.insert(self.type_of_fractions(fit));
        }
        if let Some(both) = self.mixed_units().filter(|_| kind.is_numeric() && was_known && !column.is_stated) {
            return Err(format!("{both}. To read them all the same, pass {}", self.argument(kind, None)));
        }
        if kind.is_numeric() && !column.is_stated {
            self.keep_currency(column, kind)?;
        }
        let reading = Reading { kind, spelling: column.spelling, is_lenient: column.is_stated };
        notes.extend(self.respelling(reading).filter(|_| !column.is_stated));
        notes.extend(self.missing_values(column.kind));
        notes.extend(self.day_counts().filter(|_| kind == ColumnType::Integer && !column.is_stated));
        Ok(reading)
    }

    /// Dollars from one file must not be added to pounds from another.
    fn keep_currency(&self, column: &mut Column, kind: ColumnType) -> Result<(), String> {
        let mut currencies = self.evidence.units.iter().filter(|(unit, _)| !matches!(*unit, "" | "%"));
        let Some((own, first)) = currencies.next() else { return Ok(()) };
        let known = column.currency.get_or_insert_with(|| (*own).to_owned());
        if known == own {
            return Ok(());
        }
        Err(format!(
            "{} is not in {known}, as the amounts of this predicate are. Load it as another `predicate`, or to drop the signs, pass {}",
            first.example(),
            self.argument(kind, None)
        ))
    }

    fn respelling(&self, reading: Reading) -> Option<String> {
        let second = usize::from(matches!(reading.spelling, Some(Spelling::Comma | Spelling::Mdy)));
        let fit = match reading.kind {
            ColumnType::Date => &self.evidence.dates[second],
            ColumnType::Boolean => &self.evidence.truths,
            kind if kind.is_numeric() => &self.evidence.numbers[second],
            _ => return None,
        };
        let (text, mut room) = (&fit.respelled.text, String::new());
        let loaded = reading.value(Cell { form: Form::Typed, text }, &mut room).filter(|_| fit.respelled.count > 0)?;
        Some(format!(
            "is respelled: {text} is loaded as {loaded}. Passing {} keeps its cells as they are.",
            self.argument(ColumnType::Text, None)
        ))
    }

    /// A spreadsheet saves a date that has lost its format as the days since 1899.
    fn day_counts(&self) -> Option<String> {
        let first = &self.evidence.units.first()?.1;
        let is_recent = first.text.parse().is_ok_and(|days: u32| (15_000..65_000).contains(&days));
        (is_recent && self.name.split('_').any(|word| DATE_WORDS.contains(&word))).then(|| {
            let argument = self.argument(ColumnType::Date, None);
            format!(
                "has integers, but {} may be a spreadsheet's count of days. For dates, pass {argument}.",
                first.example()
            )
        })
    }

    fn missing_values(&self, kind: Option<ColumnType>) -> Option<String> {
        let missing = Some(&self.evidence.missing).filter(|missing| missing.count > 0)?;
        if missing.text == UNCALCULATED {
            let line = missing.line;
            return Some(format!(
                "has a formula with no saved value on line {line}, which is loaded as {UNCALCULATED}. Open the workbook, save it, and load it again."
            ));
        }
        kind.filter(|kind| !matches!(kind, ColumnType::Text | ColumnType::Any))?;
        let others = if missing.count > 1 { format!(", and {} more", missing.count - 1) } else { String::new() };
        Some(format!("has a missing value, {}{others}. Rules can test for it with missing/1.", missing.example()))
    }
}

/// The first, unless more cells fit the second.
fn better(fits: &[Fit; 2], spellings: [Spelling; 2]) -> (Spelling, &Fit) {
    let index = usize::from(fits[1].misfits.count < fits[0].misfits.count);
    (spellings[index], &fits[index])
}

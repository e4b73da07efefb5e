//! The type that a column's cells show.

use super::choice::{Choice, Doubt, Guess};
use super::evidence::{Fit, Tally};
use super::is_code;
use crate::model::{ColumnType, Spelling};
use crate::tables::reading::grid::Form;

const ORDERS: [Spelling; 2] = [Spelling::Dmy, Spelling::Mdy];
/// Words in the names of columns.
const CODES: &str = "id code no number ref sku zip postcode version ver release revision rev build section clause paragraph \
    chapter item step wbs";
const AMOUNTS: &str = "amount price cost total fee pay paid salary balance rate value net gross tax vat weight sum";
const TIMES: &str =
    "time start starts end ends begin finish from to until at open opens close closes arrival departure in out";
/// An amount may leave these out, but with one of them the comma is no decimal mark.
const POINT_CURRENCIES: [&str; 6] = ["$", "US$", "£", "¥", "₹", "₩"];

impl Choice<'_> {
    pub fn guess(&self) -> Guess {
        let evidence = self.evidence;
        let guess = match () {
            () if evidence.values == 0 => return Guess::Unknown,
            () if evidence.has(Form::Nested) => return Guess::Sure(ColumnType::Any, None),
            () if self.has_clocks() => return Guess::Sure(ColumnType::Text, Some(Spelling::Time)),
            // Its format makes it a code.
            () if evidence.has(Form::Text) && !self.is_typed => None,
            () if evidence.truths.misfits.count == 0 => Some(Guess::Sure(ColumnType::Boolean, None)),
            () => self.guess_number().or_else(|| self.guess_date()),
        };
        if !self.is_typed {
            return guess.unwrap_or(Guess::Sure(ColumnType::Text, None));
        }
        let has_values =
            [Form::Number, Form::Float, Form::Decimal, Form::Boolean].into_iter().any(|it| evidence.has(it));
        let has_dates = evidence.dates.iter().any(|fit| fit.misfits.count == 0);
        match guess {
            Some(guess @ Guess::Sure(..)) if !evidence.has(Form::Text) => guess,
            _ if has_values || !evidence.has(Form::Text) => Guess::Sure(ColumnType::Any, None),
            // These formats have no other way to write a date than as a string.
            Some(guess) if has_dates => guess,
            Some(Guess::Sure(kind, _) | Guess::Ambiguous(kind)) if kind != ColumnType::Any => Guess::Spoilt(format!(
                "the file has its values as strings. To convert them, pass {}",
                self.argument(kind, None)
            )),
            _ => Guess::Sure(ColumnType::Text, None),
        }
    }

    /// 3:16 may be a verse or a score, unless its column's name or its spelling says that it is a time.
    fn has_clocks(&self) -> bool {
        let Fit { misfits, respelled, .. } = &self.evidence.clocks;
        misfits.count == 0 && respelled.count > 0 && (self.is_named(TIMES) || respelled.text.len() > 5)
    }

    fn guess_number(&self) -> Option<Guess> {
        let evidence = self.evidence;
        let (mark, fit) = better(&evidence.numbers, Spelling::OF_NUMBERS);
        let has_fractions = fit.fractions > 0 || evidence.has(Form::Decimal);
        let kind = if has_fractions { self.type_of_fractions(fit) } else { ColumnType::Integer };
        let spelling = Some(mark).filter(|mark| *mark == Spelling::Comma);
        let spoilt =
            |why: String| Some(Guess::Spoilt(format!("{why}. For numbers, pass {}", self.argument(kind, spelling))));
        if fit.misfits.count > 0 {
            return (fit.misfits.count * 2 <= evidence.values).then(|| self.among_numbers(fit, spelling));
        }
        let is_amount = fit.fractions > 0 || self.has_unit();
        let odd =
            [(&fit.doubtful, true), (&fit.with_plus, !evidence.has_negative && !is_amount), (&fit.spaced, !is_amount)];
        if let Some((tally, _)) = odd.into_iter().find(|(tally, counts)| *counts && tally.count > 0) {
            let is_rare = tally.count * 2 <= evidence.values;
            return spoilt(format!("{} is not a plain number", tally.example()))
                .filter(|_| is_rare || fit.fractions > 0);
        }
        if let Some((_, both)) = self.mixed_units() {
            return spoilt(both);
        }
        if fit.respelled.count == 0 && !evidence.has_amount && !self.is_named(AMOUNTS) {
            if self.is_named(CODES) && evidence.padded.count > 0 && evidence.has_one_place {
                return spoilt(format!("{} would lose its zero", evidence.padded.example()));
            }
            if let Some((second, first)) = &evidence.collision {
                let ways =
                    vec![("they are amounts", written(kind, None)), ("they are versions or codes", "text".to_owned())];
                let why = format!("{first} and {} would become one number", second.example());
                return Some(Guess::InDoubt(Doubt { line: second.line, why, ways }));
            }
        }
        Some(self.commas_in_lists(fit, spelling).unwrap_or_else(|| match self.own_spelling(kind) {
            Ok(spelling) => Guess::Sure(kind, spelling),
            Err(_) => Guess::Ambiguous(ColumnType::Decimal),
        }))
    }

    /// Half of the cells or more are numbers, but not all.
    fn among_numbers(&self, fit: &Fit, spelling: Option<Spelling>) -> Guess {
        let (stray, is_measured) = (&fit.misfits, fit.fractions > 0 && spelling.is_none() || self.has_unit());
        let is_rare = stray.count * 10 <= self.evidence.values;
        let are_codes = fit.doubtful.count + fit.with_plus.count + fit.spaced.count > 0
            || !self.has_unit()
                && (self.is_named(CODES)
                    || is_code(&stray.text) && !(is_measured && (is_rare || self.is_named(AMOUNTS))));
        if are_codes || self.mixed_units().is_some() {
            let any = self.argument(ColumnType::Any, None);
            return Guess::Spoilt(format!(
                "{} is not a number. For numbers in the other cells, pass {any}",
                stray.example()
            ));
        }
        if !is_measured && fit.respelled.count == 0 {
            return Guess::Sure(ColumnType::Any, None);
        }
        let ways = vec![
            ("that cell is meant as it is", written(ColumnType::Any, spelling)),
            ("none are amounts", "text".to_owned()),
        ];
        let why =
            format!("{} is not a number, though most cells are. Mend or empty it, if it is a slip", stray.example());
        Guess::InDoubt(Doubt { line: stray.line, why, ways })
    }

    /// `2,4` among whole numbers may be two of them.
    fn commas_in_lists(&self, fit: &Fit, spelling: Option<Spelling>) -> Option<Guess> {
        let is_vouched = self.separator == Some(b';')
            || self.has_unit()
            || self.elsewhere_has_commas()
            || fit.respelled.text.contains('.');
        let (commas, values) = (&fit.respelled, self.evidence.values);
        if spelling.is_none() || is_vouched || commas.count * 3 >= values * 2 || commas.text.starts_with("0,") {
            return None;
        }
        if commas.count * 3 <= values && !self.is_named(AMOUNTS) {
            return Some(Guess::Sure(ColumnType::Any, None));
        }
        let ways =
            vec![("it is a decimal", written(ColumnType::Decimal, spelling)), ("it is a list", "text".to_owned())];
        Some(Guess::InDoubt(Doubt {
            line: commas.line,
            why: format!("{} is among whole numbers", commas.example()),
            ways,
        }))
    }

    fn elsewhere_has_commas(&self) -> bool {
        self.elsewhere.contains(&Spelling::Comma)
    }

    pub(super) fn type_of_fractions(&self, fit: &Fit) -> ColumnType {
        if self.evidence.has(Form::Float) || fit.scientific > 0 { ColumnType::Number } else { ColumnType::Decimal }
    }

    fn has_unit(&self) -> bool {
        self.evidence.units.iter().any(|(unit, _)| !unit.is_empty())
    }

    /// An amount may leave its currency out, but 5 beside 5% could mean either.
    pub(super) fn mixed_units(&self) -> Option<(&Tally, String)> {
        let units = &self.evidence.units;
        let has_percentage = units.iter().any(|(unit, _)| *unit == "%");
        let mut units = units.iter().filter(|(unit, _)| has_percentage || !unit.is_empty());
        let (first, second) = (&units.next()?.1, &units.next()?.1);
        let what = if has_percentage { "units" } else { "currencies" };
        Some((second, format!("{} and {} have different {what}", first.example(), second.example())))
    }

    fn guess_date(&self) -> Option<Guess> {
        let evidence = self.evidence;
        let (order, fit) = better(&evidence.dates, ORDERS);
        if fit.misfits.count > 0 {
            let why = format!("{} is not a date. Mend or empty that cell", fit.misfits.example());
            return (fit.misfits.count * 2 <= evidence.values).then_some(Guess::Spoilt(why));
        }
        let Ok(spelling) = self.own_spelling(ColumnType::Date) else { return Some(Guess::Ambiguous(ColumnType::Date)) };
        // In 26/01/31, the part that varies less is the year.
        let has_year_last = fit.short.count == 0
            || order == Spelling::Mdy
            || fit.short.text.contains(char::is_alphabetic)
            || fit.years >> 32 != 0
            || fit.years.count_ones() < fit.days.count_ones();
        if fit.doubtful.count > 0 || !has_year_last {
            let [first, second] = [order, Spelling::Ymd].map(|order| self.argument(ColumnType::Date, Some(order)));
            let example = fit.short.example();
            return Some(Guess::Spoilt(format!(
                "{example} does not show which part is the year. For dates, pass {first} or {second}"
            )));
        }
        if evidence.zoned.count > 0 && evidence.unzoned.count > 0 {
            let why =
                format!("{} has a time zone, and {} has none", evidence.zoned.example(), evidence.unzoned.example());
            let ways =
                vec![("those with none are in UTC", written(ColumnType::Date, spelling)), ("not", "text".to_owned())];
            return Some(Guess::InDoubt(Doubt { line: evidence.unzoned.line, why, ways }));
        }
        Some(Guess::Sure(ColumnType::Date, spelling))
    }

    /// The spelling that so many of its cells show that the file's other columns may follow it.
    pub fn shown_spelling(&self) -> Option<Spelling> {
        let shown = |fits: &[Fit; 2], spellings| {
            let (spelling, fit) = better(fits, spellings);
            let others = fits[0].misfits.count.max(fits[1].misfits.count);
            let is_plain_enough = spelling != Spelling::Comma || others * 3 >= self.evidence.values * 2;
            (fit.misfits.count == 0 && others > 0 && is_plain_enough).then_some(spelling)
        };
        let is_typed_in = self.evidence.has(Form::Typed) || self.evidence.has(Form::Text);
        shown(&self.evidence.numbers, Spelling::OF_NUMBERS)
            .or_else(|| shown(&self.evidence.dates, ORDERS))
            .filter(|_| is_typed_in)
    }

    /// The spelling that the file shows, which is `None` where it makes no difference. An error says that its cells can be read in two ways.
    pub(super) fn own_spelling(&self, kind: ColumnType) -> Result<Option<Spelling>, Doubt> {
        let evidence = self.evidence;
        let (fits, spellings, ambiguous) = match kind {
            ColumnType::Date => (&evidence.dates, ORDERS, &evidence.ambiguous_date),
            _ if kind.is_numeric() => (&evidence.numbers, Spelling::OF_NUMBERS, &evidence.ambiguous_number),
            ColumnType::Text => return Ok(self.has_clocks().then_some(Spelling::Time)),
            _ => return Ok(None),
        };
        if fits[0].misfits.count != fits[1].misfits.count {
            return Ok(Some(better(fits, spellings).0));
        }
        if ambiguous.count == 0 {
            return Ok(None);
        }
        let usual = match kind {
            // Nobody who puts the month first writes points between the parts.
            ColumnType::Date => {
                ambiguous.text.get(..6).is_some_and(|start| start.matches('.').count() == 2).then_some(Spelling::Dmy)
            }
            _ => self.has_usual_point().then_some(Spelling::Point),
        };
        if let Some(spelling) = spellings.into_iter().find(|spelling| self.elsewhere.contains(spelling)).or(usual) {
            return Ok(Some(spelling));
        }
        let (doubt, conditions) = match kind {
            ColumnType::Date => ("the day or the month first", ["the day comes first", "the month does"]),
            _ => ("a decimal mark or a thousands mark", ["the decimal mark is a point", "it is a comma"]),
        };
        let ways = conditions.into_iter().zip(spellings.map(|spelling| written(kind, Some(spelling)))).collect();
        Err(Doubt { line: ambiguous.line, why: format!("{} could have {doubt}", ambiguous.example()), ways })
    }

    /// Where commas could part the cells, 1.234 is a decimal. Where they do, "1,234" beside 870 is over a thousand.
    fn has_usual_point(&self) -> bool {
        let (evidence, grouped) = (self.evidence, self.evidence.numbers[0].respelled.count);
        grouped == 0 && self.separator != Some(b';')
            || self.separator == Some(b',') && grouped < evidence.values
            || evidence.units.iter().any(|(unit, _)| POINT_CURRENCIES.contains(unit))
            || self.separator != Some(b';')
                && !evidence.ambiguous_number.text.contains(',')
                && evidence.units.iter().any(|(unit, _)| *unit == "%")
    }
}

/// As `columns` has it.
pub(super) fn written(kind: ColumnType, spelling: Option<Spelling>) -> String {
    spelling.map_or_else(|| kind.word().to_owned(), |spelling| format!("{}({})", kind.word(), spelling.word()))
}

/// The first, unless more cells fit the second.
fn better(fits: &[Fit; 2], spellings: [Spelling; 2]) -> (Spelling, &Fit) {
    let index = usize::from(fits[1].misfits.count < fits[0].misfits.count);
    (spellings[index], &fits[index])
}

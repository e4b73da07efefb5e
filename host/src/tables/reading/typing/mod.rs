//! What the cells of a column mean. A guess makes a column numeric only where no cell loses anything by it.

mod answers;
mod choice;
mod dates;
mod evidence;
mod guessing;
mod numbers;
mod stated;

pub use answers::readings;
pub use choice::{Choice, Doubt, Guess};
use dates::Date;
pub use dates::iso;
pub use evidence::Evidence;
pub use numbers::{Numeral, as_displayed, currency_in};
pub use stated::{Stated, parse_stated};

use super::grid::{Cell, Form};
use crate::model::{ColumnType, Spelling, Value};

/// Stands for a formula whose workbook was saved without its value.
pub const UNCALCULATED: &str = "#UNCALCULATED";

/// Whether the text is one of the ways to say that there is no value.
#[inline]
pub fn is_missing(text: &str) -> bool {
    const WORDS: [&str; 19] = [
        "na", "n/a", "n.a.", "\\n", "null", "nan", "nat", "none", "<na>", "-", "--", "–", "—", "?", ".", "..", ":",
        "inf", "-inf",
    ];
    match text.as_bytes() {
        [b'0'..=b'9', ..] => false,
        [b'#', rest @ ..] => {
            text == "#N/A" || text == UNCALCULATED || matches!(rest, [b'A'..=b'Z', .., b'!' | b'?'] if rest.len() < 9)
        }
        _ => text.len() <= 4 && WORDS.iter().any(|word| word.eq_ignore_ascii_case(text)),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Date,
    Truth,
}

/// In any spelling. `None` for text.
pub fn kind_of(cell: Cell) -> Option<Kind> {
    let is_date = |order| Date::read(cell.text, order).is_some();
    match () {
        () if Spelling::OF_NUMBERS.into_iter().any(|mark| Numeral::read(cell.text, mark).is_some()) => {
            Some(Kind::Number)
        }
        () if cell.form == Form::Date || Spelling::OF_DATES.into_iter().any(is_date) => Some(Kind::Date),
        () => truth(cell.text, false).map(|_| Kind::Truth),
    }
}

pub fn is_value(cell: Cell) -> bool {
    kind_of(cell).is_some()
}

/// As `3a`, `1.2.1` and `PC 17599` are, and `TBC`, `<5` and `5 kg` are not.
pub fn is_code(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"./-_ ".contains(&byte);
    let has_phrase = text.contains(' ') && text.bytes().any(|byte| byte.is_ascii_lowercase());
    text.bytes().all(is_plain) && text.bytes().any(|byte| byte.is_ascii_digit()) && !has_phrase
}

fn truth(text: &str, is_lenient: bool) -> Option<&'static str> {
    let words = [["true", "yes", "y", "t", "1"], ["false", "no", "n", "f", "0"]];
    let has_it =
        |words: &[&str; 5]| words[..if is_lenient { 5 } else { 1 }].iter().any(|word| word.eq_ignore_ascii_case(text));
    words.into_iter().find(has_it).map(|words| words[0])
}

/// How to turn a column's cells into values.
#[derive(Clone, Copy)]
pub struct Reading {
    pub kind: ColumnType,
    pub spelling: Option<Spelling>,
    pub first_year: Option<u16>,
    /// The type was stated, so `007` is a number and `31-01-26` a date.
    pub is_lenient: bool,
}

impl Reading {
    /// `None` for a cell that cannot be of the type. `room` holds a text that is not the cell's own.
    #[inline]
    pub fn value<'a>(self, cell: Cell<'a>, room: &'a mut String) -> Option<Value<'a>> {
        let as_text = Value::Text(cell.text);
        let kind = match (self.kind, cell.form) {
            (ColumnType::Any, Form::Nested) => return Some(Value::Nested(cell.text)),
            (_, Form::Nested) => return None,
            (ColumnType::Any, Form::Float) => ColumnType::Number,
            (ColumnType::Any, Form::Decimal) => ColumnType::Decimal,
            (ColumnType::Any, Form::Number | Form::Typed)
                if let Some(numeral) = self.numeral(cell)
                    && (cell.form == Form::Number
                        || !numeral.is_doubtful && !numeral.has_plus && (numeral.is_plain || self.is_lenient)) =>
            {
                if numeral.is_scientific {
                    ColumnType::Number
                } else {
                    ColumnType::Decimal
                }
            }
            (ColumnType::Text, _) if self.spelling == Some(Spelling::Time) => {
                return Some(dates::clock(cell.text, room).map_or(as_text, Value::Text));
            }
            (ColumnType::Any | ColumnType::Text, _) | (ColumnType::Date, Form::Date) => return Some(as_text),
            // Arithmetic would take this one for a float, which compares with nothing and raises no error.
            _ if cell.text == "nan" => return Some(Value::Text("NaN")),
            _ if cell.is_blank() || is_missing(cell.text) => return Some(as_text),
            (kind, _) => kind,
        };
        match kind {
            ColumnType::Date if dates::iso(cell.text).is_some() => Some(as_text),
            ColumnType::Date => {
                let date = Date::read(cell.text, self.spelling.unwrap_or(Spelling::Dmy))
                    .or_else(|| Date::of_digits(cell.text));
                let date = date.filter(|date| self.is_lenient || !date.is_doubtful)?;
                Some(Value::Text(date.write(self.first_year, room)?))
            }
            ColumnType::Boolean => truth(cell.text, self.is_lenient).map(Value::Text),
            _ => {
                let is_certain = self.is_lenient || matches!(cell.form, Form::Number | Form::Float | Form::Decimal);
                let numeral = self.numeral(cell).filter(|numeral| is_certain || !numeral.is_doubtful)?;
                match kind {
                    ColumnType::Integer => numeral.is_whole().then(|| numeral.to_exact(room)),
                    ColumnType::Number if numeral.has_fraction => {
                        Some(numeral.to_float()).filter(|it| it.is_finite()).map(Value::Float)
                    }
                    ColumnType::Decimal if self.is_lenient && matches!(cell.form, Form::Number | Form::Float) => {
                        Some(numeral.into_displayed().to_exact(room))
                    }
                    _ => Some(numeral.to_exact(room)),
                }
            }
        }
    }

    #[inline]
    fn numeral(self, cell: Cell) -> Option<Numeral> {
        let mark = self.spelling.filter(|_| matches!(cell.form, Form::Typed | Form::Text));
        Numeral::read(cell.text, mark.unwrap_or(Spelling::Point))
    }
}

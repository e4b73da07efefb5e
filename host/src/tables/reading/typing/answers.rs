//! What a person may mean by an answer that they typed. With no column around it, a text can have two readings.

use serde::Serialize;

use super::Numeral;
use super::dates::Date;
use crate::model::Spelling;

/// The guest picks by what the rules do with the answer.
#[derive(Serialize)]
pub struct Readings {
    text: String,
    numbers: Vec<String>,
    dates: Vec<String>,
}

/// For each answer, and for each of its parts between semicolons.
pub fn readings<'a>(answers: impl IntoIterator<Item = &'a str>) -> Vec<Readings> {
    let parts = answers.into_iter().flat_map(|answer| answer.split(';')).map(str::trim);
    parts.map(|text| Readings { text: text.to_owned(), numbers: numbers(text), dates: dates(text) }).collect()
}

fn numbers(text: &str) -> Vec<String> {
    let read = |text, mark| Numeral::read(text, mark).filter(|numeral| !numeral.is_doubtful);
    let written = |numeral: &Numeral| numeral.to_exact(&mut String::new()).to_string();
    match Spelling::OF_NUMBERS.map(|mark| read(text, mark)) {
        [Some(numeral), _] | [None, Some(numeral)] if numeral.unit == Some("%") => {
            [written(&numeral)].into_iter().chain(numbers(text.replace('%', "").trim())).collect()
        }
        // Nobody types 31.500 for 31.5, unless it is a price to a tenth of a cent.
        [Some(fraction), Some(whole)] if text.contains('.') && written(&fraction) != written(&whole) => {
            vec![written(&whole), format!("{:.4}", fraction.to_float())]
        }
        [Some(numeral), _] | [None, Some(numeral)] => vec![written(&numeral)],
        [None, None] => Vec::new(),
    }
}

fn dates(text: &str) -> Vec<String> {
    let read = |order| Date::read(text, order).filter(|date| !date.is_short && !date.is_doubtful);
    let written = |date: Date| date.write(None, &mut String::new()).map(str::to_owned);
    let mut dates = Vec::from_iter([Spelling::Dmy, Spelling::Mdy].into_iter().filter_map(read).filter_map(written));
    dates.dedup();
    dates
}

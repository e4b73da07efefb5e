//! A cell's value as text, with what its format adds to it.

use calamine::{Data, ExcelDateTime};

use super::number_format::Look;
use crate::model::Spelling;
use crate::tables::reading::grid::Form;
use crate::tables::reading::typing::{Numeral, as_displayed};

/// A time is a fraction of a day. No date that anybody means is as early as this many days.
const MOST_DAYS_OF_A_TIME: f64 = 366.0;

/// Text is taken as typed, since numbers and dates are often stored as text in a sheet.
/// `keeps_unit` says that any unit matters, and not only a currency.
pub fn text_of(value: &Data, look: &Look, keeps_unit: bool) -> (Form, String) {
    match value {
        Data::Int(number) => number_text(*number as f64, look, keeps_unit),
        Data::Float(number) => number_text(*number, look, keeps_unit),
        Data::Bool(_) => (Form::Boolean, value.to_string()),
        Data::DateTime(time) => match time.as_f64() {
            days if time.is_duration() || days < 1.0 || look.is_time && days < MOST_DAYS_OF_A_TIME => {
                duration(days * 86_400.0)
            }
            _ => (Form::Date, date(time)),
        },
        Data::DateTimeIso(time) => (Form::Typed, time.trim_end_matches("T00:00:00").replace('T', " ")),
        Data::DurationIso(text) => seconds_in(text).map_or_else(|| (Form::Text, text.clone()), duration),
        Data::String(text) => (Form::Typed, text.replace("\r\n", "\n")),
        Data::Error(_) | Data::Empty => (Form::Typed, value.to_string()),
    }
}

fn number_text(number: f64, look: &Look, keeps_unit: bool) -> (Form, String) {
    if let Some(code) = look.as_code(number) {
        return (Form::Text, code);
    }
    let digits = without_noise(number, look.is_rounded).to_string();
    let Some(unit) = &look.unit else { return (Form::Number, digits) };
    let amount =
        if unit.ends_with(char::is_alphabetic) { format!("{digits} {unit}") } else { format!("{unit}{digits}") };
    match Numeral::read(&amount, Spelling::Point).is_some() && unit != "%" {
        true => (Form::Number, amount),
        false if keeps_unit => (Form::Typed, format!("{digits} {unit}")),
        false => (Form::Number, digits),
    }
}

/// 100.1 - 100 is saved as 0.0999999999999943, which even 15 digits do not mend.
fn without_noise(number: f64, is_rounded: bool) -> f64 {
    if number.fract() == 0.0 {
        return number + 0.0;
    }
    let (shown, rounded) = (as_displayed(number), (number * 1e4).round() / 1e4 + 0.0);
    let has_all_digits = format!("{shown:e}").len() > 14 && rounded != 0.0;
    if (number - rounded).abs() < 1e-9 && (is_rounded || has_all_digits) { as_displayed(rounded) } else { shown }
}

fn date(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let text = format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}");
    text.trim_end_matches(".000").trim_end_matches(" 00:00:00").to_owned()
}

/// Of `PT13H30M00.5S`.
fn seconds_in(text: &str) -> Option<f64> {
    let (sign, rest) = text.split_once("PT")?;
    let part = |part: &str| {
        let (number, unit) = part.split_at_checked(part.len() - 1)?;
        Some(
            number.parse::<f64>().ok()?
                * if unit == "H" {
                    3600.0
                } else if unit == "M" {
                    60.0
                } else {
                    1.0
                },
        )
    };
    rest.split_inclusive(['H', 'M', 'S']).map(part).sum::<Option<f64>>().map(|all| if sign == "-" { -all } else { all })
}

/// The midnight that ends a day is 24:00:00, so that it comes after the other times.
fn duration(seconds: f64) -> (Form, String) {
    let (sign, millis) = (if seconds < 0.0 { "-" } else { "" }, (seconds.abs() * 1000.0).round() as u64);
    let text = format!(
        "{sign}{:02}:{:02}:{:02}.{:03}",
        millis / 3_600_000,
        millis / 60_000 % 60,
        millis / 1000 % 60,
        millis % 1000
    );
    (Form::Text, text.trim_end_matches(".000").to_owned())
}

//! Dates as people spell them. In ISO 8601 they compare and sort as text.

use std::fmt::Write;

use chrono::{Datelike, Days, NaiveDate, NaiveTime};

use crate::model::Spelling;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

#[derive(Clone, Copy, PartialEq)]
pub struct Date {
    day: NaiveDate,
    time: NaiveTime,
    /// Reading it takes a guess, such as its century, or it has a time too.
    pub is_doubtful: bool,
}

impl Date {
    pub fn read(text: &str, order: Spelling) -> Option<Self> {
        if let Some(day) = iso(text) {
            return Some(Self { day, time: NaiveTime::MIN, is_doubtful: false });
        }
        if !(6..=40).contains(&text.len()) || text.bytes().filter(u8::is_ascii_digit).count() < 3 {
            return None;
        }
        let Some(colon) = text.find(':') else {
            return read_day(text, order).map(|(day, is_doubtful)| Self { day, time: NaiveTime::MIN, is_doubtful });
        };
        let (day, time) = text.split_at(text[..colon].rfind([' ', 'T'])?);
        let time =
            TIMES.iter().find_map(|form| NaiveTime::parse_from_str(time[1..].trim_end_matches('Z'), form).ok())?;
        Some(Self { day: read_day(day, order)?.0, time, is_doubtful: true })
    }

    /// Digits alone, for a column that is said to have dates: 20260131, or a spreadsheet's count of days.
    pub fn of_digits(text: &str) -> Option<Self> {
        let number: u32 = text.parse().ok()?;
        let day = match text.len() {
            8 => NaiveDate::from_ymd_opt(number as i32 / 10_000, number / 100 % 100, number % 100),
            5 => NaiveDate::from_ymd_opt(1899, 12, 30)?.checked_add_days(Days::new(number.into())),
            _ => None,
        };
        Some(Self { day: day?, time: NaiveTime::MIN, is_doubtful: true })
    }

    pub fn write(self, room: &mut String) -> &str {
        room.clear();
        let _ = write!(room, "{:04}-{:02}-{:02}", self.day.year(), self.day.month(), self.day.day());
        if self.time != NaiveTime::MIN {
            let _ = write!(room, " {}", self.time);
        }
        room
    }
}

/// Nearly every date is like this.
#[inline]
pub fn iso(text: &str) -> Option<NaiveDate> {
    let &[a, b, c, d, b'-', e, f, b'-', g, h] = text.as_bytes() else { return None };
    let number =
        |digits: &[u8]| digits.iter().try_fold(0, |all, digit| Some(all * 10 + char::from(*digit).to_digit(10)?));
    NaiveDate::from_ymd_opt(number(&[a, b, c, d])? as i32, number(&[e, f])?, number(&[g, h])?)
}

/// With whether its year has only two digits.
fn read_day(text: &str, order: Spelling) -> Option<(NaiveDate, bool)> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (year, month, day) = match (parts.next()?, parts.next()?, parts.next().filter(|_| parts.next().is_none())?) {
        (year, month, day) if year.len() == 4 && digits(year).is_some() && !is_version(text, month, day) => {
            (year, month, day)
        }
        (month, day, year) if named_month(month).is_some() => (year, month, day),
        (year, month, day) if order == Spelling::Ymd => (year, month, day),
        (day, month, year) if named_month(month).is_some() || order == Spelling::Dmy => (year, month, day),
        (month, day, year) => (year, month, day),
    };
    let (year, is_short) = match (digits(year)?, year.len()) {
        (year @ 0..69, 2) => (2000 + year, true),
        (year, 2) => (1900 + year, true),
        (year @ (1000..=2999 | 9999), _) => (year, false),
        _ => return None,
    };
    let month = named_month(month).or_else(|| digits(month))?;
    let day = digits(day.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']))?;
    Some((NaiveDate::from_ymd_opt(year as i32, month, day)?, is_short))
}

/// 2026.1.2 is how software is numbered, and not how dates are written.
fn is_version(cell: &str, month: &str, day: &str) -> bool {
    cell.contains('.') && month.len().min(day.len()) < 2
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| text.len() <= 4 && !text.starts_with('+'))
}

fn named_month(text: &str) -> Option<u32> {
    let starts = |name: &str| name.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
    (1..).zip(MONTHS).find_map(|(number, name)| (text.len() >= 3 && starts(name)).then_some(number))
}

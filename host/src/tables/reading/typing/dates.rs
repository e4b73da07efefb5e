//! Dates as people spell them. In ISO 8601 they compare and sort as text.

use std::fmt::Write;

use chrono::{Datelike, Days, NaiveDate, NaiveTime, TimeDelta};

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

/// Unless `columns` says otherwise, a year of two digits is one of the hundred from this one on.
const USUAL_FIRST_YEAR: u16 = 1970;

#[derive(Clone, Copy, PartialEq)]
pub struct Date {
    day: NaiveDate,
    time: NaiveTime,
    /// In seconds east of UTC.
    pub offset: Option<i32>,
    /// It has only two digits for its year.
    pub is_short: bool,
    /// It may as well be a code, as 20-11-45 and 1.2.10 are.
    pub is_doubtful: bool,
}

impl Date {
    fn on(day: NaiveDate) -> Self {
        Self { day, time: NaiveTime::MIN, offset: None, is_short: false, is_doubtful: false }
    }

    pub fn read(text: &str, order: Spelling) -> Option<Self> {
        if let Some(day) = iso(text) {
            return Some(Self::on(day));
        }
        if !(6..=48).contains(&text.len()) || text.bytes().filter(u8::is_ascii_digit).count() < 3 {
            return None;
        }
        let Some(colon) = text.find(':') else { return read_day(text, order) };
        let (day, time) = text.split_at(text[..colon].rfind([' ', 'T'])?);
        let (time, offset) = split_offset(&time[1..])?;
        let time =
            plain_time(time).or_else(|| TIMES.iter().find_map(|form| NaiveTime::parse_from_str(time, form).ok()))?;
        Some(Self { time, offset, is_doubtful: false, ..iso(day).map(Self::on).or_else(|| read_day(day, order))? })
    }

    /// The day of its month, and the last two digits of its year.
    pub fn ends(self) -> [u8; 2] {
        [self.day.day() as u8, (self.day.year() % 100) as u8]
    }

    /// Digits alone, for a column that is said to have dates: 20260131, or a spreadsheet's count of days.
    pub fn of_digits(text: &str) -> Option<Self> {
        let number: u32 = text.parse().ok()?;
        let day = match text.len() {
            8 => NaiveDate::from_ymd_opt(number as i32 / 10_000, number / 100 % 100, number % 100),
            5 => NaiveDate::from_ymd_opt(1899, 12, 30)?.checked_add_days(Days::new(number.into())),
            _ => None,
        };
        Some(Self { is_doubtful: true, ..Self::on(day?) })
    }

    /// In UTC, if it has an offset. `None` for a 29 February that its century lacks.
    pub fn write(self, first_year: Option<u16>, room: &mut String) -> Option<&str> {
        let first = i32::from(first_year.unwrap_or(USUAL_FIRST_YEAR));
        let day = if self.is_short {
            self.day.with_year(first + (self.day.year() - first).rem_euclid(100))?
        } else {
            self.day
        };
        let moment = day.and_time(self.time) - TimeDelta::seconds(self.offset.unwrap_or_default().into());
        room.clear();
        let _ = write!(room, "{:04}-{:02}-{:02}", moment.year(), moment.month(), moment.day());
        if moment.time() != NaiveTime::MIN {
            let _ = write!(room, " {}", moment.time());
        }
        Some(room)
    }
}

/// A time of day, with two digits for its hour of 24. It has seconds if the text has.
pub fn clock<'a>(text: &str, room: &'a mut String) -> Option<&'a str> {
    let has_minutes = text.split(':').nth(1)?.bytes().take_while(u8::is_ascii_digit).count() == 2;
    let time = TIMES.iter().find_map(|form| NaiveTime::parse_from_str(text, form).ok()).filter(|_| has_minutes)?;
    *room = time.to_string();
    Some(if text.matches(':').count() == 1 { &room[..5] } else { room })
}

/// Nearly every time is like this.
fn plain_time(text: &str) -> Option<NaiveTime> {
    let is_plain = matches!(text.as_bytes(), [_, _, b':', _, _, b':', _, _]);
    let part = |start: usize| text.get(start..start + 2).filter(|_| is_plain).and_then(digits);
    NaiveTime::from_hms_opt(part(0)?, part(3)?, part(6)?)
}

/// A time may end in `Z`, `UTC`, `+02:00`, `+0200` or `+02`.
fn split_offset(text: &str) -> Option<(&str, Option<i32>)> {
    let (time, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let bare = ["Z", "UTC", "GMT"].iter().find_map(|name| time.trim_end().strip_suffix(name));
    if offset.is_empty() {
        return Some((bare.unwrap_or(time).trim_end(), bare.map(|_| 0)));
    }
    let (hours, minutes) = offset[1..].split_once(':').or_else(|| offset[1..].split_at_checked(2))?;
    let minutes =
        if minutes.is_empty() { 0 } else { digits(minutes).filter(|minutes| minutes % 15 == 0 && *minutes < 60)? };
    let seconds = (digits(hours).filter(|hours| *hours <= 14)? * 60 + minutes) as i32 * 60;
    // 09:00-10:00 is a span of time, where an offset would follow seconds or a space.
    let is_span = offset.starts_with('-') && time.len() <= 5 && offset.contains(':');
    (!is_span)
        .then(|| (bare.unwrap_or(time).trim_end(), Some(if offset.starts_with('-') { -seconds } else { seconds })))
}

/// Nearly every date is like this.
#[inline]
pub fn iso(text: &str) -> Option<NaiveDate> {
    let &[a, b, c, d, b'-', e, f, b'-', g, h] = text.as_bytes() else { return None };
    let number =
        |digits: &[u8]| digits.iter().try_fold(0, |all, digit| Some(all * 10 + char::from(*digit).to_digit(10)?));
    NaiveDate::from_ymd_opt(number(&[a, b, c, d])? as i32, number(&[e, f])?, number(&[g, h])?)
}

fn read_day(text: &str, order: Spelling) -> Option<Date> {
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
        (year, 2) => (2000 + year, true),
        (year @ (1000..=2999 | 9999), _) => (year, false),
        _ => return None,
    };
    let is_doubtful =
        is_short && !text.contains('/') && named_month(month).is_none() && (!text.contains('.') || text.len() < 8);
    let month = named_month(month).or_else(|| digits(month))?;
    let day = digits(day.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']))?;
    Some(Date { is_short, is_doubtful, ..Date::on(NaiveDate::from_ymd_opt(year as i32, month, day)?) })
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

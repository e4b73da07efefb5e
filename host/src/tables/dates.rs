//! Dates as people spell them. In ISO 8601 they compare and sort as text.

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

/// How to take a date such as 03/04/2026.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

/// Only dates with a four-digit year: any other would need a guess.
pub fn iso(cell: &str, order: Order) -> Option<String> {
    let parts: Vec<&str> = cell.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).take(4).collect();
    let (year, month, day) = match parts[..] {
        [year, month, day] if year.len() == 4 && digits(year).is_some() && !is_version(cell, month, day) => {
            (year, month, day)
        }
        [month, day, year] if named_month(month).is_some() => (year, month, day),
        [day, month, year] if named_month(month).is_some() || order == Order::DayFirst => (year, month, day),
        [month, day, year] => (year, month, day),
        _ => return None,
    };
    let year = digits(year).filter(|year| (1000..=2999).contains(year))?;
    let month = named_month(month).or_else(|| digits(month))?;
    let day = digits(day.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']))?;
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let lengths = [31, 28 + u32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let length = lengths.get((month as usize).checked_sub(1)?)?;
    (1..=*length).contains(&day).then(|| format!("{year}-{month:02}-{day:02}"))
}

/// 2026.1.2 is how software is numbered, and not how dates are written.
fn is_version(cell: &str, month: &str, day: &str) -> bool {
    cell.contains('.') && month.len().min(day.len()) < 2
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| text.len() <= 4 && !text.starts_with('+'))
}

fn named_month(text: &str) -> Option<u32> {
    let text = Some(text).filter(|text| (3..=9).contains(&text.len()))?.to_lowercase();
    (1..).zip(MONTHS).find_map(|(number, name)| name.starts_with(&text).then_some(number))
}

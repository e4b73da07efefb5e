//! Numbers as people write them: with groups of digits, currency signs, parentheses and percentages.

use crate::model::{POWERS_OF_TEN, Spelling, Value};

/// A 64-bit float holds any decimal of this many digits.
const EXACT_DIGITS: usize = 15;
/// These are enough to tell any two floats apart.
const FLOAT_DIGITS: usize = 17;
/// From a hundred-millionth to a thousand million million, in digits before the point.
const EVERYDAY_SIZES: std::ops::RangeInclusive<i32> = -7..=15;
const LONGEST_NUMBER: usize = 400;
const CURRENCIES: [&str; 22] = [
    "US$", "R$", "A$", "C$", "CA$", "AU$", "NZ$", "HK$", "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "₫", "₴", "₦",
    "฿", "zł",
];
/// These need a space beside the number, since CAD100 may be anything.
const CURRENCY_CODES: [&str; 20] = [
    "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK", "BRL",
    "MXN", "ZAR", "kr", "Kč",
];

#[derive(Clone, PartialEq)]
enum Digits {
    /// Few enough for any arithmetic.
    Short { units: i64, scale: u8 },
    /// With no zeros before them. The number is these times ten to the `power`.
    Long { is_negative: bool, digits: String, power: i32 },
}

#[derive(Clone)]
pub struct Numeral {
    digits: Digits,
    /// It is written as a float is, even if it is 5.0.
    pub has_fraction: bool,
    /// `%`, or a currency's sign.
    pub unit: Option<&'static str>,
    /// It is written just as Prolog would.
    pub is_plain: bool,
    /// It may as well be a code.
    pub is_doubtful: bool,
    /// It is whole and starts with `+`, as a telephone number does.
    pub has_plus: bool,
    /// Its exponent is a measurement's, as in 6.02e23, and not that of a small amount such as 5e-05.
    pub is_scientific: bool,
    /// Spaces part its digits, which only a fraction or a unit somewhere in the column can vouch for.
    pub is_spaced: bool,
}

impl Numeral {
    #[inline]
    pub fn read(text: &str, mark: Spelling) -> Option<Self> {
        Self::read_short(text, mark).or_else(|| Self::read_any(text, mark))
    }

    /// Nearly every number is like this.
    #[inline]
    fn read_short(text: &str, mark: Spelling) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
        if unsigned.len() > EXACT_DIGITS || matches!(unsigned, [] | [b'.', ..] | [.., b'.'] | [b'0', b'0'..=b'9', ..]) {
            return None;
        }
        let (mut units, mut point) = (0, None);
        for (index, &byte) in unsigned.iter().enumerate() {
            match byte {
                b'0'..=b'9' => units = units * 10 + i64::from(byte - b'0'),
                b'.' if mark == Spelling::Point && point.is_none() => point = Some(index),
                _ => return None,
            }
        }
        let is_negative = unsigned.len() < text.len();
        let scale = point.map_or(0, |point| (unsigned.len() - point - 1) as u8);
        (!is_negative || units > 0).then_some(Self {
            digits: Digits::Short { units: if is_negative { -units } else { units }, scale },
            has_fraction: point.is_some(),
            unit: None,
            is_plain: true,
            is_doubtful: false,
            has_plus: false,
            is_scientific: false,
            is_spaced: false,
        })
    }

    fn read_any(text: &str, mark: Spelling) -> Option<Self> {
        // The format for accounts shows a zero as a dash beside the currency's sign.
        if let Some(sign) = text.strip_suffix('-').or_else(|| text.strip_prefix('-')).map(str::trim)
            && CURRENCIES.contains(&sign)
        {
            return Self::read_any(&format!("{sign}0"), mark);
        }
        let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic()) && !text.contains(['$', 'ł']);
        if is_word && without_code(text).is_none()
            || text.len() > LONGEST_NUMBER
            || !text.bytes().take(12).any(|byte| byte.is_ascii_digit())
        {
            return None;
        }
        let (bare, sign, unit) = undressed(text)?;
        let (mantissa, exponent) = bare.split_once(['e', 'E']).map_or((bare, None), |(m, e)| (m, Some(e)));
        let mark = if mark == Spelling::Point { '.' } else { ',' };
        let (grouped, fraction) = mantissa.split_once(mark).map_or((mantissa, None), |(w, f)| (w, Some(f)));
        let whole = if grouped.is_empty() && fraction.is_some() { "0".to_owned() } else { ungrouped(grouped, mark)? };
        let power = exponent.map_or(Some(0), |text| text.parse::<i32>().ok().filter(|power| power.abs() < 400))?;
        if !fraction.is_none_or(is_digits) {
            return None;
        }
        let digits = [&whole, fraction.unwrap_or_default()].concat().trim_start_matches('0').to_owned();
        let power = power - fraction.map_or(0, str::len) as i32 - if unit == Some("%") { 2 } else { 0 };
        let is_bare_whole = fraction.is_none() && unit.is_none();
        let is_code = whole.len() > 1 && whole.starts_with('0')
            || is_bare_whole && exponent.is_none() && sign == Some('-') && digits.is_empty()
            || is_bare_whole && exponent.is_some_and(|power| !power.starts_with(['+', '-']));
        let size = power + digits.len() as i32;
        let has_spare_digits = exponent.is_some() && digits.len() > FLOAT_DIGITS;
        let mut numeral = Self {
            is_scientific: exponent.is_some() && !digits.is_empty() && !EVERYDAY_SIZES.contains(&size),
            digits: Digits::Long { is_negative: sign == Some('-'), digits, power },
            has_fraction: fraction.is_some() || exponent.is_some() || unit == Some("%"),
            unit,
            is_plain: text.strip_prefix('-').unwrap_or(text) == bare
                && grouped == whole
                && (mark == '.' || fraction.is_none()),
            is_doubtful: is_code,
            has_plus: is_bare_whole && exponent.is_none() && sign == Some('+'),
            is_spaced: grouped.contains(' '),
        };
        // NumPy saves 0.1 as 1.000000000000000056e-01.
        if has_spare_digits && numeral.reads_back() {
            numeral.digits = Self::read_any(&format!("{:e}", numeral.to_float()), Spelling::Point)?.digits;
        }
        Some(numeral)
    }

    /// Programs write floats with all the digits that it takes, or with more.
    fn reads_back(&self) -> bool {
        let Digits::Long { digits, .. } = &self.digits else { return true };
        let (number, significant) = (self.to_float().abs(), digits.trim_end_matches('0'));
        let is_written = |text: String| text.replace('.', "").split('e').next() == Some(significant);
        significant.is_empty()
            || number.is_normal()
                && (significant.len() <= EXACT_DIGITS
                    || is_written(format!("{number:e}"))
                    || is_written(format!("{number:.*e}", significant.len() - 1)))
    }

    #[inline]
    pub fn to_float(&self) -> f64 {
        match &self.digits {
            Digits::Short { units, scale } => *units as f64 / POWERS_OF_TEN[usize::from(*scale)] as f64,
            Digits::Long { is_negative, digits, power } => {
                format!("{}0{digits}e{power}", if *is_negative { "-" } else { "" }).parse().unwrap_or(f64::NAN)
            }
        }
    }

    pub fn is_whole(&self) -> bool {
        match &self.digits {
            Digits::Short { units, scale } => *scale == 0 || units % POWERS_OF_TEN[usize::from(*scale)] == 0,
            Digits::Long { digits, power, .. } => {
                digits.bytes().rev().take((-power).max(0) as usize).all(|digit| digit == b'0')
            }
        }
    }

    /// `room` holds the text of one that is too large for a word.
    #[inline]
    pub fn to_exact<'a>(&self, room: &'a mut String) -> Value<'a> {
        match &self.digits {
            Digits::Short { units, scale } => Value::decimal(*units, *scale),
            Digits::Long { is_negative, digits, power } => Value::of_digits(*is_negative, digits, *power, room),
        }
    }

    /// Without the noise of a float, if it is one.
    pub fn into_displayed(self) -> Self {
        match &self.digits {
            Digits::Long { digits, .. } if self.has_fraction && digits.len() > EXACT_DIGITS && self.reads_back() => {
                Self::read_any(&as_displayed(self.to_float()).to_string(), Spelling::Point).unwrap_or(self)
            }
            _ => self,
        }
    }
}

/// A spreadsheet's 0.1 + 0.2 is 0.3 to all who look at it.
pub fn as_displayed(number: f64) -> f64 {
    format!("{number:.*e}", EXACT_DIGITS - 1).parse().unwrap_or(number)
}

/// Of a heading such as `Amount (£)`.
pub fn currency_in(heading: &str) -> Option<&'static str> {
    let signs = heading.split(|character: char| " ()[],'’".contains(character) || character.is_ascii_digit());
    signs.filter_map(|word| CURRENCIES.into_iter().find(|sign| *sign == word)).next()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits and their marks, the sign, and the unit. Each may be given once, in any order.
fn undressed(mut text: &str) -> Option<(&str, Option<char>, Option<&'static str>)> {
    let (mut sign, mut unit) = (None, None);
    loop {
        let around = |mark: &'static str| Some((text.strip_prefix(mark).or_else(|| text.strip_suffix(mark))?, mark));
        // Only an amount has its minus sign after it.
        let trailing = || text.strip_suffix('-').filter(|rest| rest.contains(['.', ',']));
        let negative =
            text.strip_prefix(['-', '−']).or_else(|| text.strip_prefix('(')?.strip_suffix(')')).or_else(trailing);
        let (rest, is_second) = if let Some(rest) = negative {
            (rest, sign.replace('-').is_some())
        } else if let Some(rest) = text.strip_prefix('+') {
            (rest, sign.replace('+').is_some())
        } else if let Some((rest, mark)) =
            CURRENCIES.into_iter().chain(["%"]).find_map(around).or_else(|| without_code(text))
        {
            (rest, unit.replace(mark).is_some())
        } else {
            return Some((text, sign, unit));
        };
        text = Some(rest.trim()).filter(|_| !is_second)?;
    }
}

fn without_code(text: &str) -> Option<(&str, &'static str)> {
    let code = |word: &str| CURRENCY_CODES.into_iter().find(|code| *code == word);
    let before = text.split_once([' ', '\u{a0}']).and_then(|(word, rest)| Some((rest, code(word)?)));
    before.or_else(|| text.rsplit_once([' ', '\u{a0}']).and_then(|(rest, word)| Some((rest, code(word)?))))
}

/// Groups have three digits, or two before the last as in India.
fn ungrouped(text: &str, mark: char) -> Option<String> {
    let Some(gap) = text.chars().find(|character| !character.is_ascii_digit()) else {
        return is_digits(text).then(|| text.to_owned());
    };
    let groups = Vec::from_iter(text.split(gap));
    let [first, middle @ .., last] = &groups[..] else { return None };
    let middle_has = |length| middle.iter().all(|group| group.len() == length);
    let is_grouped = gap != mark
        && ".,' ’\u{a0}\u{202f}\u{2009}".contains(gap)
        && groups.iter().all(|group| is_digits(group))
        && !first.starts_with('0')
        && last.len() == 3
        && (first.len() <= 3 && middle_has(3) || gap == ',' && first.len() <= 2 && middle_has(2));
    is_grouped.then(|| groups.concat())
}

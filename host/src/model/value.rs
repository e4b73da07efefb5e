//! One cell of a table, as the term that Prolog will see.

use num_bigint::BigInt;

/// Each term has one form, so two values are the same term only when they are equal here.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Integer(i64),
    Float(f64),
    /// `units` divided by ten to the power of `scale`, and no whole number.
    Decimal {
        units: i64,
        scale: u8,
    },
    /// Any other exact number: its digits, or a fraction in lowest terms such as `1r3`.
    Big(&'a str),
    /// An atom.
    Text(&'a str),
    /// An array or an object, as JSON.
    Nested(&'a str),
}

impl Value<'_> {
    /// The most decimal places of a `Decimal`.
    pub const MOST_PLACES: u8 = 18;

    #[inline]
    pub fn decimal(mut units: i64, mut scale: u8) -> Self {
        while scale > 0 && units % 10 == 0 {
            (units, scale) = (units / 10, scale - 1);
        }
        if scale == 0 { Self::Integer(units) } else { Self::Decimal { units, scale } }
    }

    /// The digits times ten to the `power`. `room` holds the text of one that is too large for a word.
    pub fn of_digits<'a>(is_negative: bool, digits: &str, power: i32, room: &'a mut String) -> Value<'a> {
        let significant = digits.trim_end_matches('0');
        let power = power + (digits.len() - significant.len()) as i32;
        let zeros = "0".repeat(power.max(0) as usize);
        *room = format!("{}{significant}{zeros}", if is_negative { "-" } else { "" });
        let places = (-power).max(0) as u32;
        match room.parse::<i64>() {
            _ if significant.is_empty() => Value::Integer(0),
            Ok(units) if places <= Value::MOST_PLACES.into() => Value::decimal(units, places as u8),
            _ if places == 0 => Value::Big(room),
            _ => {
                let mut fraction = [room.parse::<BigInt>().expect("these are digits"), BigInt::from(10).pow(places)];
                for factor in [2, 5] {
                    while fraction.iter().all(|part| part % factor == BigInt::ZERO) {
                        fraction.iter_mut().for_each(|part| *part /= factor);
                    }
                }
                *room = format!("{}r{}", fraction[0], fraction[1]);
                Value::Big(room)
            }
        }
    }

    /// The shortest decimal that reads back as this finite float.
    pub fn of_shortest(number: f64, room: &mut String) -> Value<'_> {
        let text = number.abs().to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        Value::of_digits(
            number < 0.0,
            [whole, fraction].concat().trim_start_matches('0'),
            -(fraction.len() as i32),
            room,
        )
    }

    /// Indexes in the cache and counts in the store are made with this, so it must not change.
    #[inline]
    pub fn hash(self) -> u64 {
        match self {
            Self::Integer(number) => mixed(number as u64),
            Self::Float(number) => mixed(!number.to_bits()),
            Self::Decimal { units, scale } => mixed(mixed(units as u64) ^ u64::from(scale)),
            Self::Big(text) | Self::Text(text) | Self::Nested(text) => {
                mixed(u64::from(crc32fast::hash(text.as_bytes())) << 32 | text.len() as u64)
            }
        }
    }

    /// From those of its values.
    pub fn hash_of_row(hashes: impl IntoIterator<Item = u64>) -> u64 {
        hashes.into_iter().fold(0, |all, hash| mixed(all.rotate_left(1) ^ hash))
    }
}

/// As Prolog's `==`, to which 0.0 and -0.0 differ.
impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Decimal { units: a, scale: p }, Self::Decimal { units: b, scale: q }) => (a, p) == (b, q),
            (Self::Big(a), Self::Big(b)) | (Self::Text(a), Self::Text(b)) | (Self::Nested(a), Self::Nested(b)) => {
                a == b
            }
            _ => false,
        }
    }
}

/// As a person would write it, with no quotes.
impl std::fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Integer(number) => write!(formatter, "{number}"),
            Self::Float(number) => write!(formatter, "{number:?}"),
            Self::Decimal { units, scale } => formatter.write_str(&decimal_text(units, scale.into())),
            Self::Big(text) | Self::Text(text) | Self::Nested(text) => formatter.write_str(text),
        }
    }
}

/// The powers of ten that both an `i64` and an `f64` hold exactly.
pub const POWERS_OF_TEN: [i64; Value::MOST_PLACES as usize + 1] = {
    let (mut powers, mut index) = ([1; Value::MOST_PLACES as usize + 1], 1);
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// A float holds every integer below this.
pub const EXACT_IN_FLOAT: u64 = 1 << 53;

/// `-1250` with a scale of 3 gives `-1.250`.
pub fn decimal_text(units: impl ToString, scale: usize) -> String {
    let units = units.to_string();
    let (sign, digits) = units.split_at(usize::from(units.starts_with('-')));
    let digits = format!("{digits:0>width$}", width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    format!("{sign}{whole}{}{fraction}", if scale > 0 { "." } else { "" })
}

#[inline]
fn mixed(word: u64) -> u64 {
    let product = u128::from(word ^ 0x6a09_e667_f3bc_c908) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

//! One cell of a table, as the term that Prolog will see.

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

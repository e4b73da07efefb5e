//! Each value of a plan is one *word* of 64 bits, and two words are equal just when the terms unify.
//!
//! An integer is itself, and a decimal has its digits in the word. Anything else is a *symbol*: its place in a dictionary.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use parking_lot::RwLock;

use super::allowance::{Flow, Reason};
use super::keys::Slots;
use super::number::Number;
use crate::guest::{Cell, TermWriter};
use crate::model::{POWERS_OF_TEN, Value};
use crate::tables::{TextKind, text_kind};

const INTEGERS: i64 = 1 << 61;
const DECIMALS: i64 = 1 << 62;
const UNITS: i64 = 1 << 56;
/// Stands for a variable that has no value.
pub const UNBOUND: i64 = -INTEGERS - 1;

/// The kinds of value that something may have, with a bit for each.
pub type Sorts = u8;
pub const INTEGER: Sorts = 1;
pub const FRACTION: Sorts = 2;
pub const FLOAT: Sorts = 4;
pub const PLAIN_TEXT: Sorts = 8;
pub const DATE: Sorts = 16;
pub const MARKER: Sorts = 32;
pub const ODD_TEXT: Sorts = 64;
/// A string or a compound, which only the guest knows.
pub const NAMED: Sorts = 128;
pub const EXACT: Sorts = INTEGER | FRACTION;
pub const NUMBER: Sorts = EXACT | FLOAT;
pub const ATOM: Sorts = PLAIN_TEXT | DATE | MARKER | ODD_TEXT;

#[inline(always)]
pub fn is_integer(word: i64) -> bool {
    (word.wrapping_add(INTEGERS) as u64) < 2 * INTEGERS as u64
}

/// The units and the scale of an integer or a decimal.
#[inline(always)]
pub fn units_of(word: i64) -> Option<(i64, u8)> {
    match word {
        DECIMALS.. => Some(((word & (2 * UNITS - 1)) - UNITS, ((word - DECIMALS) >> 57) as u8)),
        _ => is_integer(word).then_some((word, 0)),
    }
}

/// `None` for one that needs the dictionary.
#[inline(always)]
pub fn word_of(value: Value) -> Option<i64> {
    match value {
        Value::Integer(integer) if is_integer(integer) => Some(integer),
        Value::Decimal { units, scale } if (-UNITS..UNITS).contains(&units) => {
            Some(DECIMALS + (i64::from(scale) << 57) + units + UNITS)
        }
        _ => None,
    }
}

#[derive(Default)]
pub struct Symbols {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    sorts: Vec<Sorts>,
    slots: Slots,
    hasher: RandomState,
}

/// Many goals use one at once, so each holds it for no more than a batch.
pub type Dictionary = RwLock<Symbols>;

fn place_of(symbol: i64) -> usize {
    symbol.wrapping_sub(i64::MIN) as usize
}

impl Symbols {
    pub fn size(&self) -> usize {
        self.bytes.len() + 9 * self.ends.len() + self.slots.size()
    }

    pub fn bytes_of(&self, symbol: i64) -> &[u8] {
        let place = place_of(symbol);
        &self.bytes[place.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[place]]
    }

    pub fn text_of(&self, symbol: i64) -> &str {
        str::from_utf8(self.bytes_of(symbol)).unwrap_or_default()
    }

    #[inline]
    pub fn sort_of(&self, word: i64) -> Sorts {
        match word {
            DECIMALS.. => FRACTION,
            _ if is_integer(word) => INTEGER,
            _ => self.sorts[place_of(word)],
        }
    }

    pub fn sorts_of<'a>(&self, words: impl IntoIterator<Item = &'a i64>) -> Sorts {
        words.into_iter().fold(0, |sorts, word| sorts | self.sort_of(*word))
    }

    fn symbol(&mut self, family: Sorts, bytes: &[u8], sort: impl FnOnce() -> Sorts) -> i64 {
        let hash = self.hasher.hash_one(bytes) as u32;
        let is_it = |place: u32| {
            self.sorts[place as usize] & family != 0 && self.bytes_of(i64::MIN + i64::from(place)) == bytes
        };
        let place = self.slots.find(hash, is_it).unwrap_or_else(|| {
            self.bytes.extend(bytes);
            self.ends.push(self.bytes.len());
            self.sorts.push(sort());
            self.slots.make_room(self.ends.len());
            self.slots.insert(hash, self.ends.len() as u32 - 1)
        });
        i64::MIN + i64::from(place)
    }

    pub fn code(&mut self, value: Value) -> Flow<i64> {
        Ok(match value {
            _ if let Some(word) = word_of(value) => word,
            Value::Text(text) => self.symbol(ATOM, text.as_bytes(), || match text_kind(text) {
                TextKind::Word => PLAIN_TEXT,
                TextKind::Date => DATE,
                TextKind::Marker => MARKER,
                TextKind::Other => ODD_TEXT,
            }),
            Value::Integer(integer) => self.code_number(Number::Exact(integer.into(), 1)),
            Value::Decimal { units, scale } => {
                self.code_number(Number::Exact(units.into(), POWERS_OF_TEN[usize::from(scale)].into()))
            }
            Value::Float(float) => self.code_number(Number::Float(float)),
            Value::Big(text) => match exact_number(text) {
                Some(number) => self.code_number(number),
                None => self.large(text),
            },
            // The guest has the same lists under names of its own.
            Value::Nested(_) => return Err(Reason::Values.into()),
        })
    }

    pub fn code_cell(&mut self, cell: Cell) -> Option<i64> {
        match cell {
            Cell::Value(value) => self.code(value).ok(),
            Cell::String(name) => Some(self.symbol(NAMED, name.as_bytes(), || NAMED)),
            Cell::Unbound | Cell::Compound => None,
        }
    }

    fn large(&mut self, text: &str) -> i64 {
        self.symbol(EXACT, text.as_bytes(), || if text.contains('r') { FRACTION } else { INTEGER })
    }

    pub fn code_number(&mut self, number: Number) -> i64 {
        match number.reduced() {
            Number::Float(float) => self.symbol(FLOAT, &float.to_le_bytes(), || FLOAT),
            Number::Exact(top, bottom) => {
                let scale = POWERS_OF_TEN.iter().position(|power| i128::from(*power) % bottom == 0);
                let word = scale.and_then(|scale| {
                    let units = top.checked_mul(i128::from(POWERS_OF_TEN[scale]) / bottom)?;
                    word_of(Value::decimal(units.try_into().ok()?, scale as u8))
                });
                word.unwrap_or_else(|| {
                    self.large(&if bottom == 1 { top.to_string() } else { format!("{top}r{bottom}") })
                })
            }
        }
    }

    #[inline]
    pub fn number_of(&self, word: i64) -> Option<Number> {
        if let Some((units, scale)) = units_of(word) {
            return Some(Number::Exact(units.into(), POWERS_OF_TEN[usize::from(scale)].into()));
        }
        match self.sort_of(word) {
            FLOAT => Some(Number::Float(f64::from_le_bytes(*self.bytes_of(word).first_chunk()?))),
            INTEGER | FRACTION => exact_number(self.text_of(word)),
            _ => None,
        }
    }

    /// A term that only the guest knows comes as a list of its name.
    pub fn write(&self, word: i64, out: &mut TermWriter) {
        if word == UNBOUND {
            return out.unbound();
        }
        match (units_of(word), self.sort_of(word)) {
            (Some((units, scale)), _) => out.value(Value::decimal(units, scale)),
            (_, FLOAT) => out.value(Value::Float(self.number_of(word).map_or(0.0, Number::roughly))),
            (_, INTEGER | FRACTION) => out.value(Value::Big(self.text_of(word))),
            (_, NAMED) => {
                out.list(1);
                out.value(Value::Text(self.text_of(word)));
            }
            _ => out.value(Value::Text(self.text_of(word))),
        }
    }

    /// Numbers that are in the same order as the words are in Prolog's standard order.
    pub fn ranks(&self, words: Vec<i64>) -> Flow<Vec<i64>> {
        if words.iter().all(|word| is_integer(*word)) {
            return Ok(words);
        }
        let mut distinct = words.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let (mut numbers, mut atoms) = (Vec::new(), Vec::new());
        for (place, &word) in distinct.iter().enumerate() {
            match self.number_of(word) {
                Some(number) => numbers.push((number.roughly(), matches!(number, Number::Exact(..)), number, place)),
                None if self.sort_of(word) & ATOM != 0 => atoms.push((self.bytes_of(word), place)),
                None => return Err(Reason::Values.into()),
            }
        }
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        if !numbers.array_windows().all(|[a, b]| a.2.compare(b.2).is_some_and(|order| order.is_le())) {
            return Err(Reason::Values.into());
        }
        atoms.sort_unstable();
        let mut ranks = vec![0; distinct.len()];
        let in_order = numbers.iter().map(|number| number.3).chain(atoms.iter().map(|atom| atom.1));
        in_order.enumerate().for_each(|(rank, place)| ranks[place] = rank as i64);
        Ok(words.iter().map(|word| ranks[distinct.partition_point(|other| other < word)]).collect())
    }
}

fn exact_number(text: &str) -> Option<Number> {
    let (top, bottom) = text.split_once('r').unwrap_or((text, "1"));
    let part = |digits: &str| digits.parse::<i128>().ok().filter(|part| *part != i128::MIN);
    Some(Number::Exact(part(top)?, part(bottom).filter(|bottom| *bottom > 0)?))
}

//! One column of one chunk, laid out so that any cell can be read without reading the others.
//!
//! | Bytes | Holds |
//! |---|---|
//! | 1 | the kind of all cells, or 255 where they differ |
//! | 1 | the width of a word: 0, 1, 2, 4 or 8 bytes |
//! | 8 | the base, which is added to each word |
//! | 4 | the number of distinct texts |
//! | 1 for each row | its kind, where they differ |
//! | a word for each row | its number, or the index of its text |
//! | 4 for each text | where it ends |
//! | the rest | the texts, in UTF-8 |

use std::ops::Range;

use bytes::Bytes;
use indexmap::IndexSet;

use super::{damaged, word_at};
use crate::model::{EXACT_IN_FLOAT, POWERS_OF_TEN, Result, Value};

const INTEGER: u8 = 0;
/// The word has the float's bits.
const FLOAT: u8 = 1;
const TEXT: u8 = 2;
const BIG: u8 = 3;
const NESTED: u8 = 4;
/// These two are followed by a kind for each number of decimal places.
const SCALED_FLOAT: u8 = 32;
const DECIMAL: u8 = 64;
const MIXED: u8 = 255;

const HEADER: usize = 14;
/// Prices and measurements have few places, and as integers they take a third of the room.
const MOST_FLOAT_PLACES: u8 = 8;

#[derive(Default)]
pub struct SegmentWriter {
    kinds: Vec<u8>,
    words: Vec<i64>,
    texts: IndexSet<Box<str>, foldhash::fast::RandomState>,
}

impl SegmentWriter {
    #[inline]
    pub fn push(&mut self, value: Value) {
        let (kind, word) = match value {
            Value::Integer(number) => (INTEGER, number),
            Value::Float(number) => (FLOAT, number.to_bits() as i64),
            Value::Decimal { units, scale } => (DECIMAL + scale, units),
            Value::Text(text) => (TEXT, self.index_of(text)),
            Value::Big(text) => (BIG, self.index_of(text)),
            Value::Nested(text) => (NESTED, self.index_of(text)),
        };
        self.kinds.push(kind);
        self.words.push(word);
    }

    fn index_of(&mut self, text: &str) -> i64 {
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0) as i64
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.scale_floats();
        self.scale_decimals();
        let kind = self.kinds.first().filter(|first| self.kinds.iter().all(|kind| kind == *first));
        let base = self.words.iter().min().copied().unwrap_or_default();
        let span = self.words.iter().map(|word| word.abs_diff(base)).max().unwrap_or_default();
        let width = [0, 1, 2, 4].into_iter().find(|width| span >> (8 * width) == 0).unwrap_or(8);
        let mut bytes = vec![kind.copied().unwrap_or(MIXED), width as u8];
        bytes.extend(base.to_le_bytes());
        bytes.extend((self.texts.len() as u32).to_le_bytes());
        bytes.extend(if kind.is_none() { &self.kinds[..] } else { &[] });
        for word in &self.words {
            bytes.extend(word.abs_diff(base).to_le_bytes());
            bytes.truncate(bytes.len() - 8 + width);
        }
        let mut end = 0;
        for text in &self.texts {
            end += text.len() as u32;
            bytes.extend(end.to_le_bytes());
        }
        self.texts.iter().for_each(|text| bytes.extend(text.as_bytes()));
        bytes
    }

    /// With one number of places, 10.5, 10.25 and 10 are of one kind, and their words can be compared and added.
    fn scale_decimals(&mut self) {
        let Some(scale) = self.kinds.iter().filter_map(|kind| kind.checked_sub(DECIMAL)).max() else { return };
        let scaled = |kind: u8, word: i64| match places_of(kind) {
            Some(places) => Some((DECIMAL + scale, word.checked_mul(POWERS_OF_TEN[usize::from(scale - places)])?)),
            None => Some((kind, word)),
        };
        if let Some(cells) = self.kinds.iter().zip(&self.words).map(|(kind, word)| scaled(*kind, *word)).collect() {
            (self.kinds, self.words) = cells;
        }
    }

    fn scale_floats(&mut self) {
        let scaled = |word: i64, scale: u8| {
            let (number, power) = (f64::from_bits(word as u64), POWERS_OF_TEN[usize::from(scale)] as f64);
            let units = (number * power + 0.5f64.copysign(number)) as i64;
            ((units as f64 / power).to_bits() == word as u64 && units.unsigned_abs() < EXACT_IN_FLOAT).then_some(units)
        };
        let floats = || self.kinds.iter().zip(&self.words).filter(|(kind, _)| **kind == FLOAT);
        let Some(scale) =
            (0..=MOST_FLOAT_PLACES).find(|&scale| floats().all(|(_, &word)| scaled(word, scale).is_some()))
        else {
            return;
        };
        for (kind, word) in self.kinds.iter_mut().zip(&mut self.words).filter(|(kind, _)| **kind == FLOAT) {
            (*kind, *word) = (SCALED_FLOAT + scale, scaled(*word, scale).expect("all floats have this scale"));
        }
    }
}

pub struct Segment {
    bytes: Bytes,
    kind: u8,
    width: u8,
    base: i64,
    words_at: usize,
    ends_at: usize,
    texts_at: usize,
}

impl Segment {
    pub fn of(bytes: Bytes, rows: u32) -> Result<Self> {
        let (&[kind, width], rest) = bytes.split_first_chunk().ok_or_else(damaged)?;
        let base = i64::from_le_bytes(*rest.first_chunk().ok_or_else(damaged)?);
        let words_at = HEADER + if kind == MIXED { rows as usize } else { 0 };
        let ends_at = words_at + rows as usize * usize::from(width);
        let texts_at = ends_at + 4 * word_at(rest, 8).ok_or_else(damaged)? as usize;
        let is_whole = matches!(width, 0 | 1 | 2 | 4 | 8) && texts_at <= bytes.len();
        is_whole.then_some(Self { bytes, kind, width, base, words_at, ends_at, texts_at }).ok_or_else(damaged)
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub fn value(&self, row: usize) -> Value<'_> {
        self.decoded(if self.kind == MIXED { self.bytes[HEADER + row] } else { self.kind }, self.word(row))
    }

    /// Where all cells are exact: the decimal places of their words.
    pub fn places(&self) -> Option<u8> {
        places_of(self.kind)
    }

    /// `change` gets each value, and room for the text of a new one.
    pub fn mapped(&self, rows: u32, change: impl for<'a> Fn(Value<'a>, &'a mut String) -> Value<'a>) -> SegmentWriter {
        let (mut changed, mut room) = (SegmentWriter::default(), String::new());
        (0..rows as usize).for_each(|row| changed.push(change(self.value(row), &mut room)));
        changed
    }

    /// Where all cells are numbers that grow with their words: the words that it could have, and what each means.
    pub fn scale(&self) -> Option<(Range<i64>, impl Fn(i64) -> Value<'static>)> {
        let is_ordered = matches!(self.kind, INTEGER | SCALED_FLOAT..) && self.kind != MIXED && self.width < 8;
        let kind = self.kind;
        (is_ordered && self.base.unsigned_abs() < EXACT_IN_FLOAT / 2)
            .then(|| (self.base..self.base + (1 << (8 * self.width)), move |word| number(kind, word)))
    }

    #[inline(always)]
    fn decoded(&self, kind: u8, word: i64) -> Value<'_> {
        match kind {
            INTEGER | FLOAT | SCALED_FLOAT.. => number(kind, word),
            BIG => Value::Big(self.text(word as usize)),
            NESTED => Value::Nested(self.text(word as usize)),
            _ => Value::Text(self.text(word as usize)),
        }
    }

    /// Where all cells are text: the distinct ones. A row's `word` is then the index of its own.
    pub fn dictionary(&self) -> Option<impl ExactSizeIterator<Item = Value<'_>>> {
        let indexes = 0..(self.texts_at - self.ends_at) / 4;
        (self.kind == TEXT).then(|| indexes.map(|index| Value::Text(self.text(index))))
    }

    #[inline(always)]
    pub fn word(&self, row: usize) -> i64 {
        let words = &self.bytes[self.words_at..];
        self.base.wrapping_add(match self.width {
            0 => 0,
            1 => words[row].into(),
            2 => u16::from_le_bytes(words.as_chunks().0[row]).into(),
            4 => u32::from_le_bytes(words.as_chunks().0[row]).into(),
            _ => i64::from_le_bytes(words.as_chunks().0[row]),
        })
    }

    fn text(&self, index: usize) -> &str {
        let ends = self.bytes[self.ends_at..self.texts_at].as_chunks().0;
        let end_of = |index: usize| ends.get(index).map_or(0, |end| u32::from_le_bytes(*end) as usize);
        let bytes = self.bytes[self.texts_at..].get(end_of(index.wrapping_sub(1))..end_of(index));
        bytes.and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }
}

#[inline(always)]
fn number(kind: u8, word: i64) -> Value<'static> {
    let places = |first: u8| (kind - first).min(Value::MOST_PLACES);
    match kind {
        DECIMAL.. => Value::decimal(word, places(DECIMAL)),
        SCALED_FLOAT.. => Value::Float(word as f64 / POWERS_OF_TEN[usize::from(places(SCALED_FLOAT))] as f64),
        FLOAT => Value::Float(f64::from_bits(word as u64)),
        _ => Value::Integer(word),
    }
}

fn places_of(kind: u8) -> Option<u8> {
    match kind {
        INTEGER => Some(0),
        _ => kind.checked_sub(DECIMAL).filter(|places| *places <= Value::MOST_PLACES),
    }
}

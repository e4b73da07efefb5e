//! Terms as the bytes that a running goal exchanges with the host. `wasm/shim/exchange.wat` is the other side.
//!
//! A term is a tag, and then eight bytes of a number, or a length in four and that much text or that
//! many parts. The guest sends only the arguments of flat terms, after their number.

use crate::model::{POWERS_OF_TEN, Result, Value, json};
use crate::sandbox::garbled;

const UNBOUND: u8 = 1;
const ATOM: u8 = 2;
const INTEGER: u8 = 3;
/// The text of a fraction, or of a large integer.
const EXACT: u8 = 4;
const FLOAT: u8 = 5;
const STRING: u8 = 6;
const ROW: u8 = 7;
const PAIR: u8 = 8;
const LIST: u8 = 10;
/// A numerator, and a denominator that divides a power of ten, in eight bytes each.
const FRACTION: u8 = 11;

/// An argument that came out of the guest.
#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Unbound,
    Value(Value<'a>),
    String(&'a str),
    /// Its parts are not sent.
    Compound,
}

pub struct CellReader<'a>(pub &'a [u8]);

impl<'a> CellReader<'a> {
    /// Replaces `cells` with the arguments of the next term.
    pub fn read_into(&mut self, cells: &mut Vec<Cell<'a>>) -> Result<()> {
        cells.clear();
        let count = self.bytes().map(u32::from_le_bytes);
        let read = count.and_then(|count| (0..count).try_for_each(|_| self.cell().map(|cell| cells.push(cell))));
        read.ok_or_else(|| garbled("a row ends too soon"))
    }

    pub fn read(&mut self) -> Result<Vec<Cell<'a>>> {
        let mut cells = Vec::with_capacity(8);
        self.read_into(&mut cells).map(|()| cells)
    }

    fn bytes<const COUNT: usize>(&mut self) -> Option<[u8; COUNT]> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*bytes)
    }

    fn cell(&mut self) -> Option<Cell<'a>> {
        Some(match self.bytes()? {
            [UNBOUND] => Cell::Unbound,
            [INTEGER] => Cell::Value(Value::Integer(i64::from_le_bytes(self.bytes()?))),
            [FLOAT] => Cell::Value(Value::Float(f64::from_le_bytes(self.bytes()?))),
            [FRACTION] => {
                Cell::Value(decimal_of(i64::from_le_bytes(self.bytes()?), i64::from_le_bytes(self.bytes()?))?)
            }
            [tag @ (ATOM | EXACT | STRING)] => {
                let length = u32::from_le_bytes(self.bytes()?) as usize;
                match (tag, str::from_utf8(self.0.split_off(..length)?)) {
                    (ATOM, Ok(text)) => Cell::Value(Value::Text(text)),
                    (EXACT, Ok(text)) => Cell::Value(Value::Big(text)),
                    (_, Ok(text)) => Cell::String(text),
                    // Half of a surrogate pair, which no table has.
                    (_, Err(_)) => Cell::Compound,
                }
            }
            _ => Cell::Compound,
        })
    }
}

fn decimal_of(numerator: i64, denominator: i64) -> Option<Value<'static>> {
    let scale = POWERS_OF_TEN.iter().position(|power| power.checked_rem(denominator) == Some(0))?;
    Some(Value::decimal(numerator.checked_mul(POWERS_OF_TEN[scale] / denominator)?, scale as u8))
}

pub struct TermWriter<'a>(pub &'a mut Vec<u8>);

impl TermWriter<'_> {
    pub fn unbound(&mut self) {
        self.0.push(UNBOUND);
    }

    /// That many terms must follow.
    pub fn list(&mut self, length: usize) {
        self.counted(LIST, length);
    }

    /// Its arguments must follow.
    pub fn row(&mut self, arity: usize) {
        self.counted(ROW, arity);
    }

    /// A key and a value must follow.
    pub fn pair(&mut self) {
        self.counted(PAIR, 2);
    }

    pub fn value(&mut self, value: Value) {
        match value {
            Value::Integer(number) => self.word(INTEGER, number.to_le_bytes()),
            Value::Float(number) => self.word(FLOAT, number.to_le_bytes()),
            Value::Decimal { units, scale } => {
                self.word(FRACTION, units.to_le_bytes());
                self.0.extend(POWERS_OF_TEN[usize::from(scale)].to_le_bytes());
            }
            Value::Big(text) => self.text(EXACT, text),
            Value::Text(text) => self.text(ATOM, text),
            Value::Nested(json) => self.json(json),
        }
    }

    /// An array is a list, and an object a list of Key-Value pairs.
    fn json(&mut self, json: &str) {
        if let Some(items) = json::items(json) {
            self.list(items.len());
            items.into_iter().for_each(|item| self.json(item.get()));
        } else if let Some(members) = json::members(json) {
            self.list(members.len());
            for (key, value) in members {
                self.pair();
                self.text(ATOM, &key);
                self.json(value.get());
            }
        } else if let Ok(text) = serde_json::from_str::<String>(json) {
            self.text(ATOM, &text);
        } else if json.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
            // The guest reads it as it would in a rule.
            self.text(EXACT, json);
        } else {
            self.text(ATOM, json);
        }
    }

    fn word(&mut self, tag: u8, bytes: [u8; 8]) {
        self.0.push(tag);
        self.0.extend(bytes);
    }

    fn counted(&mut self, tag: u8, count: usize) {
        self.0.push(tag);
        self.0.extend((count as u32).to_le_bytes());
    }

    fn text(&mut self, tag: u8, text: &str) {
        self.counted(tag, text.len());
        self.0.extend(text.as_bytes());
    }
}

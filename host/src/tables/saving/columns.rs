//! Holds the answers until the last, for the formats in which a column's type depends on all its values.

use bytes::Bytes;
use chrono::{NaiveDateTime, NaiveTime};

use super::Typed;
use crate::guest::Cell;
use crate::model::{EXACT_IN_FLOAT, POWERS_OF_TEN, Result, Value};
use crate::sandbox::Spill;
use crate::store::{Chunk, Segment, SegmentWriter};
use crate::tables::reading::typing::iso;

const ROWS_IN_A_GROUP: u32 = 100_000;
const GROUP_BYTES: usize = 32 << 20;
const ON_HEAP: usize = 16 << 20;
/// Of a decimal that is stored in 64 bits.
pub const PRECISION: u8 = 18;

/// Of a date as Hornbox writes it, to the microsecond.
pub fn moment_in(text: &str) -> Option<NaiveDateTime> {
    let (day, time) = text.split_at_checked(10).filter(|_| text.len() <= 26)?;
    let day = iso(day)?;
    Some(day.and_time(if time.is_empty() {
        NaiveTime::MIN
    } else {
        NaiveTime::parse_from_str(time, " %H:%M:%S%.f").ok()?
    }))
}

/// What a column's values have been.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    booleans: bool,
    texts: bool,
    floats: bool,
    dates: bool,
    times: bool,
    /// Of the exact numbers: the largest whole part, and the most places.
    exact: Option<(u64, u8)>,
    /// One that is no decimal of 64 bits, such as 1r3.
    fractions: bool,
}

#[derive(Clone, Copy)]
pub enum Stored {
    Boolean,
    /// With its places.
    Exact(u8),
    Float,
    Date,
    Moment,
    Text,
}

impl Seen {
    fn note(&mut self, cell: Cell) {
        let (whole, places) = match Typed::of(cell) {
            Typed::Empty | Typed::Text("") => return,
            Typed::Text(text) if moment_in(text).is_some() => {
                return *(if text.len() > 10 { &mut self.times } else { &mut self.dates }) = true;
            }
            Typed::Boolean(_) => return self.booleans = true,
            Typed::Number(Value::Float(_)) => return self.floats = true,
            Typed::Number(Value::Big(text)) if text.contains('r') => return self.fractions = true,
            Typed::Number(Value::Integer(number)) => (number, 0),
            Typed::Number(Value::Decimal { units, scale }) => (units / POWERS_OF_TEN[usize::from(scale)], scale),
            _ => return self.texts = true,
        };
        let (largest, most_places) = self.exact.unwrap_or_default();
        self.exact = Some((largest.max(whole.unsigned_abs()), most_places.max(places)));
    }

    pub fn has_times(self) -> bool {
        self.times
    }

    /// An amount of money has lost the zeros at its end, and gets them back.
    pub fn places(self) -> u8 {
        self.exact.map_or(0, |(_, places)| if places == 1 { 2 } else { places })
    }

    /// Text, where no other type holds all the values.
    pub fn stored(self) -> Stored {
        let (largest, places) = (self.exact.unwrap_or_default().0, self.places());
        let has_numbers = self.floats || self.fractions || self.exact.is_some();
        match () {
            () if self.texts
                || [self.booleans, has_numbers, self.dates || self.times].iter().filter(|has| **has).count() != 1 =>
            {
                Stored::Text
            }
            () if self.times => Stored::Moment,
            () if self.dates => Stored::Date,
            () if self.booleans => Stored::Boolean,
            () if self.floats || self.fractions => {
                if largest < EXACT_IN_FLOAT {
                    Stored::Float
                } else {
                    Stored::Text
                }
            }
            () if places == 0 || largest < POWERS_OF_TEN[usize::from(PRECISION - places)] as u64 => {
                Stored::Exact(places)
            }
            () => Stored::Text,
        }
    }
}

pub struct Columns {
    pub seen: Vec<Seen>,
    segments: Vec<SegmentWriter>,
    /// The rows and the bytes of text in `segments`.
    waiting: (u32, usize),
    groups: Vec<(u32, Bytes)>,
    spill: Spill,
}

impl Columns {
    pub fn new(count: usize) -> Self {
        let (seen, segments) = (0..count).map(|_| <(Seen, SegmentWriter)>::default()).unzip();
        Self { seen, segments, waiting: (0, 0), groups: Vec::new(), spill: Spill::after(ON_HEAP) }
    }

    pub fn add(&mut self, row: &[Cell]) -> Result<()> {
        for ((seen, segment), &cell) in self.seen.iter_mut().zip(&mut self.segments).zip(row) {
            seen.note(cell);
            let value = match cell {
                Cell::Value(value) => value,
                Cell::String(text) => Value::Nested(text),
                _ => Value::Text("null"),
            };
            self.waiting.1 += if let Value::Text(text) | Value::Nested(text) = value { text.len() } else { 8 };
            segment.push(value);
        }
        self.waiting.0 += 1;
        if self.waiting.0 == ROWS_IN_A_GROUP || self.waiting.1 > GROUP_BYTES { self.end_group() } else { Ok(()) }
    }

    fn end_group(&mut self) -> Result<()> {
        let segments = self.segments.iter_mut().map(std::mem::take).collect();
        self.groups.push((std::mem::take(&mut self.waiting).0, self.spill.keep(Chunk::write(segments))?));
        Ok(())
    }

    /// Visits the columns of each group, with its number of rows.
    pub fn each_group(mut self, mut visit: impl FnMut(&[Segment], u32) -> Result<()>) -> Result<()> {
        self.end_group()?;
        let mut groups = self.groups.into_iter().filter(|(rows, _)| *rows > 0);
        groups.try_for_each(|(rows, bytes)| visit(&Chunk(bytes).segments(self.seen.len(), rows)?, rows))
    }
}

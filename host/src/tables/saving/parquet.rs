//! Answers as a Parquet file. A column's type depends on all its values, so the rows wait until the last.

use std::io::Write;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::{AnswerWriter, Typed, number_text, unwritten};
use crate::guest::Cell;
use crate::model::{EXACT_IN_FLOAT, POWERS_OF_TEN, Result, Value};
use crate::sandbox::Spill;
use crate::store::{Chunk, Segment, SegmentWriter};

const ROWS_IN_A_GROUP: u32 = 100_000;
const GROUP_BYTES: usize = 32 << 20;
const ON_HEAP: usize = 16 << 20;
/// Of a decimal that is stored in 64 bits.
const PRECISION: u8 = 18;

/// What a column's values have been.
#[derive(Clone, Copy, Default)]
struct Seen {
    booleans: bool,
    texts: bool,
    floats: bool,
    /// Of the exact numbers: the largest whole part, and the most places.
    exact: Option<(u64, u8)>,
    /// One that is no decimal of 64 bits, such as 1r3.
    fractions: bool,
}

#[derive(Clone, Copy)]
enum Stored {
    Boolean,
    /// With its places.
    Exact(u8),
    Float,
    Text,
}

impl Seen {
    fn note(&mut self, cell: Cell) {
        let (whole, places) = match Typed::of(cell) {
            Typed::Empty | Typed::Text("") => return,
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

    /// Text, where no other type holds all the values.
    fn stored(self) -> Stored {
        let (largest, places) = self.exact.unwrap_or_default();
        let has_numbers = self.floats || self.fractions || self.exact.is_some();
        match () {
            () if self.texts || self.booleans == has_numbers => Stored::Text,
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

pub struct Parquet<'a> {
    names: Vec<String>,
    seen: Vec<Seen>,
    segments: Vec<SegmentWriter>,
    /// The rows and the bytes of text in `segments`.
    waiting: (u32, usize),
    groups: Vec<(u32, Bytes)>,
    spill: Spill,
    out: &'a mut (dyn Write + Send),
}

impl<'a> Parquet<'a> {
    pub fn new(names: &[String], out: &'a mut (dyn Write + Send)) -> Self {
        let (seen, segments) = names.iter().map(|_| <(Seen, SegmentWriter)>::default()).unzip();
        Self {
            names: names.to_vec(),
            seen,
            segments,
            waiting: (0, 0),
            groups: Vec::new(),
            spill: Spill::after(ON_HEAP),
            out,
        }
    }

    fn end_group(&mut self) -> Result<()> {
        let segments = self.segments.iter_mut().map(std::mem::take).collect();
        self.groups.push((std::mem::take(&mut self.waiting).0, self.spill.keep(Chunk::write(segments))?));
        Ok(())
    }
}

impl AnswerWriter for Parquet<'_> {
    fn write(&mut self, row: &[Cell]) -> Result<()> {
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

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.end_group()?;
        let kinds = Vec::from_iter(self.seen.iter().map(|seen| seen.stored()));
        let fields = self.names.iter().zip(&kinds).map(|(name, kind)| field(name, *kind).map(Arc::new));
        let schema = fields
            .collect::<Result<_, _>>()
            .and_then(|fields| Type::group_type_builder("answers").with_fields(fields).build());
        let properties = Arc::new(WriterProperties::builder().set_compression(Compression::SNAPPY).build());
        let (out, groups) = (&mut self.out, &self.groups);
        let mut file = schema
            .and_then(|schema| SerializedFileWriter::new(out, Arc::new(schema), properties))
            .map_err(unwritten)?;
        for (rows, bytes) in groups.iter().filter(|(rows, _)| *rows > 0).cloned() {
            let mut group = file.next_row_group().map_err(unwritten)?;
            for (segment, kind) in Chunk(bytes).segments(kinds.len(), rows)?.iter().zip(&kinds) {
                let column = group.next_column().map_err(unwritten)?.expect("the schema has this column");
                write_column(column, *kind, segment, rows).map_err(unwritten)?;
            }
            group.close().map_err(unwritten)?;
        }
        file.close().map(drop).map_err(unwritten)
    }
}

fn field(name: &str, kind: Stored) -> Result<Type, ParquetError> {
    let of = |physical| Type::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
    let builder = match kind {
        Stored::Boolean => of(Physical::BOOLEAN),
        Stored::Float => of(Physical::DOUBLE),
        Stored::Text => of(Physical::BYTE_ARRAY).with_logical_type(Some(LogicalType::String)),
        Stored::Exact(0) => of(Physical::INT64),
        Stored::Exact(places) => {
            let decimal = LogicalType::decimal(places.into(), PRECISION.into());
            of(Physical::INT64)
                .with_logical_type(Some(decimal))
                .with_precision(PRECISION.into())
                .with_scale(places.into())
        }
    };
    builder.build()
}

fn write_column(
    mut column: SerializedColumnWriter,
    kind: Stored,
    segment: &Segment,
    rows: u32,
) -> Result<(), ParquetError> {
    fn write<T: DataType>(
        column: &mut SerializedColumnWriter,
        values: impl Iterator<Item = Option<T::T>>,
    ) -> Result<usize, ParquetError> {
        let mut is_present = Vec::new();
        let values = Vec::from_iter(values.inspect(|value| is_present.push(value.is_some().into())).flatten());
        column.typed::<T>().write_batch(&values, Some(&is_present), None)
    }
    let cells = (0..rows as usize).map(|row| Typed::of(Cell::Value(segment.value(row))));
    let number = |cell| if let Typed::Number(number) = cell { Some(number) } else { None };
    match kind {
        Stored::Boolean => write::<BoolType>(
            &mut column,
            cells.map(|cell| if let Typed::Boolean(truth) = cell { Some(truth) } else { None }),
        ),
        Stored::Float => write::<DoubleType>(
            &mut column,
            cells.map(|cell| match number(cell)? {
                Value::Float(number) => Some(number),
                other => number_text(other).parse().ok(),
            }),
        ),
        Stored::Exact(places) => write::<Int64Type>(
            &mut column,
            cells.map(|cell| match number(cell)? {
                Value::Decimal { units, scale } => Some(units * POWERS_OF_TEN[usize::from(places - scale)]),
                Value::Integer(whole) => Some(whole * POWERS_OF_TEN[usize::from(places)]),
                _ => None,
            }),
        ),
        Stored::Text => write::<ByteArrayType>(
            &mut column,
            cells.map(|cell| match cell {
                Typed::Empty => None,
                Typed::Boolean(truth) => Some(truth.to_string().as_str().into()),
                Typed::Text(text) => Some(text.into()),
                Typed::Number(number) => Some(number_text(number).as_str().into()),
            }),
        ),
    }?;
    column.close()
}

//! Answers as a Parquet file.

use std::io::Write;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::columns::{Columns, PRECISION, Stored, moment_in};
use super::{AnswerWriter, Typed, number_text, unwritten};
use crate::guest::Cell;
use crate::model::{POWERS_OF_TEN, Result, Value};
use crate::store::Segment;

pub struct Parquet<'a> {
    names: Vec<String>,
    columns: Columns,
    out: &'a mut (dyn Write + Send),
}

impl<'a> Parquet<'a> {
    pub fn new(names: &[String], out: &'a mut (dyn Write + Send)) -> Self {
        Self { names: names.to_vec(), columns: Columns::new(names.len()), out }
    }
}

impl AnswerWriter for Parquet<'_> {
    fn write(&mut self, row: &[Cell]) -> Result<()> {
        self.columns.add(row)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let Self { names, columns, out } = *self;
        let kinds = Vec::from_iter(columns.seen.iter().map(|seen| seen.stored()));
        let fields = names.iter().zip(&kinds).map(|(name, kind)| field(name, *kind).map(Arc::new));
        let schema = fields
            .collect::<Result<_, _>>()
            .and_then(|fields| Type::group_type_builder("answers").with_fields(fields).build());
        let properties = Arc::new(WriterProperties::builder().set_compression(Compression::SNAPPY).build());
        let mut file = schema
            .and_then(|schema| SerializedFileWriter::new(out, Arc::new(schema), properties))
            .map_err(unwritten)?;
        columns.each_group(|segments, rows| {
            let mut group = file.next_row_group().map_err(unwritten)?;
            for (segment, kind) in segments.iter().zip(&kinds) {
                let column = group.next_column().map_err(unwritten)?.expect("the schema has this column");
                write_column(column, *kind, segment, rows).map_err(unwritten)?;
            }
            group.close().map(drop).map_err(unwritten)
        })?;
        file.close().map(drop).map_err(unwritten)
    }
}

fn field(name: &str, kind: Stored) -> Result<Type, ParquetError> {
    let of = |physical| Type::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
    let builder = match kind {
        Stored::Boolean => of(Physical::BOOLEAN),
        Stored::Float => of(Physical::DOUBLE),
        Stored::Text => of(Physical::BYTE_ARRAY).with_logical_type(Some(LogicalType::String)),
        Stored::Date => of(Physical::INT32).with_logical_type(Some(LogicalType::Date)),
        Stored::Moment => of(Physical::INT64).with_logical_type(Some(LogicalType::timestamp(false, TimeUnit::MICROS))),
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
    let moment =
        |cell| if let Typed::Text(text) = cell { moment_in(text).map(|moment| moment.and_utc()) } else { None };
    match kind {
        Stored::Date => {
            write::<Int32Type>(&mut column, cells.map(|cell| Some((moment(cell)?.timestamp() / 86_400) as i32)))
        }
        Stored::Moment => write::<Int64Type>(&mut column, cells.map(|cell| Some(moment(cell)?.timestamp_micros()))),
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

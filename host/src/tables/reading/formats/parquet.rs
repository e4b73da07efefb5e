//! A Parquet file. Its lists, maps and groups become what JSON's would.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use chrono::{DateTime, NaiveTime};
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Stored};
use parquet::file::metadata::ParquetStatisticsPolicy;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::serialized_reader::ReadOptionsBuilder;
use parquet::record::Field;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};
use serde_json::Value;

use super::hexadecimal;
use crate::model::{Result, decimal_text};
use crate::tables::reading::grid::{Form, Gatherer, Grid};
use crate::tables::reading::job::Job;

const WHAT: &str = "Parquet";
/// A column of one value, or one that counts up, takes next to no room in Parquet.
const FURTHER_PACKING: u64 = 25;

pub fn read(job: &mut Job, file: File) -> Result<Grid> {
    // The library panics at a type that it does not know.
    let outcome = catch_unwind(AssertUnwindSafe(|| read_rows(job, file)));
    outcome.unwrap_or_else(|_| Err(job.unreadable(WHAT, "it is damaged, or has a type that is not known")))
}

fn read_rows(job: &mut Job, file: File) -> Result<Grid> {
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let again = file.try_clone().map_err(|error| job.unreadable(WHAT, error))?;
    let reader = SerializedFileReader::new(file).map_err(|error| job.unreadable(WHAT, error))?;
    let (metadata, packed) = (reader.metadata(), size.saturating_mul(FURTHER_PACKING));
    let (count, types) = (metadata.file_metadata().num_rows() as u64, metadata.file_metadata().schema().get_fields());
    job.check_rows(count)?;
    job.check_columns(types.len())?;
    let sizes = metadata.row_groups().iter().flat_map(|group| group.columns()).map(|column| column.uncompressed_size());
    job.check_unpacking(size, sizes.fold(0, |total: u64, size| total.saturating_add(size as u64)))?;

    for column in metadata.file_metadata().schema_descr().columns() {
        let name = column.path().string();
        if column.converted_type() == ConvertedType::INTERVAL {
            return Err(job.unreadable(
                WHAT,
                format!("its column {name:.80} is an INTERVAL. Save that as a number of days or seconds"),
            ));
        }
        if matches!(column.logical_type_ref(), Some(LogicalType::Timestamp(kind)) if kind.is_adjusted_to_u_t_c) {
            job.note(format!("column {name:.80} has times with a zone, which are loaded as UTC."));
        }
    }

    let schema = with_times_as_bytes(&metadata.file_metadata().schema_descr().root_schema_ptr());
    let options = |schema| {
        let options = ReadOptionsBuilder::new().with_parquet_schema(Arc::new(SchemaDescriptor::new(schema)));
        options.with_column_stats_policy(ParquetStatisticsPolicy::SkipAll).build()
    };
    let rows = schema.and_then(|schema| SerializedFileReader::new_with_options(again, options(schema)));
    let rows = rows.map_err(|error| job.unreadable(WHAT, error))?;
    let mut gatherer = Gatherer::new(job, packed);
    for (line, row) in (1..).zip(rows.get_row_iter(None).map_err(|error| job.unreadable(WHAT, error))?) {
        let row = row.map_err(|error| job.unreadable(WHAT, error))?;
        for ((_, field), declared) in row.get_column_iter().zip(types) {
            let (form, text) = cell(field, declared);
            gatherer.rows.push(form, &text);
        }
        gatherer.end_row(line)?;
        job.report(0.5 * line as f64 / count as f64);
    }
    let names = types.iter().map(|declared| declared.name().to_owned()).collect();
    Ok(Grid { pieces: gatherer.finish()?, names: Some(names), ..Grid::default() })
}

/// The library would cut an INT96 time to its milliseconds. Twelve bytes are stored in the same way.
fn with_times_as_bytes(declared: &TypePtr) -> parquet::errors::Result<TypePtr> {
    Ok(Arc::new(match &**declared {
        Type::GroupType { basic_info, fields } => Type::GroupType {
            basic_info: basic_info.clone(),
            fields: fields.iter().map(with_times_as_bytes).collect::<Result<_, _>>()?,
        },
        Type::PrimitiveType { basic_info, physical_type: Stored::INT96, .. } => {
            let bytes = Type::primitive_type_builder(basic_info.name(), Stored::FIXED_LEN_BYTE_ARRAY);
            bytes.with_length(12).with_repetition(basic_info.repetition()).build()?
        }
        other => other.clone(),
    }))
}

fn cell(field: &Field, declared: &Type) -> (Form, String) {
    match (field, declared) {
        (Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_), _) => (Form::Nested, json(field, declared)),
        (Field::Bytes(bytes), Type::PrimitiveType { physical_type: Stored::INT96, .. }) => old_timestamp(bytes.data()),
        _ => declared_cell(field, declared).unwrap_or_else(|| plain_cell(field)),
    }
}

/// The nanoseconds of its day, and then that day's Julian number.
fn old_timestamp(bytes: &[u8]) -> (Form, String) {
    const JULIAN_1970: i64 = 2_440_588;
    let nanoseconds = bytes.first_chunk().map_or(0, |bytes| i64::from_le_bytes(*bytes));
    let day = bytes.last_chunk().map_or(0, |bytes| i64::from(i32::from_le_bytes(*bytes))) - JULIAN_1970;
    moment(day * 86_400 + nanoseconds.div_euclid(1_000_000_000), nanoseconds.rem_euclid(1_000_000_000))
}

/// The library gives the newer types as what they are stored in.
fn declared_cell(field: &Field, declared: &Type) -> Option<(Form, String)> {
    match (field, declared.get_basic_info().logical_type_ref()?) {
        (Field::Long(number), LogicalType::Timestamp(kind)) => Some(timestamp(*number, per_second(&kind.unit))),
        (Field::Long(number), LogicalType::Time(kind)) => Some(time(*number, per_second(&kind.unit))),
        (Field::Int(number), LogicalType::Time(kind)) => Some(time((*number).into(), per_second(&kind.unit))),
        (Field::Bytes(bytes), LogicalType::Uuid) if bytes.len() == 16 => {
            let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hexadecimal(&bytes.data()[group]));
            Some((Form::Text, groups.join("-")))
        }
        _ => None,
    }
}

fn per_second(unit: &TimeUnit) -> i64 {
    match unit {
        TimeUnit::MILLIS => 1_000,
        TimeUnit::MICROS => 1_000_000,
        TimeUnit::NANOS => 1_000_000_000,
    }
}

fn plain_cell(field: &Field) -> (Form, String) {
    let float = |text: String, is_finite| (if is_finite { Form::Float } else { Form::Text }, text);
    match field {
        Field::Null => (Form::Null, "null".to_owned()),
        Field::Bool(_) => (Form::Boolean, field.to_string()),
        Field::Byte(_) | Field::Short(_) | Field::Int(_) | Field::Long(_) => (Form::Number, field.to_string()),
        Field::UByte(_) | Field::UShort(_) | Field::UInt(_) | Field::ULong(_) => (Form::Number, field.to_string()),
        Field::Float16(number) => float(format!("{:?}", number.to_f32()), number.is_finite()),
        Field::Float(number) => float(format!("{number:?}"), number.is_finite()),
        Field::Double(number) => float(format!("{number:?}"), number.is_finite()),
        Field::Decimal(number) => {
            let scale = number.scale().clamp(0, 100) as usize;
            (Form::Decimal, decimal_text(BigInt::from_signed_bytes_be(number.data()), scale))
        }
        Field::Str(text) => (Form::Text, text.clone()),
        // Older writers do not mark their strings.
        Field::Bytes(bytes) => match bytes.as_utf8() {
            Ok(text) if !text.starts_with("\\x") => (Form::Text, text.to_owned()),
            _ => (Form::Text, format!("\\x{}", hexadecimal(bytes.data()))),
        },
        Field::Date(days) => timestamp(i64::from(*days) * 86_400, 1),
        Field::TimeMillis(number) => time((*number).into(), 1_000),
        Field::TimeMicros(number) => time(*number, 1_000_000),
        Field::TimestampMillis(number) => timestamp(*number, 1_000),
        Field::TimestampMicros(number) => timestamp(*number, 1_000_000),
        Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_) => unreachable!("these have parts"),
    }
}

fn fields(declared: &Type) -> &[TypePtr] {
    if declared.is_group() { declared.get_fields() } else { &[] }
}

fn json(field: &Field, declared: &Type) -> String {
    let member = |key: &str, value, declared| format!("{}:{}", Value::from(key), json(value, declared));
    let object = |members: Vec<String>| format!("{{{}}}", members.join(","));
    // Lists and maps have levels of groups with one field, which the library does not show.
    let inner = std::iter::successors(Some(declared), |outer| match fields(outer) {
        [only] => Some(&**only),
        _ => None,
    });
    let inner = inner.last().unwrap_or(declared);
    let part = |index: usize| fields(inner).get(index).map_or(inner, |part| &**part);
    match field {
        Field::ListInternal(list) => {
            format!("[{}]", Vec::from_iter(list.elements().iter().map(|item| json(item, inner))).join(","))
        }
        Field::Group(row) => {
            let declared = |index| if row.len() == 1 { inner } else { part(index) };
            object(
                row.get_column_iter()
                    .enumerate()
                    .map(|(index, (key, value))| member(key, value, declared(index)))
                    .collect(),
            )
        }
        Field::MapInternal(map) => {
            object(map.entries().iter().map(|(key, value)| member(&cell(key, part(0)).1, value, part(1))).collect())
        }
        _ => match cell(field, inner) {
            (Form::Text | Form::Date, text) => Value::from(text).to_string(),
            (_, text) => text,
        },
    }
}

/// In UTC. Midnight is the date alone, which is how pandas stores dates.
fn timestamp(number: i64, per_second: i64) -> (Form, String) {
    moment(number.div_euclid(per_second), number.rem_euclid(per_second) * (1_000_000_000 / per_second))
}

fn moment(seconds: i64, nanoseconds: i64) -> (Form, String) {
    match DateTime::from_timestamp(seconds, nanoseconds as u32).map(|time| time.naive_utc()) {
        Some(time) if time.time() == NaiveTime::MIN => (Form::Date, time.date().to_string()),
        Some(time) => (Form::Date, time.to_string()),
        None => (Form::Text, if seconds < 0 { "-infinity" } else { "infinity" }.to_owned()),
    }
}

fn time(number: i64, per_second: i64) -> (Form, String) {
    let (_, text) = timestamp(number, per_second);
    (Form::Text, text.split_once(' ').map_or("00:00:00", |(_, time)| time).to_owned())
}

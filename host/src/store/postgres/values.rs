//! The store's values as PostgreSQL's.

use std::borrow::Cow;
use std::error::Error;

use tokio_postgres::types::{FromSql, ToSql, Type};

use crate::store::sql::{Field, Parameter};

/// PostgreSQL's text has no NUL, and an atom may. This noncharacter and a `0` stand for one, and with a `1` for itself.
const ESCAPE: char = '\u{ffff}';

pub type Typed<'a> = (Box<dyn ToSql + Sync + 'a>, Type);

fn escaped(text: &str) -> Cow<'_, str> {
    match text.contains(['\0', ESCAPE]) {
        true => text.replace(ESCAPE, "\u{ffff}1").replace('\0', "\u{ffff}0").into(),
        false => text.into(),
    }
}

fn unescaped(text: &str) -> Cow<'_, str> {
    match text.contains(ESCAPE) {
        true => text.replace("\u{ffff}0", "\0").replace("\u{ffff}1", "\u{ffff}").into(),
        false => text.into(),
    }
}

pub fn typed<'a>(parameter: &Parameter<'a>) -> Typed<'a> {
    match *parameter {
        Parameter::Integer(number) => (Box::new(number), Type::INT8),
        Parameter::Text(text) => (Box::new(text.map(escaped)), Type::TEXT),
        Parameter::Bytes(bytes) => (Box::new(bytes), Type::BYTEA),
        Parameter::Integers(numbers) => (Box::new(numbers), Type::INT8_ARRAY),
        Parameter::Texts(ref texts) => (Box::new(Vec::from_iter(texts.iter().copied().map(escaped))), Type::TEXT_ARRAY),
        Parameter::Digests(digests) => {
            (Box::new(Vec::from_iter(digests.iter().map(|it| &it.0[..]))), Type::BYTEA_ARRAY)
        }
    }
}

/// One column of some rows, as an array.
pub fn column<'a>(rows: &[Vec<Parameter<'a>>], position: usize) -> Typed<'a> {
    let (mut integers, mut texts, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows {
        match row[position] {
            Parameter::Integer(number) => integers.push(number),
            Parameter::Text(text) => texts.push(text.map(escaped)),
            Parameter::Bytes(some) => bytes.push(some),
            _ => unreachable!("no column holds lists"),
        }
    }
    match rows[0][position] {
        Parameter::Integer(_) => (Box::new(integers), Type::INT8_ARRAY),
        Parameter::Text(_) => (Box::new(texts), Type::TEXT_ARRAY),
        _ => (Box::new(bytes), Type::BYTEA_ARRAY),
    }
}

pub fn size(parameter: &Parameter) -> usize {
    match parameter {
        Parameter::Text(Some(text)) => text.len(),
        Parameter::Bytes(Some(bytes)) => bytes.len(),
        _ => size_of::<i64>(),
    }
}

impl<'a> FromSql<'a> for Field<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(match *kind {
            Type::INT8 => Self::Integer(i64::from_sql(kind, raw)?),
            Type::INT4 => Self::Integer(i32::from_sql(kind, raw)?.into()),
            Type::BOOL => Self::Integer(bool::from_sql(kind, raw)?.into()),
            Type::TEXT => Self::Text(unescaped(<&str>::from_sql(kind, raw)?)),
            _ => Self::Bytes(raw),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(Self::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

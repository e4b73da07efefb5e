//! The values that go into a statement and come out of it.

use std::borrow::Cow;

use crate::model::{ErrorKind, Result};
use crate::store::{Digest, Table};

/// A null has a type, since PostgreSQL must be told one.
#[derive(Clone)]
pub enum Parameter<'a> {
    Integer(Option<i64>),
    Text(Option<&'a str>),
    Bytes(Option<&'a [u8]>),
    Integers(&'a [i64]),
    Texts(Vec<&'a str>),
    Digests(&'a [Digest]),
}

pub trait ToParameter {
    fn parameter(&self) -> Parameter<'_>;
}

macro_rules! to_parameter {
    ($($type:ty: $value:ident => $parameter:expr;)*) => {$(
        impl ToParameter for $type {
            fn parameter(&self) -> Parameter<'_> {
                let $value = self;
                $parameter
            }
        }
    )*};
}

to_parameter! {
    i64: number => Parameter::Integer(Some(*number));
    u64: number => Parameter::Integer(Some(i64::try_from(*number).unwrap_or(i64::MAX)));
    usize: number => Parameter::Integer(Some(i64::try_from(*number).unwrap_or(i64::MAX)));
    bool: flag => Parameter::Integer(Some(i64::from(*flag)));
    Option<i64>: number => Parameter::Integer(*number);
    str: text => Parameter::Text(Some(text));
    String: text => Parameter::Text(Some(text));
    Option<&str>: text => Parameter::Text(*text);
    Option<String>: text => Parameter::Text(text.as_deref());
    Digest: digest => Parameter::Bytes(Some(&digest.0));
    Option<Digest>: digest => Parameter::Bytes(digest.as_ref().map(|digest| &digest.0[..]));
    [i64]: numbers => Parameter::Integers(numbers);
    Vec<i64>: numbers => Parameter::Integers(numbers);
    [&str]: texts => Parameter::Texts(texts.to_vec());
    Vec<&str>: texts => Parameter::Texts(texts.clone());
    [Digest]: digests => Parameter::Digests(digests);
}

impl<T: ToParameter + ?Sized> ToParameter for &T {
    fn parameter(&self) -> Parameter<'_> {
        (**self).parameter()
    }
}

/// A truth value is the integer 0 or 1.
pub enum Field<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
    Bytes(&'a [u8]),
}

pub struct Row<'a>(pub Vec<Field<'a>>);

impl Row<'_> {
    pub fn get<'a, T: FromField<'a>>(&'a self, position: usize) -> Result<T> {
        self.0.get(position).and_then(T::from_field).ok_or_else(|| {
            ErrorKind::Storage.because("The store has a value that Hornbox did not write. Put back a backup.")
        })
    }
}

pub trait FromField<'a>: Sized {
    fn from_field(field: &'a Field) -> Option<Self>;
}

macro_rules! from_field {
    ($($type:ty: $pattern:pat => $value:expr;)*) => {$(
        impl<'a> FromField<'a> for $type {
            fn from_field(field: &'a Field) -> Option<Self> {
                if let $pattern = field { $value } else { None }
            }
        }
    )*};
}

from_field! {
    i64: Field::Integer(number) => Some(*number);
    u64: Field::Integer(number) => (*number).try_into().ok();
    u32: Field::Integer(number) => (*number).try_into().ok();
    bool: Field::Integer(number) => Some(*number != 0);
    &'a str: Field::Text(text) => Some(text);
    String: Field::Text(text) => Some(text.to_string());
    Table: Field::Text(text) => serde_json::from_str(text).ok();
    &'a [u8]: Field::Bytes(bytes) => Some(bytes);
    Vec<u8>: Field::Bytes(bytes) => Some(bytes.to_vec());
    Digest: Field::Bytes(bytes) => (*bytes).try_into().ok().map(Digest);
}

impl<'a, T: FromField<'a>> FromField<'a> for Option<T> {
    fn from_field(field: &'a Field) -> Option<Self> {
        if matches!(field, Field::Null) { Some(None) } else { T::from_field(field).map(Some) }
    }
}

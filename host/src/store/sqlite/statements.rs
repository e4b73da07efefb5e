//! Running the store's statements in SQLite.

use std::rc::Rc;

use rusqlite::types::{Value, ValueRef};
use rusqlite::{CachedStatement, Connection, Statement};

use crate::model::Result;
use crate::store::sql::{Field, Parameter, Row, Transaction, with_placeholders};

fn bound<'a>(connection: &'a Connection, sql: &str, parameters: &[Parameter]) -> Result<CachedStatement<'a>> {
    let sql = with_placeholders(sql, |number| format!("?{number}"), |number| format!("IN rarray(?{number})"));
    let mut statement = connection.prepare_cached(&sql)?;
    bind(&mut statement, parameters).map(|()| statement)
}

fn bind(statement: &mut Statement, parameters: &[Parameter]) -> Result<()> {
    for (number, parameter) in (1..).zip(parameters) {
        let mut list = |values: Vec<Value>| statement.raw_bind_parameter(number, Rc::new(values));
        match parameter {
            Parameter::Integers(numbers) => list(numbers.iter().map(|number| Value::from(*number)).collect()),
            Parameter::Texts(texts) => list(texts.iter().map(|text| Value::from(text.to_string())).collect()),
            Parameter::Digests(digests) => list(digests.iter().map(|digest| Value::from(digest.0.to_vec())).collect()),
            Parameter::Integer(integer) => statement.raw_bind_parameter(number, integer),
            Parameter::Text(text) => statement.raw_bind_parameter(number, text),
            Parameter::Bytes(bytes) => statement.raw_bind_parameter(number, bytes),
        }?;
    }
    Ok(())
}

fn field(value: ValueRef) -> Field {
    match value {
        ValueRef::Integer(number) => Field::Integer(number),
        ValueRef::Text(text) => str::from_utf8(text).map_or(Field::Bytes(text), |text| Field::Text(text.into())),
        ValueRef::Blob(bytes) => Field::Bytes(bytes),
        ValueRef::Null | ValueRef::Real(_) => Field::Null,
    }
}

impl Transaction for Connection {
    fn query(&self, sql: &str, parameters: &[Parameter], visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut statement = bound(self, sql, parameters)?;
        let (columns, mut rows) = (statement.column_count(), statement.raw_query());
        while let Some(row) = rows.next()? {
            visit(&Row((0..columns).map(|column| field(row.get_ref_unwrap(column))).collect()))?;
        }
        Ok(())
    }

    fn execute(&self, sql: &str, parameters: &[Parameter]) -> Result<u64> {
        Ok(bound(self, sql, parameters)?.raw_execute()? as u64)
    }

    fn insert<'a>(&self, into: &str, conflict: &str, rows: &mut dyn Iterator<Item = Vec<Parameter<'a>>>) -> Result<()> {
        let Some(first) = rows.next() else { return Ok(()) };
        let sql = format!("INSERT INTO {into} VALUES ({}) {conflict}", vec!["?"; first.len()].join(", "));
        let mut statement = self.prepare_cached(&sql)?;
        for row in [first].into_iter().chain(rows) {
            bind(&mut statement, &row)?;
            statement.raw_execute()?;
        }
        Ok(())
    }

    fn prepare_to_erase(&self) -> Result<()> {
        Ok(self.execute_batch("PRAGMA secure_delete = ON")?)
    }
}

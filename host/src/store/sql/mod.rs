//! Reading and writing a store, in SQL that both databases take.
//!
//! Beyond standard SQL, `?` and `?1` are parameters, and `IN ?` takes a list. `CROSS JOIN … ON` keeps the
//! tables in the order written, and a `+` before a column keeps the planner from an index on it.
//! Ids are given here, under the write lock, so a store has the same rows in either database.

mod batch;
mod changes;
mod clauses;
mod copying;
mod counts;
mod erasing;
mod fields;
mod format_3;
mod history;
mod mounts;
mod rearranging;
mod revision;
mod rights;
mod sources;

use std::time::SystemTime;

pub use fields::{Field, Parameter, Row};
use fields::{FromField, ToParameter};
pub use revision::NewRevision;

use crate::model::{Group, Result};

/// The condition that a row with `added` and `removed` holds at a revision.
macro_rules! holds_at {
    ($at:literal) => {
        concat!("added <= ", $at, " AND (removed IS NULL OR removed > ", $at, ")")
    };
}
use holds_at;

/// One transaction, as a database provides it.
pub trait Transaction {
    fn query(&self, sql: &str, parameters: &[Parameter], visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()>;

    /// Returns how many rows it changed.
    fn execute(&self, sql: &str, parameters: &[Parameter]) -> Result<u64>;

    /// `into` is a table with its columns, and `conflict` an `ON CONFLICT` clause or nothing.
    fn insert<'a>(&self, into: &str, conflict: &str, rows: &mut dyn Iterator<Item = Vec<Parameter<'a>>>) -> Result<()>;

    /// What a purge needs of this database alone.
    fn prepare_to_erase(&self) -> Result<()>;
}

/// The statement with a database's own spelling of each parameter, and of each `IN` with its list.
pub fn with_placeholders(sql: &str, value: fn(usize) -> String, list: fn(usize) -> String) -> String {
    let mut pieces = sql.split('?');
    let mut spelt = pieces.next().unwrap_or_default().to_owned();
    for (position, piece) in (1..).zip(pieces) {
        let rest = piece.trim_start_matches(|character: char| character.is_ascii_digit());
        let number = piece[..piece.len() - rest.len()].parse().unwrap_or(position);
        spelt = match spelt.strip_suffix("IN ") {
            Some(before) => format!("{before}{}{rest}", list(number)),
            None => spelt + &value(number) + rest,
        };
    }
    spelt
}

/// One read transaction. Rows carry their revisions, so two that name one revision agree as well.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub(super) &'a dyn Transaction);

/// Holds the store's one write lock.
pub struct Writer<'a>(pub(super) &'a dyn Transaction);

type Given<'a> = &'a [&'a dyn ToParameter];

fn parameters<'a>(given: Given<'a>) -> Vec<Parameter<'a>> {
    given.iter().map(|value| value.parameter()).collect()
}

impl Reader<'_> {
    fn each(&self, sql: &str, given: Given, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        self.0.query(sql, &parameters(given), &mut visit)
    }

    fn rows<T>(&self, sql: &str, given: Given, mut convert: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each(sql, given, |row| convert(row).map(|value| rows.push(value)))?;
        Ok(rows)
    }

    fn column<T: for<'a> FromField<'a>>(&self, sql: &str, given: Given) -> Result<Vec<T>> {
        self.rows(sql, given, |row| row.get(0))
    }

    /// For a statement that gives one row at most.
    fn only<T: for<'a> FromField<'a>>(&self, sql: &str, given: Given) -> Result<Option<T>> {
        Ok(self.column(sql, given)?.pop())
    }

    fn exists(&self, sql: &str, given: Given) -> Result<bool> {
        Ok(self.only::<i64>(&format!("{sql} LIMIT 1"), given)?.is_some())
    }

    fn last_id(&self, table: &str) -> Result<i64> {
        Ok(self.only(&format!("SELECT id FROM {table} ORDER BY id DESC LIMIT 1"), &[])?.unwrap_or_default())
    }

    /// Zero, which no row has, for a memory that was never written to.
    fn memory_id(&self, memory: &str) -> Result<i64> {
        Ok(self.only("SELECT id FROM memories WHERE name = ?", &[&memory])?.unwrap_or_default())
    }
}

impl<'a> Writer<'a> {
    pub fn reader(&self) -> Reader<'a> {
        Reader(self.0)
    }

    fn execute(&self, sql: &str, given: Given) -> Result<u64> {
        self.0.execute(sql, &parameters(given))
    }

    fn insert<'b>(&self, into: &str, rows: impl IntoIterator<Item = Vec<Parameter<'b>>>) -> Result<()> {
        self.0.insert(into, "", &mut rows.into_iter())
    }

    fn created_memory_id(&self, memory: &str) -> Result<i64> {
        match self.reader().memory_id(memory)? {
            0 => {
                let id = self.reader().last_id("memories")? + 1;
                self.execute("INSERT INTO memories VALUES (?, ?)", &[&id, &memory]).map(|_| id)
            }
            id => Ok(id),
        }
    }
}

fn integer(number: i64) -> Parameter<'static> {
    Parameter::Integer(Some(number))
}

/// In UTC, as ISO 8601.
fn now() -> String {
    chrono::DateTime::<chrono::Utc>::from(SystemTime::now()).to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}

pub fn nonce() -> i64 {
    getrandom::u64().expect("the system has a source of randomness") as i64
}

/// The name and arity of the group's row in `predicates`.
fn key_of(group: &Group) -> (&str, i64) {
    match group {
        Group::Clauses { name, arity } => (name, i64::from(*arity)),
        Group::Declaration => ("declaration", -1),
        Group::Doc => ("doc", -1),
        Group::Hide => ("hide", -1),
        Group::HideDeclaration => ("hide_declaration", -1),
        Group::Constraints => ("constraints", -1),
    }
}

/// Of the name at this position of the row, and the arity after it.
fn group_at(row: &Row, position: usize) -> Result<Group> {
    let name: String = row.get(position)?;
    Ok(match (u32::try_from(row.get::<i64>(position + 1)?), &*name) {
        (Ok(arity), _) => Group::Clauses { name, arity },
        (_, "doc") => Group::Doc,
        (_, "hide") => Group::Hide,
        (_, "hide_declaration") => Group::HideDeclaration,
        (_, "constraints") => Group::Constraints,
        _ => Group::Declaration,
    })
}

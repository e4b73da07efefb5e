//! A table or a view of a SQLite file. The file may be anyone's, so its schema is not trusted.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{Parts, hexadecimal, pick};
use crate::model::{Error, ErrorKind, Result};
use crate::store::{beside, frozen};
use crate::tables::reading::grid::{Form, Gatherer, Grid, LONGEST_ROW};
use crate::tables::reading::job::Job;

const LISTING: &str = "SELECT name FROM pragma_table_list
    WHERE schema = 'main' AND type != 'shadow' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY name";

pub fn read(job: &Job, path: &Path, parts: Parts) -> Result<Vec<Grid>> {
    if path.ends_with(".hornbox/store.db") {
        return Err(ErrorKind::Permission.because("A store of Hornbox's own cannot be loaded as a table."));
    }
    let failed = |error| failure(job, error);
    let deadline = Arc::new(Mutex::new(job.deadline()));
    let connection = open(job, path, deadline.clone()).map_err(failed)?;
    let names = connection.prepare(LISTING).and_then(|mut listing| listing.query_map([], |row| row.get(0))?.collect());
    let names: Vec<String> = names.map_err(failed)?;
    let grid =
        |part| Ok(Grid { is_one_of_several: names.len() > 1, ..read_table(job, path, &connection, &deadline, part)? });
    pick(job, "table", &names, parts)?.into_iter().map(grid).collect()
}

fn failure(job: &Job, error: rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) => job.go_on().err().unwrap_or_else(|| too_slow(job)),
        _ => job.unreadable("a SQLite database", error),
    }
}

fn read_table(
    job: &Job,
    path: &Path,
    connection: &Connection,
    deadline: &Mutex<Instant>,
    part: String,
) -> Result<Grid> {
    let failed = |error| failure(job, error);
    *deadline.lock() = job.deadline();

    // An index that covers all columns would give the rows in its own order.
    let select = format!("SELECT * FROM \"{}\" NOT INDEXED", part.replace('"', "\"\""));
    let mut statement = connection.prepare(&select).map_err(failed)?;
    let names = Vec::from_iter(statement.column_names().map(str::to_owned));
    job.check_columns(names.len())?;
    let size = ["", "-wal"].iter().filter_map(|ending| beside(path, ending).metadata().ok()).map(|file| file.len());
    let (mut gatherer, mut rows, mut line) = (Gatherer::new(job, size.sum()), statement.raw_query(), 0);
    while let Some(row) = rows.next().map_err(failed)? {
        line += 1;
        for (column, name) in names.iter().enumerate() {
            match row.get_ref_unwrap(column) {
                ValueRef::Null => gatherer.rows.push(Form::Null, "null"),
                ValueRef::Integer(number) => gatherer.rows.push(Form::Number, &number.to_string()),
                ValueRef::Real(number) if number.is_finite() => {
                    gatherer.rows.push(Form::Number, &format!("{number:?}"))
                }
                ValueRef::Real(number) => gatherer.rows.push(Form::Text, &number.to_string()),
                ValueRef::Blob(bytes) => gatherer.rows.push(Form::Text, &hexadecimal(bytes)),
                ValueRef::Text(bytes) => {
                    let bad = |_| job.mistake(line as u32, format!("the text in column {} is not valid UTF-8.", name));
                    gatherer.rows.push(Form::Text, str::from_utf8(bytes).map_err(bad)?);
                }
            }
        }
        gatherer.end_row(line)?;
        if line % 100_000 == 0 {
            *deadline.lock() = job.deadline();
        }
    }
    Ok(Grid { pieces: gatherer.finish()?, names: Some(names), part: Some(part), ..Grid::default() })
}

fn open(job: &Job, path: &Path, deadline: Arc<Mutex<Instant>>) -> rusqlite::Result<Connection> {
    // Even a reader would make a log beside a database that uses one and is not open.
    let is_in_use = ["-wal", "-journal"].iter().any(|ending| beside(path, ending).exists());
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NOFOLLOW;
    let name = if !is_in_use && uses_log(path) { frozen(path) } else { path.to_owned() };
    let mut connection = Connection::open_with_flags(name, flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_ROW as i32 / 2)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    let cancel = job.cancel.clone();
    connection.progress_handler(10_000, Some(move || cancel.is_cancelled() || Instant::now() > *deadline.lock()))?;
    connection.execute_batch("PRAGMA query_only = ON; PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0;")?;
    Ok(connection)
}

/// The header's byte 18 is 2 in the mode that has a write-ahead log.
fn uses_log(path: &Path) -> bool {
    let mut header = [0; 19];
    File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok() && header[18] == 2
}

fn too_slow(job: &Job) -> Error {
    ErrorKind::TimeLimit.because(format!(
        "{} took more than {} ms to give its next rows. Look for a view that never ends, or save its rows as a table. \
         Nothing was changed.",
        job.label,
        job.patience.as_millis()
    ))
}

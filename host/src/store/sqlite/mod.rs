//! A store in one SQLite file.

mod backup;
mod changes;
mod clauses;
mod connection;
mod counts;
mod erasing;
mod history;
mod mounts;
mod rearranging;
mod revision;
mod search;
mod sources;

use std::path::PathBuf;

use connection::Link;
pub use connection::{beside, frozen};
use parking_lot::Mutex;
pub use revision::NewRevision;
pub use rusqlite::version;
use rusqlite::{Connection, TransactionBehavior};
pub use search::{SearchIndex, best_first};

use crate::model::{Error, ErrorKind, Group, Result};

const IDLE_READERS: usize = 4;

/// The condition that a row with `added` and `removed` holds at a revision.
macro_rules! holds_at {
    ($at:literal) => {
        concat!("added <= ", $at, " AND (removed IS NULL OR removed > ", $at, ")")
    };
}
use holds_at;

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

fn group_of(name: String, arity: i64) -> Group {
    match (u32::try_from(arity), &*name) {
        (Ok(arity), _) => Group::Clauses { name, arity },
        (_, "doc") => Group::Doc,
        (_, "hide") => Group::Hide,
        (_, "hide_declaration") => Group::HideDeclaration,
        _ => Group::Declaration,
    }
}

/// One `store.db`, which other processes may be using too. The first write makes it.
pub struct Store {
    path: PathBuf,
    readers: Mutex<Vec<Link>>,
    writer: Mutex<Option<Link>>,
}

/// One read transaction. Rows carry their revisions, so two that name one revision agree as well.
#[derive(Clone, Copy)]
pub struct Reader<'a>(&'a Connection);

/// Holds the store's one write lock.
pub struct Writer<'a>(&'a Connection);

impl Store {
    pub fn at(path: PathBuf) -> Self {
        Self { path, readers: Mutex::default(), writer: Mutex::default() }
    }

    pub fn read<T>(&self, work: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        let idle = self.readers.lock().pop();
        let link = match idle.filter(|link| link.is_current(&self.path)) {
            Some(link) => link,
            None => Link::for_reading(&self.path)?,
        };
        if !link.begin_reading()? {
            return self.read(work);
        }
        let outcome = work(Reader(&link.connection));
        link.connection.prepare_cached("COMMIT")?.execute([])?;
        let mut idle = self.readers.lock();
        if idle.len() < IDLE_READERS {
            idle.push(link);
        }
        outcome
    }

    /// One transaction. When this returns `Ok`, it is on disk; otherwise none of it is.
    pub fn write<T>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        let mut writer = self.writer.lock();
        let link = match writer.take().filter(|link| link.is_current(&self.path)) {
            Some(link) => link,
            None => Link::for_writing(&self.path)?,
        };
        let connection = &mut writer.insert(link).connection;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        connection::migrate(&transaction, &self.path)?;
        let outcome = work(&Writer(&transaction))?;
        transaction.commit()?;
        Ok(outcome)
    }
}

impl Reader<'_> {
    fn rows<T>(
        &self,
        sql: &str,
        parameters: impl rusqlite::Params,
        convert: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.0.prepare_cached(sql)?;
        let rows = statement.query_map(parameters, convert)?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    fn first<T: rusqlite::types::FromSql>(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<Option<T>> {
        let mut statement = self.0.prepare_cached(sql)?;
        let mut rows = statement.query(parameters)?;
        Ok(rows.next()?.map(|row| row.get(0)).transpose()?)
    }

    /// Zero, which no row has, for a memory that was never written to.
    fn memory_id(&self, memory: &str) -> Result<i64> {
        let id = self.first("SELECT id FROM memories WHERE name = ?", [memory])?;
        Ok(id.unwrap_or_default())
    }
}

impl Writer<'_> {
    pub fn reader(&self) -> Reader<'_> {
        Reader(self.0)
    }

    fn execute(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(parameters)?)
    }

    fn insert(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<i64> {
        Ok(self.0.prepare_cached(sql)?.insert(parameters)?)
    }

    fn created_memory_id(&self, memory: &str) -> Result<i64> {
        match self.reader().memory_id(memory)? {
            0 => self.insert("INSERT INTO memories (name) VALUES (?)", [memory]),
            id => Ok(id),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::*;
        let advice = match error.sqlite_error_code() {
            Some(DiskFull) => "Free some disk space and try again.",
            Some(ReadOnly | CannotOpen | PermissionDenied) => {
                "Check that this user may write to the project's .hornbox folder."
            }
            Some(DatabaseBusy | DatabaseLocked) => "Another process is writing; try again.",
            Some(DatabaseCorrupt | NotADatabase) => {
                ".hornbox/store.db is damaged: put back a backup, or move it aside to start empty."
            }
            _ => "Check the disk that holds .hornbox/store.db.",
        };
        ErrorKind::Storage.because(format!("The store failed: {error}. This call changed nothing. {advice}"))
    }
}

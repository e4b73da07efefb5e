//! A store in one SQLite file.

mod backup;
mod connection;
mod search;
mod statements;

use std::path::PathBuf;

use connection::Link;
pub use connection::{beside, frozen};
use parking_lot::Mutex;
use rusqlite::TransactionBehavior;
pub use rusqlite::version;
pub use search::{SearchIndex, best_first};

use super::{Reader, Writer};
use crate::model::{Error, ErrorKind, Result};

const IDLE_READERS: usize = 4;

/// One `store.db`, which other processes may be using too. The first write makes it.
pub struct Sqlite {
    path: PathBuf,
    readers: Mutex<Vec<Link>>,
    writer: Mutex<Option<Link>>,
}

impl Sqlite {
    pub fn at(path: PathBuf) -> Self {
        Self { path, readers: Mutex::default(), writer: Mutex::default() }
    }

    pub fn read<T>(&self, work: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        let idle = self.readers.lock().pop();
        let link = match idle.filter(|link| link.is_current(&self.path)) {
            Some(link) => link,
            None => self.link_for_reading()?,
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

    fn link_for_reading(&self) -> Result<Link> {
        let link = Link::for_reading(&self.path)?;
        match link.is_outdated()? {
            false => Ok(link),
            true if self.write(|_| Ok(())).is_ok() => Link::for_reading(&self.path),
            true => link.into_migrated_copy(&self.path),
        }
    }

    pub fn write<T>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        let mut writer = self.writer.lock();
        let link = match writer.take().filter(|link| link.is_current(&self.path)) {
            Some(link) => link,
            None => Link::for_writing(&self.path)?,
        };
        let connection = &mut writer.insert(link).connection;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        connection::migrate(&transaction, &self.path)?;
        let outcome = work(&Writer(&*transaction))?;
        transaction.commit()?;
        Ok(outcome)
    }

    /// Writes the file anew and empties its log.
    pub fn scrub(&self) -> Result<(), String> {
        let mut writer = self.writer.lock();
        let connection = &writer.insert(Link::for_writing(&self.path).map_err(|error| error.message)?).connection;
        connection.execute_batch("VACUUM").map_err(|error| error.to_string())?;
        match connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)) {
            Ok(false) => Ok(()),
            Ok(true) => Err("another process is reading it".to_owned()),
            Err(error) => Err(error.to_string()),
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

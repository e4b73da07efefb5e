//! Making and opening `store.db`.

use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::error::{Error, ErrorKind, Result};

const FORMAT: i32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Horn");
const RETRY_AFTER: Duration = Duration::from_millis(1);
/// About two minutes: longer than another process needs for the largest load.
const RETRIES: i32 = 120_000;

/// A connection, and the file that it has open.
pub struct Link {
    pub connection: Connection,
    file: Option<FileIdentity>,
    reusable: bool,
}

impl Link {
    /// A store that was deleted or replaced must not take writes that nobody can read again.
    pub fn is_current(&self, path: &Path) -> bool {
        self.reusable && identity(path) == self.file
    }

    /// Reading makes no file: until there is one, the store is an empty one in memory.
    pub fn for_reading(path: &Path) -> Result<Self> {
        if identity(path).is_none() {
            let connection = Connection::open_in_memory()?;
            connection.execute_batch(include_str!("format.sql"))?;
            return Ok(Self { connection, file: None, reusable: true });
        }
        Self::open(path, path).or_else(|error| {
            // Where SQLite cannot make its side files, a store with no pending log is still whole.
            if path.with_extension("db-wal").exists() {
                return Err(error);
            }
            let escaped = path.to_string_lossy().replace('%', "%25");
            let escaped = escaped.replace('?', "%3f").replace('#', "%23");
            let frozen = Self::open(path, format!("file:{escaped}?immutable=1").as_ref());
            frozen.map_err(|_| error).map(|link| Self { reusable: false, ..link })
        })
    }

    pub fn for_writing(path: &Path) -> Result<Self> {
        if identity(path).is_none() {
            create(path)?;
        }
        let link = Self::open(path, path)?;
        // The ids are ours and nothing is deleted, so checking references would only slow a load.
        link.connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = OFF;
             PRAGMA cache_size = -49152; PRAGMA journal_size_limit = 8388608;",
        )?;
        Ok(link)
    }

    fn open(path: &Path, name: &Path) -> Result<Self> {
        if path.is_symlink() {
            return Err(ErrorKind::Permission.because(format!(
                "{} is a link, which could lead out of the project. Put the file itself there.",
                path.display()
            )));
        }
        let file = identity(path);
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_NO_MUTEX
            | OpenFlags::SQLITE_OPEN_NOFOLLOW
            | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(name, flags)?;
        connection.busy_handler(Some(|tries| {
            std::thread::sleep(RETRY_AFTER);
            tries < RETRIES
        }))?;
        connection.set_prepared_statement_cache_capacity(64);
        // The file may have come with a cloned repository.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        check_format(&connection, path)?;
        Ok(Self { connection, file, reusable: true })
    }
}

pub fn check_format(connection: &Connection, path: &Path) -> Result<()> {
    let number = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let problem = match (number("application_id")?, number("user_version")?) {
        (APPLICATION_ID, FORMAT) => return Ok(()),
        (APPLICATION_ID, newer) if newer > FORMAT => format!(
            "has store format {newer}, which is newer than format {FORMAT} of Hornbox {}. \
             Upgrade Hornbox",
            env!("CARGO_PKG_VERSION")
        ),
        _ => "is not a Hornbox store. Move it aside".to_owned(),
    };
    let path = path.display();
    Err(ErrorKind::Storage.because(format!("{path} {problem}; the file was not changed.")))
}

/// Made under another name and then linked, so that no process sees half a store.
fn create(path: &Path) -> Result<()> {
    let failed = |error: io::Error| -> Error {
        ErrorKind::Storage.because(format!(
            "Cannot create {}: {error}. This call changed nothing. Check the folder's \
             permissions and the free disk space.",
            path.display()
        ))
    };
    let folder = path.parent().expect("the store is in a folder");
    let draft = tempfile::Builder::new().prefix("store.db.").make_in(folder, |path| fs::File::create_new(path));
    let draft = draft.map_err(failed)?.into_temp_path();
    let connection = Connection::open(&draft)?;
    connection.execute_batch(&format!(
        "BEGIN; {} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT;
         PRAGMA journal_mode = WAL;",
        include_str!("format.sql")
    ))?;
    connection.close().map_err(|(_, error)| error)?;
    match draft.persist_noclobber(path) {
        Err(raced) if raced.error.kind() == io::ErrorKind::AlreadyExists => {}
        outcome => outcome.map_err(|error| failed(error.error))?,
    }
    #[cfg(unix)]
    for folder in folder.ancestors().take(2) {
        fs::File::open(folder).and_then(|folder| folder.sync_all()).map_err(failed)?;
    }
    Ok(())
}

type FileIdentity = (u64, u64);

#[cfg(unix)]
fn identity(path: &Path) -> Option<FileIdentity> {
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::symlink_metadata(path).ok()?;
    Some((metadata.dev(), metadata.ino()))
}

/// Windows lets nobody replace a file that is open.
#[cfg(not(unix))]
fn identity(path: &Path) -> Option<FileIdentity> {
    fs::symlink_metadata(path).ok().map(|_| (0, 0))
}

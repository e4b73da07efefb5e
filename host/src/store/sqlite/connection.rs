//! Making and opening `store.db`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::backup::Backup;
use rusqlite::config::DbConfig;
use rusqlite::vtab::array;
use rusqlite::{Connection, OpenFlags};

use crate::model::{Error, ErrorKind, Result};
use crate::store::{FORMAT, Reader, Writer, newer_format};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Horn");
/// Marks a backup until it is first opened as a store: a log that lies beside it is another store's.
pub const BACKUP_ID: i32 = i32::from_be_bytes(*b"Hbak");
const NEW_TABLES: &str = include_str!("format_2_tables.sql");
const RETRY_AFTER: Duration = Duration::from_millis(1);
/// About two minutes: longer than another process needs for the largest load.
const RETRIES: i32 = 120_000;

/// A connection, and the file that it has open.
pub struct Link {
    pub connection: Connection,
    file: Option<FileIdentity>,
    format: i64,
    reusable: bool,
    /// Where the connection is to a copy: when the store had last changed.
    copied_at: Option<LastChange>,
}

impl Link {
    /// A store that was deleted or replaced must not take writes that nobody can read again.
    pub fn is_current(&self, path: &Path) -> bool {
        self.reusable && identity(path) == self.file && self.copied_at.is_none_or(|then| then == last_change(path))
    }

    /// Reading makes no file: until there is one, the store is an empty one in memory.
    pub fn for_reading(path: &Path) -> Result<Self> {
        if identity(path).is_none() {
            let connection = Connection::open_in_memory()?;
            make_tables(&connection)?;
            array::load_module(&connection)?;
            return Ok(Self { connection, file: None, format: FORMAT, reusable: true, copied_at: None });
        }
        let link = take_over_backup(path).and_then(|()| Self::open(path, path)).or_else(|error| {
            // Where SQLite cannot make its side files, a store with no pending log is still whole.
            if beside(path, "-wal").exists() && !is_backup(path) {
                return Err(error);
            }
            Self::open(path, &frozen(path)).map_err(|_| error).map(|link| Self { reusable: false, ..link })
        })?;
        if link.format == 1 {
            let tables = NEW_TABLES.replace("CREATE TABLE", "CREATE TEMP TABLE");
            let views = include_str!("format_1_as_2.sql");
            link.connection.execute_batch(&format!("PRAGMA temp_store = MEMORY; {tables} {views}"))?;
        }
        Ok(link)
    }

    /// False when another process has changed the format since this connection was made.
    pub fn begin_reading(&self) -> Result<bool> {
        self.connection.prepare_cached("BEGIN")?.execute([])?;
        let format: i64 = self.connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?;
        Ok(format == self.format)
    }

    /// Such a store would give other answers until it is migrated.
    pub fn is_outdated(&self) -> Result<bool> {
        Ok(self.format == 2 && Reader(&self.connection).has_numbers_to_migrate()?)
    }

    /// For an outdated store that cannot be written to.
    pub fn into_migrated_copy(self, path: &Path) -> Result<Self> {
        // A database with no name is a private temporary file.
        let mut connection = Connection::open("")?;
        Backup::new(&self.connection, &mut connection)?.step(-1)?;
        array::load_module(&connection)?;
        let transaction = connection.transaction()?;
        migrate(&transaction, path)?;
        transaction.commit()?;
        Ok(Self { connection, file: self.file, format: FORMAT, reusable: true, copied_at: Some(last_change(path)) })
    }

    pub fn for_writing(path: &Path) -> Result<Self> {
        match identity(path) {
            None => create(path)?,
            Some(_) => take_over_backup(path)?,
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
        let mut connection = Connection::open_with_flags(name, flags)?;
        connection.busy_handler(Some(|tries| {
            std::thread::sleep(RETRY_AFTER);
            tries < RETRIES
        }))?;
        connection.set_prepared_statement_cache_capacity(96);
        array::load_module(&connection)?;
        // The file may have come with a cloned repository.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        let format = format_of(&connection, path)?;
        Ok(Self { connection, file, format, reusable: true, copied_at: None })
    }
}

/// Inside the transaction of the first write, so a store is migrated whole or not at all.
pub fn migrate(connection: &Connection, path: &Path) -> Result<()> {
    let format = format_of(connection, path)?;
    if format < 2 {
        to_format_2(connection)?;
    }
    if format < 3 { to_format_3(connection) } else { Ok(()) }
}

fn to_format_3(connection: &Connection) -> Result<()> {
    Writer(connection).migrate_numbers()?;
    Ok(connection.execute_batch("PRAGMA user_version = 3")?)
}

fn to_format_2(connection: &Connection) -> Result<()> {
    Ok(connection.execute_batch(&format!("{} {NEW_TABLES} PRAGMA user_version = 2;", include_str!("format_2.sql")))?)
}

fn make_tables(connection: &Connection) -> Result<()> {
    connection.execute_batch(include_str!("format_1.sql"))?;
    to_format_2(connection)?;
    to_format_3(connection)
}

fn format_of(connection: &Connection, path: &Path) -> Result<i64> {
    let number = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let problem = match (number("application_id")?, i64::from(number("user_version")?)) {
        (APPLICATION_ID | BACKUP_ID, format @ 1..=FORMAT) => return Ok(format),
        (APPLICATION_ID | BACKUP_ID, newer) if newer > FORMAT => newer_format(newer),
        _ => "is not a Hornbox store. Move it aside".to_owned(),
    };
    let path = path.display();
    Err(ErrorKind::Storage.because(format!("{path} {problem}; the file was not changed.")))
}

pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A name that opens the file alone, with no log and no lock.
pub fn frozen(path: &Path) -> PathBuf {
    let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    // An empty host comes first, so that the server of a Windows share is not taken for one.
    let start = if escaped.starts_with(r"\\") { "file://" } else { "file:" };
    format!("{start}{}?immutable=1", escaped.replace(std::path::MAIN_SEPARATOR, "/")).into()
}

/// Through SQLite, since closing a descriptor of our own would drop this process's locks on the file.
pub fn is_backup(path: &Path) -> bool {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NOFOLLOW;
    let id = Connection::open_with_flags(frozen(path), flags)
        .and_then(|file| file.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0)));
    id.is_ok_and(|id| id == BACKUP_ID)
}

fn cannot_create(path: &Path, error: io::Error) -> Error {
    ErrorKind::Storage.because(format!(
        "Cannot create {}: {error}. This call changed nothing. Check the folder's \
         permissions and the free disk space.",
        path.display()
    ))
}

/// Of the processes that start a store together, only one may clear the way for it.
fn wait_for_turn(path: &Path) -> io::Result<File> {
    let folder = cap_std::fs::Dir::open_ambient_dir(path.with_file_name(""), cap_std::ambient_authority())?;
    let lock = folder.open_with("store.db.lock", cap_std::fs::OpenOptions::new().create(true).write(true))?.into_std();
    lock.lock().map(|()| lock)
}

/// SQLite would replay any log of that name. This one may have the last writes of a store that was
/// moved away, so it is kept.
fn set_log_aside(path: &Path) -> io::Result<()> {
    let log = beside(path, "-wal");
    if log.symlink_metadata().is_ok() {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let aside = beside(&log, &format!(".left-{now}"));
        fs::rename(&log, &aside)?;
        tracing::warn!("{} belonged to another store, and is now {}", log.display(), aside.display());
    }
    fs::remove_file(beside(path, "-shm"))
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn take_over_backup(path: &Path) -> Result<()> {
    if !is_backup(path) {
        return Ok(());
    }
    let _turn = wait_for_turn(path).map_err(|error| cannot_create(path, error))?;
    if is_backup(path) {
        set_log_aside(path).map_err(|error| cannot_create(path, error))?;
        // The mark must leave the file itself, and so before there is a log.
        let taking = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA journal_mode = WAL;");
        Link::open(path, path)?.connection.execute_batch(&taking)?;
    }
    Ok(())
}

/// Made under another name and then linked, so that no process sees half a store.
fn create(path: &Path) -> Result<()> {
    let failed = |error| cannot_create(path, error);
    let _turn = wait_for_turn(path).map_err(failed)?;
    if identity(path).is_some() {
        return Ok(());
    }
    set_log_aside(path).map_err(failed)?;
    let folder = path.parent().expect("the store is in a folder");
    let draft = tempfile::Builder::new().prefix("store.db.").make_in(folder, |path| File::create_new(path));
    let draft = draft.map_err(failed)?.into_temp_path();
    let connection = Connection::open(&draft)?;
    connection.execute_batch("BEGIN")?;
    make_tables(&connection)?;
    connection
        .execute_batch(&format!("PRAGMA application_id = {APPLICATION_ID}; COMMIT; PRAGMA journal_mode = WAL;"))?;
    connection.close().map_err(|(_, error)| error)?;
    match draft.persist_noclobber(path) {
        Err(raced) if raced.error.kind() == io::ErrorKind::AlreadyExists => {}
        outcome => outcome.map_err(|error| failed(error.error))?,
    }
    #[cfg(unix)]
    for folder in folder.ancestors().take(2) {
        File::open(folder).and_then(|folder| folder.sync_all()).map_err(failed)?;
    }
    Ok(())
}

type LastChange = [Option<SystemTime>; 2];

fn last_change(path: &Path) -> LastChange {
    ["", "-wal"].map(|suffix| beside(path, suffix).metadata().and_then(|file| file.modified()).ok())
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

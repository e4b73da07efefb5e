//! The calls that the gate has judged. They are no part of any memory, and go after a while.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, OptionalExtension, params};
use serde_json::{Value, json};

use super::call::{Call, Tool, Word};
use super::values::Leaf;
use crate::guest::Judgement;
use crate::model::words::Mention;
use crate::model::{Error, ErrorKind, Result};
use crate::project::Project;

const LONGEST_WAIT: Duration = Duration::from_secs(10);
const DAY: u64 = 86_400;
/// A *mark* is a thing that a rule may look for in an earlier call, such as `runs git`. Its text is UNKNOWN where that is so.
const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS conversations (conversation TEXT PRIMARY KEY, latest INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS by_age ON conversations (latest);
    CREATE TABLE IF NOT EXISTS calls (
        number INTEGER PRIMARY KEY AUTOINCREMENT, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
        id TEXT NOT NULL, time INTEGER NOT NULL, call TEXT NOT NULL, judgement TEXT NOT NULL, passed INTEGER NOT NULL,
        ended INTEGER NOT NULL DEFAULT 0, failed INTEGER NOT NULL DEFAULT 0, result TEXT NOT NULL DEFAULT '[]');
    CREATE INDEX IF NOT EXISTS by_id ON calls (conversation, id, ended);
    CREATE TABLE IF NOT EXISTS marks (
        conversation TEXT REFERENCES conversations ON DELETE CASCADE, kind TEXT, text TEXT, number INTEGER,
        PRIMARY KEY (conversation, kind, text, number)) WITHOUT ROWID;
    PRAGMA user_version = 1;
    COMMIT;";
const UNKNOWN: &str = "\0";

pub struct Log {
    connection: Connection,
    place: PathBuf,
    kept_days: u64,
}

pub struct Entry {
    pub number: i64,
    pub conversation: String,
    pub time: i64,
    pub call: Call,
    pub judgement: Judgement,
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() as i64)
}

fn file_of(project: &Project) -> PathBuf {
    project.home.folder.join(".hornbox").join("gate").join("log.db")
}

fn failure(place: &Path, error: &dyn std::fmt::Display) -> Error {
    ErrorKind::Storage.because(format!(
        "Cannot use the gate's log {}: {error}. End any process that holds it, or delete it, which forgets the earlier calls.",
        place.display()
    ))
}

impl Log {
    pub fn open(project: &Project) -> Result<Self> {
        let place = file_of(project);
        project.home.create_private_folder("gate")?;
        let flags = OpenFlags::default() | OpenFlags::SQLITE_OPEN_NOFOLLOW;
        Self::prepared(Connection::open_with_flags(&place, flags), place, project.configuration.gate.keep_days)
    }

    /// `None` where no call has been judged.
    pub fn existing(project: &Project) -> Result<Option<Self>> {
        file_of(project).exists().then(|| Self::open(project)).transpose()
    }

    /// One that stores nothing.
    pub fn passing() -> Result<Self> {
        Self::prepared(Connection::open_in_memory(), PathBuf::new(), 1)
    }

    fn prepared(connection: rusqlite::Result<Connection>, place: PathBuf, kept_days: u64) -> Result<Self> {
        let log = Self { connection: connection.map_err(|error| failure(&place, &error))?, place, kept_days };
        log.with(|connection| {
            connection.busy_timeout(LONGEST_WAIT)?;
            // Each hook is a process, and would otherwise wait for the disk as it ends.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            connection.execute_batch(
                "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 100; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;",
            )?;
            if connection.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))? == 0 {
                // SQLite does not wait for others while it changes the journal's mode.
                let turn = fs::File::open(log.place.with_file_name(".gitignore")).ok().filter(|_| log.place.is_absolute());
                turn.iter().for_each(|file| drop(file.lock()));
                connection.execute_batch(SCHEMA)?;
            }
            Ok(())
        })?;
        Ok(log)
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|error| failure(&self.place, &error))
    }

    /// No other process adds a call until `release`.
    pub fn hold(&self) -> Result<()> {
        self.with(
            |connection| if connection.is_autocommit() { connection.execute_batch("BEGIN IMMEDIATE") } else { Ok(()) },
        )
    }

    pub fn release(&self) -> Result<()> {
        self.with(|connection| if connection.is_autocommit() { Ok(()) } else { connection.execute_batch("COMMIT") })
    }

    /// A client may send a call again, and it must not count twice.
    pub fn withdraw(&self, conversation: &str, id: &str) -> Result<()> {
        let statement = "UPDATE calls SET passed = 0, ended = 1 WHERE conversation = ? AND id = ? AND NOT ended";
        self.with(|connection| connection.execute(statement, [conversation, id]).map(drop))
    }

    /// Those before `number` that were let through and have one of the marks, oldest first.
    pub fn earlier(
        &self,
        (conversation, number): (&str, i64),
        marks: &[(String, Option<String>)],
    ) -> Result<Vec<Value>> {
        self.with(|connection| {
            let mut numbers = BTreeSet::new();
            for (kind, text) in marks {
                let chosen = if text.is_some() { "text IN (?3, ?4)" } else { "?3 IS NULL AND ?4 NOTNULL" };
                let statement = format!("SELECT number FROM marks WHERE conversation = ?1 AND kind = ?2 AND {chosen}");
                let mut statement = connection.prepare_cached(&statement)?;
                for found in statement.query_map(params![conversation, kind, text, UNKNOWN], |row| row.get::<_, i64>(0))? {
                    numbers.insert(found?);
                }
            }
            let mut statement = connection.prepare_cached("SELECT call, failed, result FROM calls WHERE number = ? AND passed")?;
            let read = |number: &i64| {
                let row = statement.query_row([number], |row| Ok((parsed::<Value>(row, 0)?, row.get::<_, bool>(1)?, parsed::<Value>(row, 2)?)));
                let entry = |(call, failed, result)| json!({"number": number, "call": call, "failed": failed, "result": result});
                row.map(entry).optional().transpose()
            };
            numbers.range(..number).filter_map(read).collect()
        })
    }

    pub fn add(
        &self,
        (conversation, id): (&str, &str),
        call: &Call,
        judgement: &Judgement,
        has_passed: bool,
    ) -> Result<()> {
        let mut kept = call.clone();
        kept.arguments.iter_mut().for_each(Leaf::shorten);
        self.hold()?;
        self.with(|connection| {
            let oldest = now().saturating_sub_unsigned(self.kept_days.saturating_mul(DAY));
            connection.execute("DELETE FROM conversations WHERE latest < ?", [oldest])?;
            let touch = "INSERT INTO conversations VALUES (?1, ?2) ON CONFLICT DO UPDATE SET latest = ?2";
            connection.execute(touch, params![conversation, now()])?;
            connection.execute(
                "INSERT INTO calls (conversation, id, time, call, judgement, passed, ended) VALUES (?, ?, ?, ?, ?, ?6, NOT ?6)",
                params![conversation, id, now(), json!(kept).to_string(), json!(judgement).to_string(), has_passed],
            )?;
            let (number, mut insert) = (connection.last_insert_rowid(), connection.prepare_cached("INSERT INTO marks VALUES (?, ?, ?, ?)")?);
            let mut marks = marks_of(call).into_iter().filter(|_| has_passed);
            marks.try_for_each(|(kind, text)| insert.execute(params![conversation, kind, text, number]).map(drop))
        })
    }

    /// For the oldest call with this id that is still running. Returns whether there is one.
    pub fn end(&self, (conversation, id): (&str, &str), has_failed: bool, result: &[Leaf]) -> Result<bool> {
        let statement = "UPDATE calls SET ended = 1, failed = ?, result = ?
            WHERE number = (SELECT min(number) FROM calls WHERE conversation = ? AND id = ? AND ended = 0)";
        let values = params![has_failed, json!(result).to_string(), conversation, id];
        self.with(|connection| connection.execute(statement, values).map(|count| count > 0))
    }

    pub fn has(&self, (conversation, id): (&str, &str)) -> Result<bool> {
        let statement = "SELECT 1 FROM calls WHERE conversation = ? AND id = ? AND passed";
        self.with(|connection| connection.prepare(statement)?.exists([conversation, id]))
    }

    /// The latest first.
    pub fn entries(&self, most: usize) -> Result<Vec<Entry>> {
        self.with(|connection| {
            let mut statement = connection.prepare(
                "SELECT number, conversation, time, call, judgement FROM calls ORDER BY number DESC LIMIT ?",
            )?;
            let entries = statement.query_map([most], |row| {
                Ok(Entry {
                    number: row.get(0)?,
                    conversation: row.get(1)?,
                    time: row.get(2)?,
                    call: parsed(row, 3)?,
                    judgement: parsed(row, 4)?,
                })
            })?;
            entries.collect()
        })
    }

    /// Returns the number of calls that mention it. With `is_confirmed` they are erased.
    pub fn purge(&self, mention: &Mention, is_confirmed: bool) -> Result<usize> {
        let numbers: Vec<i64> = self.with(|connection| {
            let mut statement = connection
                .prepare("SELECT number, concat_ws(' ', conversation, id, call, judgement, result) FROM calls")?;
            let rows =
                statement.query_map([], |row| Ok(mention.is_in(&row.get::<_, String>(1)?).then_some(row.get(0)?)))?;
            rows.filter_map(Result::transpose).collect()
        })?;
        if is_confirmed {
            self.erasing(&format!(
                "DELETE FROM calls WHERE number IN (SELECT value FROM json_each('{}'));
                 DELETE FROM marks WHERE number NOT IN (SELECT number FROM calls);
                 DELETE FROM conversations WHERE conversation NOT IN (SELECT conversation FROM calls);",
                json!(numbers)
            ))?;
        }
        Ok(numbers.len())
    }

    /// They may quote facts that have been purged.
    pub fn erase_reasons(&self) -> Result<()> {
        self.erasing("UPDATE calls SET judgement = json_remove(judgement, '$.reason', '$.remedy', '$.proof');")
    }

    fn erasing(&self, statements: &str) -> Result<()> {
        self.with(|connection| connection.execute_batch(&format!("BEGIN IMMEDIATE; {statements} COMMIT; VACUUM;")))?;
        match self.with(|connection| connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)))? {
            0 => Ok(()),
            _ => Err(failure(&self.place, &"another process is reading it")),
        }
    }
}

fn parsed<T: serde::de::DeserializeOwned>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<T> {
    let unreadable =
        |error| rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, Box::new(error));
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(unreadable)
}

fn marks_of(call: &Call) -> BTreeSet<(&'static str, &str)> {
    fn mark<'a>(kind: &'static str) -> impl Fn(&'a Word) -> (&'static str, &'a str) {
        move |word| (kind, word.known().unwrap_or(UNKNOWN))
    }
    let (Tool::Named(name) | Tool::Mcp { name, .. }) = &call.tool;
    let programs = call.effects.commands.iter().map(|command| &command.program).map(mark("runs"));
    let files = call.effects.reads.iter().map(mark("reads")).chain(call.effects.writes.iter().map(mark("writes")));
    // A rule may name a folder without its slash.
    let files = files.flat_map(|(kind, file)| [(kind, file), (kind, file.trim_end_matches('/'))]);
    [("tool", name.as_str())].into_iter().chain(programs).chain(files).collect()
}

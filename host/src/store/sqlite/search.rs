//! The words of one memory, in SQLite's full-text index. It is a cache, in a file of its own.
//!
//! A *unit* is indexed and dropped whole: the remembered clauses, the loaded ones, or one chunk of a
//! table. A *document* is one clause or row, and has a number within its unit.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension};

use crate::model::Result;

const TOKENIZER: &str = "tokenize = 'porter unicode61 remove_diacritics 2'";
/// As long as another process may take for one unit.
const PATIENCE: Duration = Duration::from_secs(120);
/// A document's id is that of its unit, and then its own number in this many bits.
const NUMBER_BITS: u32 = 36;

pub struct SearchIndex(Connection);

impl SearchIndex {
    /// With no path, it lasts for one search.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let connection = path.map_or_else(Connection::open_in_memory, Connection::open)?;
        connection.busy_timeout(PATIENCE)?;
        connection.execute_batch(&format!(
            "CREATE TABLE IF NOT EXISTS units (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, state TEXT NOT NULL);
             CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, note TEXT NOT NULL);
             CREATE VIRTUAL TABLE IF NOT EXISTS words
             USING fts5(text, content = '', contentless_delete = 1, detail = none, {TOKENIZER});"
        ))?;
        Ok(Self(connection))
    }

    /// No other process changes the index during `work`, and none of it is kept after an error.
    pub fn changing<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = rusqlite::Transaction::new_unchecked(&self.0, rusqlite::TransactionBehavior::Immediate)?;
        let outcome = work()?;
        transaction.commit()?;
        Ok(outcome)
    }

    /// By name, each with its id and the state that it was indexed in.
    pub fn units(&self) -> Result<HashMap<String, (i64, String)>> {
        let mut statement = self.0.prepare_cached("SELECT name, id, state FROM units")?;
        let units = statement.query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
        Ok(units.collect::<rusqlite::Result<_>>()?)
    }

    /// Returns its id.
    pub fn set_unit(&self, name: &str, state: &str) -> Result<i64> {
        let sql = "INSERT INTO units VALUES (NULL, ?1, ?2) ON CONFLICT DO UPDATE SET state = ?2 RETURNING id";
        Ok(self.0.prepare_cached(sql)?.query_row((name, state), |row| row.get(0))?)
    }

    pub fn drop_unit(&self, unit: i64) -> Result<()> {
        let ids = (unit << NUMBER_BITS, (unit + 1) << NUMBER_BITS);
        self.0.prepare_cached("DELETE FROM words WHERE rowid >= ? AND rowid < ?")?.execute(ids)?;
        self.0.prepare_cached("DELETE FROM notes WHERE id >= ? AND id < ?")?.execute(ids)?;
        Ok(self.0.prepare_cached("DELETE FROM units WHERE id = ?")?.execute([unit]).map(drop)?)
    }

    /// `note` is what a search gives back, for a document that the store cannot find by its number.
    pub fn add(&self, (unit, number): (i64, i64), text: &str, note: Option<&str>) -> Result<()> {
        let id = unit << NUMBER_BITS | number;
        self.0.prepare_cached("INSERT INTO words (rowid, text) VALUES (?, ?)")?.execute((id, text))?;
        if let Some(note) = note {
            self.0.prepare_cached("INSERT INTO notes VALUES (?, ?)")?.execute((id, note))?;
        }
        Ok(())
    }

    pub fn remove(&self, (unit, number): (i64, i64)) -> Result<()> {
        let id = unit << NUMBER_BITS | number;
        Ok(self.0.prepare_cached("DELETE FROM words WHERE rowid = ?")?.execute([id]).map(drop)?)
    }

    /// The unit and number of the documents that have all of the words, after the first `skipped`. Ranking
    /// all of a million would take a second, so they come in the order of their ids.
    pub fn having(&self, words: &[&str], as_starts: bool, skipped: usize, most: usize) -> Result<Vec<(i64, i64)>> {
        let mut statement = self.0.prepare_cached("SELECT rowid FROM words WHERE words MATCH ? LIMIT ? OFFSET ?")?;
        let split = |id: i64| (id >> NUMBER_BITS, id & ((1 << NUMBER_BITS) - 1));
        let found =
            statement.query_map((expression(words, as_starts, " AND "), most, skipped), |row| row.get(0).map(split))?;
        Ok(found.collect::<rusqlite::Result<_>>()?)
    }

    pub fn note(&self, (unit, number): (i64, i64)) -> Result<Option<String>> {
        let mut statement = self.0.prepare_cached("SELECT note FROM notes WHERE id = ?")?;
        Ok(statement.query_row([unit << NUMBER_BITS | number], |row| row.get(0)).optional()?)
    }
}

/// The positions of the texts: those with the most of the words first, and then by BM25.
pub fn best_first<'a>(texts: impl Iterator<Item = &'a str>, words: &[&str]) -> Result<Vec<usize>> {
    let connection = Connection::open_in_memory()?;
    connection
        .execute_batch(&format!("BEGIN; CREATE VIRTUAL TABLE words USING fts5(text, content = '', {TOKENIZER})"))?;
    let mut scores = Vec::new();
    for (position, text) in texts.enumerate() {
        connection.prepare_cached("INSERT INTO words (rowid, text) VALUES (?, ?)")?.execute((position, text))?;
        scores.push([0.0; 3]);
    }
    let mut statement = connection.prepare("SELECT rowid, rank FROM words WHERE words MATCH ?")?;
    for (word, as_start) in words.iter().flat_map(|word| [(word, true), (word, false)]) {
        let mut rows = statement.query([expression(&[word], as_start, "")])?;
        while let Some(row) = rows.next()? {
            let score: &mut [f64; 3] = &mut scores[row.get::<_, usize>(0)?];
            score[usize::from(!as_start)] -= 1.0;
            score[2] += row.get::<_, f64>(1)?;
        }
    }
    let mut order = Vec::from_iter(0..scores.len());
    order.sort_by(|a, b| scores[*a].partial_cmp(&scores[*b]).unwrap_or(std::cmp::Ordering::Equal));
    Ok(order)
}

/// In quotes, a word is never an operator of the query language.
fn expression(words: &[&str], as_starts: bool, joint: &str) -> String {
    let quoted = |word: &&str| format!("\"{}\"{}", word.replace('"', "\"\""), if as_starts { "*" } else { "" });
    Vec::from_iter(words.iter().map(quoted)).join(joint)
}

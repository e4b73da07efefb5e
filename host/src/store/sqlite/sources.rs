//! A memory's files and tables, and the recorded copies of its `knowledge.pl`.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};

use super::{NewRevision, Reader, holds_at};
use crate::model::{ErrorKind, Result};
use crate::store::{ChunkEntry, Contents, Digest, FileTree, Source, Sources, StoredFile, Table};

const LOADED: &str = "loaded";
const KNOWLEDGE: &str = "knowledge";

impl ToSql for Digest {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.0[..].to_sql(target)
    }
}

impl FromSql for Digest {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        FromSql::column_result(value).map(Self)
    }
}

impl FromSql for Table {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map_err(FromSqlError::other)
    }
}

/// Two branches, so that the index passes over the rows that were closed long before.
macro_rules! held {
    ($columns:literal, $table:literal, $condition:literal) => {
        concat!(
            "SELECT ",
            $columns,
            " FROM ",
            $table,
            " WHERE ",
            $condition,
            " AND removed IS NULL AND added <= ?2
             UNION ALL SELECT ",
            $columns,
            " FROM ",
            $table,
            " WHERE ",
            $condition,
            " AND removed > ?2 AND ",
            holds_at!("?2")
        )
    };
}

impl Reader<'_> {
    pub fn sources(&self, memory: &str, at: u64) -> Result<Sources> {
        let memory = self.memory_id(memory)?;
        let rows = self.source_rows(memory, at)?;
        Ok(Sources {
            anchor: rows.first().map(|(_, anchor, _)| anchor.clone()).unwrap_or_default(),
            list: rows.into_iter().map(|(.., source)| source).collect(),
            files: self.files(memory, LOADED, at)?,
        })
    }

    /// With the id and the anchor of each.
    fn source_rows(&self, memory: i64, at: u64) -> Result<Vec<(i64, String, Source)>> {
        let sql = concat!(
            held!("id, anchor, path, loaded, place, layout, position", "sources", "memory = ?1"),
            " ORDER BY position"
        );
        self.rows(sql, (memory, at), |row| {
            let source = Source { path: row.get(2)?, loaded: row.get(3)?, place: row.get(4)?, table: row.get(5)? };
            Ok((row.get(0)?, row.get(1)?, source))
        })
    }

    /// The revisions after this one that changed the memory's sources, in order.
    pub fn source_revisions(&self, memory: &str, after: u64) -> Result<Vec<u64>> {
        self.rows(
            "WITH spans AS (SELECT added, removed FROM sources WHERE memory = ?1
                            UNION SELECT added, removed FROM files WHERE memory = ?1 AND tree = 'loaded')
             SELECT added FROM spans WHERE added > ?2 UNION SELECT removed FROM spans WHERE removed > ?2 ORDER BY 1",
            (self.memory_id(memory)?, after),
            |row| row.get(0),
        )
    }

    /// The memory's own folder, as it was recorded. Paths start from there.
    pub fn knowledge(&self, memory: &str, at: u64) -> Result<FileTree> {
        self.files(self.memory_id(memory)?, KNOWLEDGE, at)
    }

    fn files(&self, memory: i64, tree: &str, at: u64) -> Result<FileTree> {
        let sql = held!("path, digest, fingerprints, stopped", "files", "memory = ?1 AND tree = ?3");
        let files = self.rows(sql, (memory, at, tree), |row| {
            let stopped = serde_json::from_str(row.get_ref(3)?.as_str()?).unwrap_or_default();
            Ok((row.get(0)?, StoredFile { digest: row.get(1)?, fingerprints: row.get(2)?, stopped }))
        })?;
        Ok(files.into_iter().collect())
    }

    pub fn content(&self, digest: &Digest) -> Result<Vec<u8>> {
        self.first("SELECT bytes FROM contents WHERE digest = ?", [digest])?.ok_or_else(|| {
            ErrorKind::Storage.because("The store lacks a part of a source. Put back a backup of .hornbox/store.db.")
        })
    }

    pub fn has_content(&self, digest: &Digest) -> Result<bool> {
        Ok(self.first::<i64>("SELECT 1 FROM contents WHERE digest = ?", [digest])?.is_some())
    }

    pub fn content_size(&self, digest: &Digest) -> Result<u64> {
        Ok(self.first("SELECT length(bytes) FROM contents WHERE digest = ?", [digest])?.unwrap_or_default())
    }
}

impl NewRevision<'_> {
    pub(super) fn set_sources(&mut self, sources: &Sources, contents: &Contents) -> Result<()> {
        let old = self.reader().source_rows(self.memory, self.number)?;
        let is_kept = |position: usize| {
            let both = old.get(position).zip(sources.list.get(position));
            both.is_some_and(|((_, anchor, old), new)| *anchor == sources.anchor && old == new)
        };
        let mut changed = self.set_files(self.memory, LOADED, &sources.files, contents)?;
        for (_, (id, ..)) in old.iter().enumerate().filter(|(position, _)| !is_kept(*position)) {
            changed |= self.writer.execute("UPDATE sources SET removed = ? WHERE id = ?", (self.number, id))? > 0;
        }
        for (position, source) in sources.list.iter().enumerate().filter(|(position, _)| !is_kept(*position)) {
            self.add_source(position, &sources.anchor, source, contents)?;
            changed = true;
        }
        self.touched_sources = true;
        self.changed |= changed;
        self.only_appended &= !changed;
        Ok(())
    }

    fn add_source(&self, position: usize, anchor: &str, source: &Source, contents: &Contents) -> Result<()> {
        let layout = source.table.as_ref().map(|table| serde_json::json!(table).to_string());
        self.writer.insert(
            "INSERT INTO sources VALUES (NULL, ?, ?, NULL, ?, ?, ?, ?, ?, ?)",
            (self.memory, self.number, position, source.place, &source.path, anchor, &source.loaded, layout),
        )?;
        let Some(table) = &source.table else { return Ok(()) };
        // A list is stored with all its chunks, so one that the store has needs nothing more.
        if !self.reader().has_content(&table.chunks)? {
            for entry in ChunkEntry::list_of(&contents.get(&table.chunks).unwrap_or_default()) {
                self.keep(Some(&entry.digest), contents)?;
            }
        }
        self.keep(Some(&table.chunks), contents)
    }

    /// Records the folder of any memory of this store. That alone makes no revision.
    pub fn set_knowledge(&self, memory: &str, files: &FileTree, contents: &Contents) -> Result<()> {
        self.set_files(self.writer.created_memory_id(memory)?, KNOWLEDGE, files, contents).map(drop)
    }

    /// Returns whether any changed.
    fn set_files(&self, memory: i64, tree: &str, files: &FileTree, contents: &Contents) -> Result<bool> {
        let old = self.reader().files(memory, tree, self.number)?;
        for (path, _) in old.iter().filter(|(path, file)| files.get(*path) != Some(file)) {
            let sql = "UPDATE files INDEXED BY open_files_by_path SET removed = ?
                       WHERE memory = ? AND tree = ? AND path = ? AND removed IS NULL";
            self.writer.execute(sql, (self.number, memory, tree, path))?;
        }
        for (path, file) in files.iter().filter(|(path, file)| old.get(*path) != Some(file)) {
            let stopped = serde_json::json!(file.stopped).to_string();
            let values = (memory, tree, path, self.number, file.digest, file.fingerprints, stopped);
            self.writer.execute("INSERT INTO files VALUES (?, ?, ?, ?, NULL, ?, ?, ?)", values)?;
            self.keep(file.digest.as_ref(), contents)?;
            self.keep(file.fingerprints.as_ref(), contents)?;
        }
        Ok(old != *files)
    }

    /// Bytes that are not among `contents` must be in the store already.
    fn keep(&self, digest: Option<&Digest>, contents: &Contents) -> Result<()> {
        let Some(digest) = digest else { return Ok(()) };
        if self.reader().has_content(digest)? {
            return Ok(());
        }
        let bytes = contents.get(digest).ok_or_else(|| {
            ErrorKind::Storage.because("A source changed while it was read. This call changed nothing; try it again.")
        })?;
        self.writer.execute("INSERT INTO contents VALUES (?, ?)", (digest, &*bytes)).map(drop)
    }
}

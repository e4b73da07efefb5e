//! A memory's files and tables, and the recorded copies of its `knowledge.pl`.

use std::collections::{BTreeSet, HashMap};

use super::fields::ToParameter;
use super::{NewRevision, Parameter, Reader, Writer, holds_at, integer};
use crate::model::{Error, ErrorKind, Result};
use crate::store::{ChunkEntry, Contents, Digest, FileTree, Source, Sources, StoredFile};

const LOADED: &str = "loaded";
const KNOWLEDGE: &str = "knowledge";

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
        self.rows(sql, &[&memory, &at], |row| {
            let source = Source { path: row.get(2)?, loaded: row.get(3)?, place: row.get(4)?, table: row.get(5)? };
            Ok((row.get(0)?, row.get(1)?, source))
        })
    }

    /// The path of each file that the memory ever loaded, and each anchor that such a path had.
    pub fn paths_ever_loaded(&self, memory: &str) -> Result<[Vec<String>; 2]> {
        let sql = "SELECT path, layout FROM sources WHERE memory = ?1
                   UNION SELECT path, NULL FROM files WHERE memory = ?1 AND tree = 'loaded' AND digest IS NOT NULL";
        let memory = self.memory_id(memory)?;
        let paths = self.rows(sql, &[&memory], |row| {
            Ok(Source { path: row.get(0)?, table: row.get(1)?, loaded: String::new(), place: 0 }.file().to_owned())
        })?;
        Ok([paths, self.column("SELECT DISTINCT anchor FROM sources WHERE memory = ?", &[&memory])?])
    }

    /// The revisions after this one that changed the memory's sources, in order.
    pub fn source_revisions(&self, memory: &str, after: u64) -> Result<Vec<u64>> {
        self.column(
            "WITH spans AS (SELECT added, removed FROM sources WHERE memory = ?1
                            UNION SELECT added, removed FROM files WHERE memory = ?1 AND tree = 'loaded')
             SELECT added FROM spans WHERE added > ?2 UNION SELECT removed FROM spans WHERE removed > ?2 ORDER BY 1",
            &[&self.memory_id(memory)?, &after],
        )
    }

    /// By label, who stored the text that each loaded file has at a revision, or the rows of each table.
    pub fn source_authors(&self, memory: &str, at: u64) -> Result<HashMap<String, String>> {
        // A table's row is written again when it merely moves, so the first with its rows counts.
        let sql = concat!(
            "SELECT path, author FROM (SELECT path, added AS revision FROM files
                 WHERE memory = ?1 AND tree = 'loaded' AND digest IS NOT NULL AND ",
            holds_at!("?2"),
            " UNION ALL SELECT path, min(added) FROM sources WHERE memory = ?1 AND layout IS NOT NULL
                 GROUP BY path, layout HAVING count(*) FILTER (WHERE ",
            holds_at!("?2"),
            ") > 0) AS stored CROSS JOIN revisions ON id = revision WHERE author IS NOT NULL"
        );
        let memory = self.memory_id(memory)?;
        let anchor = self.only(
            concat!("SELECT anchor FROM sources WHERE memory = ?1 AND ", holds_at!("?2"), " LIMIT 1"),
            &[&memory, &at],
        )?;
        let sources = Sources { anchor: anchor.unwrap_or_default(), ..Sources::default() };
        let authors =
            self.rows(sql, &[&memory, &at], |row| Ok((sources.label(row.get(0)?).to_owned(), row.get(1)?)))?;
        Ok(authors.into_iter().collect())
    }

    /// The memory's own folder, as it was recorded. Paths start from there.
    pub fn knowledge(&self, memory: &str, at: u64) -> Result<FileTree> {
        self.files(self.memory_id(memory)?, KNOWLEDGE, at)
    }

    fn files(&self, memory: i64, tree: &str, at: u64) -> Result<FileTree> {
        let sql = held!("path, digest, fingerprints, stopped", "files", "memory = ?1 AND tree = ?3");
        let files = self.rows(sql, &[&memory, &at, &tree], |row| {
            let stopped = serde_json::from_str(row.get(3)?).unwrap_or_default();
            Ok((row.get(0)?, StoredFile { digest: row.get(1)?, fingerprints: row.get(2)?, stopped }))
        })?;
        Ok(files.into_iter().collect())
    }

    pub fn content(&self, digest: &Digest) -> Result<Vec<u8>> {
        self.only("SELECT bytes FROM contents WHERE digest = ?", &[digest])?.ok_or_else(lacks_content)
    }

    /// `digests` has none twice.
    pub(super) fn contents(&self, digests: &[Digest]) -> Result<Vec<(Digest, Vec<u8>)>> {
        let sql = "SELECT digest, bytes FROM contents WHERE digest IN ?";
        let found = self.rows(sql, &[&digests], |row| Ok((row.get(0)?, row.get(1)?)))?;
        if found.len() == digests.len() { Ok(found) } else { Err(lacks_content()) }
    }

    /// In all.
    pub fn content_size(&self, digests: &[Digest]) -> Result<u64> {
        let sizes = self.column::<u64>("SELECT length(bytes) FROM contents WHERE digest IN ?", &[&digests])?;
        Ok(sizes.into_iter().sum())
    }
}

fn lacks_content() -> Error {
    ErrorKind::Storage.because("The store lacks a part of a source. Put back a backup of it.")
}

impl NewRevision<'_> {
    pub(super) fn set_sources(&mut self, sources: &Sources, contents: &Contents) -> Result<()> {
        let old = self.reader().source_rows(self.memory, self.number)?;
        let is_kept = |position: usize| {
            let both = old.get(position).zip(sources.list.get(position));
            both.is_some_and(|((_, anchor, old), new)| *anchor == sources.anchor && old == new)
        };
        let closed = Vec::from_iter((0..old.len()).filter(|position| !is_kept(*position)).map(|at| old[at].0));
        let added = Vec::from_iter(sources.list.iter().enumerate().filter(|(position, _)| !is_kept(*position)));
        let has_new_files = self.set_files(self.memory, LOADED, &sources.files, contents)?;
        self.writer.execute("UPDATE sources SET removed = ? WHERE id IN ?", &[&self.number, &closed])?;
        self.add_sources(&added, &sources.anchor, contents)?;
        let changed = has_new_files || !closed.is_empty() || !added.is_empty();
        self.touched_sources = true;
        self.changed |= changed;
        self.only_appended &= !changed;
        Ok(())
    }

    /// Each comes with its position.
    fn add_sources(&self, added: &[(usize, &Source)], anchor: &str, contents: &Contents) -> Result<()> {
        let layout = |source: &Source| source.table.as_ref().map(|table| serde_json::json!(table).to_string());
        let layouts = Vec::from_iter(added.iter().map(|(_, source)| layout(source)));
        let ids = self.reader().last_id("sources")? + 1..;
        self.writer.insert(
            "sources (id, memory, added, position, place, path, anchor, loaded, layout)",
            added.iter().zip(&layouts).zip(ids).map(|(((position, source), layout), id)| {
                let numbers = [id, self.memory, self.number as i64, *position as i64, source.place];
                let texts = [Some(&*source.path), Some(anchor), Some(&*source.loaded), layout.as_deref()];
                numbers.map(integer).into_iter().chain(texts.map(Parameter::Text)).collect()
            }),
        )?;
        // A list is stored with all its chunks, so one that the store has needs nothing more.
        let lists = added.iter().filter_map(|(_, source)| Some(source.table.as_ref()?.chunks));
        let chunks = lists.clone().flat_map(|list| ChunkEntry::list_of(&contents.get(&list).unwrap_or_default()));
        self.writer.keep(chunks.map(|entry| entry.digest).chain(lists), contents)
    }

    /// Records the folder of any memory of this store. That alone makes no revision.
    pub fn set_knowledge(&self, memory: &str, files: &FileTree, contents: &Contents) -> Result<()> {
        self.set_files(self.writer.created_memory_id(memory)?, KNOWLEDGE, files, contents).map(drop)
    }

    /// Returns whether any changed.
    fn set_files(&self, memory: i64, tree: &str, files: &FileTree, contents: &Contents) -> Result<bool> {
        let old = self.reader().files(memory, tree, self.number)?;
        if old == *files {
            return Ok(false);
        }
        let closed = old.iter().filter(|(path, file)| files.get(*path) != Some(file)).map(|(path, _)| path.as_str());
        self.writer.execute(
            "UPDATE files SET removed = ? WHERE memory = ? AND tree = ? AND path IN ? AND removed IS NULL",
            &[&self.number, &memory, &tree, &Vec::from_iter(closed)],
        )?;
        let added = files.iter().filter(|(path, file)| old.get(*path) != Some(file));
        let added = Vec::from_iter(added.map(|(path, file)| (path, file, serde_json::json!(file.stopped).to_string())));
        self.writer.insert(
            "files (memory, added, tree, path, stopped, digest, fingerprints)",
            added.iter().map(|(path, file, stopped)| {
                let given: [&dyn ToParameter; 7] =
                    [&memory, &self.number, &tree, path, stopped, &file.digest, &file.fingerprints];
                given.map(ToParameter::parameter).into()
            }),
        )?;
        let digests = added.iter().flat_map(|(_, file, _)| [file.digest, file.fingerprints]);
        self.writer.keep(digests.flatten(), contents).map(|()| true)
    }
}

impl Writer<'_> {
    /// Bytes that are not among `contents` must be in the store already.
    pub(super) fn keep(&self, digests: impl Iterator<Item = Digest>, contents: &Contents) -> Result<()> {
        let mut missing = BTreeSet::from_iter(digests);
        let wanted = Vec::from_iter(missing.iter().copied());
        for stored in self.reader().column("SELECT digest FROM contents WHERE digest IN ?", &[&&wanted[..]])? {
            missing.remove(&stored);
        }
        if !missing.iter().all(|digest| contents.0.contains_key(digest)) {
            return Err(ErrorKind::Storage
                .because("A source changed while it was read. This call changed nothing; try it again."));
        }
        let rows = missing.iter().map(|digest| vec![digest.parameter(), Parameter::Bytes(Some(&contents.0[digest]))]);
        self.insert("contents (digest, bytes)", rows)
    }
}

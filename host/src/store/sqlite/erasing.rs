//! The only deletions from a store: a purge, and the compaction of history.

use std::collections::{BTreeSet, HashSet};

use serde_json::json;

use super::connection::Link;
use super::{NewRevision, Reader, Store, Writer};
use crate::model::{ErrorKind, Result};
use crate::store::{ChunkEntry, Digest, Erasure, Erasures, FileVersion, Labelled, Source, Table};

const ERASED: &str = "(purged)";

impl Reader<'_> {
    pub fn erasures(&self) -> Result<Erasures> {
        let sql = "SELECT count(*), coalesce(max(horizon), 0) FROM erasures";
        Ok(self.rows(sql, [], |row| Ok(Erasures { count: row.get(0)?, horizon: row.get(1)? }))?.remove(0))
    }

    /// Each with its anchor.
    pub fn source_versions(&self, memory: &str) -> Result<Vec<(String, Source)>> {
        let sql = "SELECT DISTINCT anchor, path, loaded, layout FROM sources WHERE memory = ?";
        self.rows(sql, [self.memory_id(memory)?], |row| {
            Ok((row.get(0)?, Source { path: row.get(1)?, loaded: row.get(2)?, place: 0, table: row.get(3)? }))
        })
    }

    pub fn file_versions(&self, memory: &str) -> Result<Vec<FileVersion>> {
        let sql = "SELECT DISTINCT path, tree = 'knowledge', digest, fingerprints FROM files
                   WHERE memory = ? AND digest IS NOT NULL";
        self.rows(sql, [self.memory_id(memory)?], |row| {
            let (path, is_knowledge, digest, fingerprints) = row.try_into()?;
            Ok(FileVersion { path, is_knowledge, digest, fingerprints })
        })
    }

    /// The other files that were stored by the same revisions as these.
    pub fn stored_with(&self, memory: &str, paths: &BTreeSet<String>) -> Result<Vec<String>> {
        self.rows(
            "WITH own AS (SELECT * FROM files WHERE memory = ?1 AND tree = 'loaded' AND digest IS NOT NULL)
             SELECT path FROM own WHERE added IN (SELECT added FROM own WHERE path IN (SELECT value FROM json_each(?2)))
             EXCEPT SELECT value FROM json_each(?2) EXCEPT SELECT path FROM sources WHERE memory = ?1",
            (self.memory_id(memory)?, json!(paths).to_string()),
            |row| row.get(0),
        )
    }

    pub fn labelled(&self, memory: &str, labels: &[String]) -> Result<Labelled> {
        let sql = "SELECT origins.id FROM origins, json_each(?2) WHERE memory = ?1 AND value IN (source, loaded)";
        let origins: Vec<i64> =
            self.rows(sql, (self.memory_id(memory)?, json!(labels).to_string()), |row| row.get(0))?;
        let clauses: Vec<(i64, bool)> = self.rows(
            "WITH chosen AS (SELECT value FROM json_each(?))
             SELECT clause, min(origin IN chosen) FROM supports GROUP BY clause HAVING max(origin IN chosen)",
            [json!(origins).to_string()],
            |row| row.try_into(),
        )?;
        let alone = Vec::from_iter(clauses.iter().filter(|(_, is_alone)| *is_alone).map(|(clause, _)| *clause));
        Ok(Labelled { shared: (clauses.len() - alone.len()) as u64, origins, alone })
    }

    /// The id of each origin, with its source and its assumption.
    pub fn origin_labels(&self, memory: &str) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT id, concat_ws(' ', source, assumption) FROM origins WHERE memory = ?";
        self.rows(sql, [self.memory_id(memory)?], |row| row.try_into())
    }
}

impl Writer<'_> {
    /// Leaves a revision in each memory. `Store::scrub` must follow, or the bytes stay in the file.
    pub fn purge(&self, erasures: &[Erasure]) -> Result<()> {
        self.0.execute_batch("PRAGMA secure_delete = ON")?;
        for erasure in erasures {
            let mut revision = NewRevision::begin(self, &erasure.memory)?;
            self.erase_details(revision.memory, erasure)?;
            self.erase_clauses(revision.memory, erasure)?;
            self.erase_from_sources(revision.memory, erasure)?;
            // No image of any revision is right now.
            self.execute("UPDATE revisions SET nonce = random() WHERE memory = ?", [revision.memory])?;
            (revision.changed, revision.counts.removed) = (true, erasure.count);
            revision.finish("purge", "erased for good, from the history too")?;
        }
        self.execute("INSERT INTO erasures VALUES (NULL, 0)", [])?;
        self.drop_unused_contents()
    }

    fn erase_details(&self, memory: i64, erasure: &Erasure) -> Result<()> {
        let values = [json!(erasure.clauses), json!(erasure.texts), json!(erasure.origins), json!(erasure.words)];
        let [clauses, texts, origins, words] = values.map(|list| list.to_string());
        self.execute(
            "WITH spans AS (SELECT added, removed FROM supports WHERE origin IN (SELECT value FROM json_each(?5))
                 OR clause IN (SELECT value FROM json_each(?3) UNION SELECT value FROM json_each(?4)))
             UPDATE revisions SET detail = ?2 WHERE memory = ?1 AND action != 'purge'
             AND (id IN (SELECT added FROM spans UNION SELECT removed FROM spans)
                  OR EXISTS (SELECT 1 FROM json_each(?6) WHERE instr(detail, value)))",
            (memory, ERASED, clauses, texts, origins, words),
        )
        .map(drop)
    }

    fn erase_clauses(&self, memory: i64, erasure: &Erasure) -> Result<()> {
        let with = |sql: &str, ids: &[i64]| {
            self.execute(&format!("{sql} IN (SELECT value FROM json_each(?))"), [json!(ids).to_string()])
        };
        with("DELETE FROM supports WHERE origin", &erasure.origins)?;
        with("DELETE FROM supports WHERE clause", &erasure.clauses)?;
        with("UPDATE clauses SET text = NULL WHERE id", &erasure.texts)?;
        let unlabel =
            format!("iif(source IS NULL, NULL, '{ERASED}'), iif(assumption IS NULL, NULL, '{ERASED} ' || id)");
        with(&format!("UPDATE origins SET (source, assumption) = ({unlabel}) WHERE id"), &erasure.unlabelled)?;
        self.drop_unsupported(!erasure.origins.is_empty())?;
        self.execute(
            "DELETE FROM predicates WHERE memory = ? AND name = ? AND arity >= 0
             AND NOT EXISTS (SELECT 1 FROM clauses WHERE predicate = predicates.id)",
            (memory, &erasure.name),
        )
        .map(drop)
    }

    /// The last clause stays as an empty row, since its id must never be given again.
    fn drop_unsupported(&self, may_have_died: bool) -> Result<()> {
        self.0.execute_batch(
            "UPDATE clauses SET predicate = 0, hash = 0, canonical = '', text = NULL, died = 0
             WHERE id = (SELECT max(id) FROM clauses) AND NOT EXISTS (SELECT 1 FROM supports WHERE clause = id);
             DELETE FROM clauses WHERE id < (SELECT max(id) FROM clauses)
             AND NOT EXISTS (SELECT 1 FROM supports WHERE clause = id);
             DELETE FROM origins WHERE id NOT IN (SELECT origin FROM supports);",
        )?;
        if may_have_died {
            self.0.execute_batch(
                "UPDATE clauses SET died = (SELECT max(removed) FROM supports WHERE clause = id)
                 WHERE predicate != 0 AND NOT EXISTS (SELECT 1 FROM supports WHERE clause = id AND removed IS NULL)",
            )?;
        }
        Ok(())
    }

    fn erase_from_sources(&self, memory: i64, erasure: &Erasure) -> Result<()> {
        for path in &erasure.paths {
            self.execute("DELETE FROM sources WHERE memory = ? AND path = ?", (memory, path))?;
            self.execute("DELETE FROM files WHERE memory = ? AND tree = 'loaded' AND path = ?", (memory, path))?;
        }
        for (digest, bytes) in &erasure.contents.0 {
            self.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, &**bytes))?;
        }
        for (old, new) in &erasure.files {
            self.execute("UPDATE files SET digest = ? WHERE memory = ? AND digest = ?", (new, memory, old))?;
            self.execute(
                "UPDATE files SET fingerprints = ? WHERE memory = ? AND fingerprints = ?",
                (new, memory, old),
            )?;
        }
        let sql = "SELECT id, path, layout FROM sources WHERE memory = ? AND layout IS NOT NULL";
        for (id, path, table) in self.reader().rows::<(i64, String, Table)>(sql, [memory], |row| row.try_into())? {
            if let Some(&(chunks, rows)) = erasure.tables.get(&(path, table.chunks)) {
                let layout = json!(Table { chunks, rows, ..table }).to_string();
                self.execute("UPDATE sources SET layout = ? WHERE id = ?", (layout, id))?;
            }
        }
        Ok(())
    }

    fn drop_unused_contents(&self) -> Result<()> {
        let reader = self.reader();
        let sql = "SELECT digest FROM files UNION SELECT fingerprints FROM files";
        let mut used =
            HashSet::<Digest>::from_iter(reader.rows(sql, [], |row| row.get::<_, Option<_>>(0))?.into_iter().flatten());
        let sql = "SELECT DISTINCT layout FROM sources WHERE layout IS NOT NULL";
        for table in reader.rows(sql, [], |row| row.get::<_, Table>(0))? {
            used.insert(table.chunks);
            used.extend(ChunkEntry::list_of(&reader.content(&table.chunks)?).iter().map(|entry| entry.digest));
        }
        for digest in reader.rows("SELECT digest FROM contents", [], |row| row.get(0))? {
            if !used.contains(&digest) {
                self.execute("DELETE FROM contents WHERE digest = ?", [digest])?;
            }
        }
        Ok(())
    }

    /// Keeps each memory as it was at `before`, at all later revisions, and at each snapshot. Returns how
    /// many revisions went.
    pub fn compact(&self, before: u64) -> Result<usize> {
        self.0.execute_batch(
            "CREATE TEMP TABLE moments (revision INTEGER PRIMARY KEY);
             CREATE TEMP TABLE merged (old INTEGER PRIMARY KEY, new INTEGER NOT NULL);",
        )?;
        self.execute(
            "INSERT INTO moments SELECT revision FROM snapshots WHERE revision < ?1 UNION SELECT ?1",
            [before],
        )?;
        // A revision becomes part of its memory's last one before the next moment that is kept.
        self.execute(
            "INSERT INTO merged SELECT id, (SELECT max(id) FROM revisions WHERE memory = old.memory
                 AND id <= (SELECT min(revision) FROM moments WHERE revision >= old.id))
             FROM revisions AS old WHERE id <= ?",
            [before],
        )?;
        for table in ["supports", "sources", "files"] {
            let sql =
                "removed <= ? AND NOT EXISTS (SELECT 1 FROM moments WHERE revision >= added AND revision < removed)";
            self.execute(&format!("DELETE FROM {table} WHERE {sql}"), [before])?;
        }
        let dropped =
            self.execute("DELETE FROM revisions WHERE id IN (SELECT old FROM merged WHERE old != new)", [])?;
        self.0.execute_batch(
            "UPDATE supports SET added = new FROM merged WHERE added = old AND old != new;
             UPDATE supports SET removed = new FROM merged WHERE removed = old AND old != new;
             UPDATE revisions SET action = 'compact', detail = 'stands for the revisions before it', added = 0, removed = 0
             WHERE id IN (SELECT new FROM merged WHERE old != new);
             DROP TABLE moments; DROP TABLE merged;",
        )?;
        self.drop_unsupported(true)?;
        self.execute("INSERT INTO erasures VALUES (NULL, ?)", [before])?;
        self.drop_unused_contents().map(|()| dropped)
    }
}

impl Store {
    /// Writes the file anew and empties its log, so that neither has a byte of what was deleted.
    pub fn scrub(&self) -> Result<()> {
        let mut writer = self.writer.lock();
        let connection = &writer.insert(Link::for_writing(&self.path)?).connection;
        let unfinished = |why: &dyn std::fmt::Display| {
            ErrorKind::Storage.because(format!(
                "No call can reach what was erased, but the store's file still has its bytes: {why}. Run the command again."
            ))
        };
        connection.execute_batch("VACUUM").map_err(|error| unfinished(&error))?;
        match connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)) {
            Ok(false) => Ok(()),
            Ok(true) => Err(unfinished(&"another process is reading it")),
            Err(error) => Err(unfinished(&error)),
        }
    }
}

//! The only deletions from a store: a purge, and the compaction of history.

use std::collections::{BTreeSet, HashSet};

use super::{NewRevision, Reader, Writer, nonce};
use crate::model::Result;
use crate::store::{ChunkEntry, Digest, ERASED, Erasure, Erasures, FileVersion, Labelled, Source, Table};

fn borrowed<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    texts.into_iter().map(String::as_str).collect()
}

impl Reader<'_> {
    pub fn erasures(&self) -> Result<Erasures> {
        let sql = "SELECT count(*), coalesce(max(horizon), 0) FROM erasures";
        Ok(self.rows(sql, &[], |row| Ok(Erasures { count: row.get(0)?, horizon: row.get(1)? }))?.remove(0))
    }

    /// Each with its anchor.
    pub fn source_versions(&self, memory: &str) -> Result<Vec<(String, Source)>> {
        let sql =
            "SELECT anchor, path, loaded, layout FROM sources WHERE memory = ? GROUP BY 1, 2, 3, 4 ORDER BY min(id)";
        self.rows(sql, &[&self.memory_id(memory)?], |row| {
            Ok((row.get(0)?, Source { path: row.get(1)?, loaded: row.get(2)?, place: 0, table: row.get(3)? }))
        })
    }

    pub fn file_versions(&self, memory: &str) -> Result<Vec<FileVersion>> {
        let sql = "SELECT path, tree = 'knowledge', digest, fingerprints FROM files
                   WHERE memory = ? AND digest IS NOT NULL GROUP BY 1, 2, 3, 4 ORDER BY 2 DESC, 1, min(added)";
        self.rows(sql, &[&self.memory_id(memory)?], |row| {
            let (path, is_knowledge) = (row.get(0)?, row.get(1)?);
            Ok(FileVersion { path, is_knowledge, digest: row.get(2)?, fingerprints: row.get(3)? })
        })
    }

    /// The other files that were stored by the same revisions as these.
    pub fn stored_with(&self, memory: &str, paths: &BTreeSet<String>) -> Result<Vec<String>> {
        self.column(
            "WITH own AS (SELECT * FROM files WHERE memory = ?1 AND tree = 'loaded' AND digest IS NOT NULL)
             SELECT path FROM own WHERE added IN (SELECT added FROM own WHERE path IN ?2) AND NOT path IN ?2
             EXCEPT SELECT path FROM sources WHERE memory = ?1 ORDER BY 1",
            &[&self.memory_id(memory)?, &borrowed(paths)],
        )
    }

    pub fn labelled(&self, memory: &str, labels: &[String]) -> Result<Labelled> {
        let sql = "SELECT id FROM origins WHERE memory = ?1 AND (source IN ?2 OR loaded IN ?2)";
        let origins: Vec<i64> = self.column(sql, &[&self.memory_id(memory)?, &borrowed(labels)])?;
        let clauses: Vec<(i64, bool)> = self.rows(
            "SELECT clause, count(*) = count(*) FILTER (WHERE origin IN ?1) FROM supports
             GROUP BY clause HAVING count(*) FILTER (WHERE origin IN ?1) > 0 ORDER BY clause",
            &[&origins],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )?;
        let alone = Vec::from_iter(clauses.iter().filter(|(_, is_alone)| *is_alone).map(|(clause, _)| *clause));
        Ok(Labelled { shared: (clauses.len() - alone.len()) as u64, origins, alone })
    }

    pub fn predicate_names(&self, memory: &str) -> Result<Vec<String>> {
        self.column("SELECT DISTINCT name FROM predicates WHERE memory = ? AND arity >= 0", &[&self.memory_id(memory)?])
    }

    /// The id of each origin, with its source and its assumption.
    pub fn origin_labels(&self, memory: &str) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT id, concat_ws(' ', source, assumption) FROM origins WHERE memory = ?";
        self.rows(sql, &[&self.memory_id(memory)?], |row| Ok((row.get(0)?, row.get(1)?)))
    }
}

impl Writer<'_> {
    /// Leaves a revision in each memory. `Store::scrub` must follow, or the bytes stay on the disk.
    pub fn purge(&self, erasures: &[Erasure], author: Option<&str>) -> Result<()> {
        self.0.prepare_to_erase()?;
        for erasure in erasures {
            let mut revision = NewRevision::begin(self, &erasure.memory)?;
            self.erase_details(revision.memory, erasure)?;
            self.erase_clauses(revision.memory, erasure)?;
            self.erase_from_sources(revision.memory, erasure)?;
            self.erase_names(revision.memory, erasure)?;
            // No image of any revision is right now.
            self.execute("UPDATE revisions SET nonce = ? WHERE memory = ?", &[&nonce(), &revision.memory])?;
            (revision.changed, revision.counts.removed) = (true, erasure.count);
            revision.finish("purge", "erased for good, from the history too", author.unwrap_or(ERASED))?;
        }
        self.note_erasure(0)
    }

    fn note_erasure(&self, horizon: u64) -> Result<()> {
        self.execute("INSERT INTO erasures SELECT coalesce(max(id), 0) + 1, ? FROM erasures", &[&horizon])?;
        self.drop_unused_contents()
    }

    fn erase_details(&self, memory: i64, erasure: &Erasure) -> Result<()> {
        let (reader, mut revisions) = (self.reader(), erasure.revisions.clone());
        let clauses = [&erasure.clauses[..], &erasure.texts].concat();
        let sql = "SELECT DISTINCT added, removed FROM supports WHERE origin IN ? OR clause IN ?";
        reader.each(sql, &[&erasure.origins, &clauses], |row| {
            revisions.extend([row.get::<Option<i64>>(0)?, row.get(1)?].into_iter().flatten());
            Ok(())
        })?;
        reader.each("SELECT id, detail FROM revisions WHERE memory = ?", &[&memory], |row| {
            let detail: &str = row.get(1)?;
            revisions.extend(erasure.words.iter().any(|word| detail.contains(word)).then_some(row.get::<i64>(0)?));
            Ok(())
        })?;
        let sql = "UPDATE revisions SET detail = ? WHERE +memory = ? AND action != 'purge' AND id IN ?";
        self.execute(sql, &[&ERASED, &memory, &revisions]).map(drop)
    }

    fn erase_clauses(&self, memory: i64, erasure: &Erasure) -> Result<()> {
        self.execute("DELETE FROM supports WHERE origin IN ?", &[&erasure.origins])?;
        self.execute("DELETE FROM supports WHERE clause IN ?", &[&erasure.clauses])?;
        self.execute("UPDATE clauses SET text = NULL WHERE id IN ?", &[&erasure.texts])?;
        self.execute(
            "UPDATE origins SET source = CASE WHEN source IS NOT NULL THEN ?1 END,
             assumption = CASE WHEN assumption IS NOT NULL THEN ?1 || ' ' || id END WHERE id IN ?2",
            &[&ERASED, &erasure.unlabelled],
        )?;
        self.drop_unsupported(!erasure.origins.is_empty())?;
        self.execute(
            "DELETE FROM predicates WHERE memory = ? AND name IN ? AND arity >= 0
             AND NOT EXISTS (SELECT 1 FROM clauses WHERE predicate = predicates.id)",
            &[&memory, &borrowed(&erasure.names)],
        )
        .map(drop)
    }

    fn erase_names(&self, memory: i64, erasure: &Erasure) -> Result<()> {
        let sql = "UPDATE revisions SET author = ? WHERE memory = ? AND author IN ?";
        self.execute(sql, &[&ERASED, &memory, &borrowed(&erasure.authors)])?;
        let new_name = || format!("purged-{:08x}", nonce() as u32);
        for name in &erasure.snapshots {
            self.execute("UPDATE snapshots SET name = ? WHERE memory = ? AND name = ?", &[&new_name(), &memory, name])?;
        }
        for name in &erasure.members {
            let new = new_name();
            self.execute("UPDATE tokens SET name = ? WHERE name = ?", &[&new, name])?;
            self.execute("DELETE FROM grants WHERE name = ?", &[name])?;
            self.revoke_token(&new)?;
        }
        Ok(())
    }

    fn execute_all(&self, statements: &[&str]) -> Result<()> {
        statements.iter().try_for_each(|sql| self.execute(sql, &[]).map(drop))
    }

    /// The last clause stays as an empty row, since its id must never be given again.
    fn drop_unsupported(&self, may_have_died: bool) -> Result<()> {
        self.execute_all(&[
            "UPDATE clauses SET predicate = 0, hash = 0, canonical = '', text = NULL, died = 0
             WHERE id = (SELECT max(id) FROM clauses) AND NOT EXISTS (SELECT 1 FROM supports WHERE clause = id)",
            "DELETE FROM clauses WHERE id < (SELECT max(id) FROM clauses)
             AND NOT EXISTS (SELECT 1 FROM supports WHERE clause = id)",
            "DELETE FROM origins WHERE id IN (SELECT id FROM origins EXCEPT SELECT origin FROM supports)",
        ])?;
        if may_have_died {
            self.execute_all(&["UPDATE clauses SET died = (SELECT max(removed) FROM supports WHERE clause = id)
                 WHERE predicate != 0 AND NOT EXISTS (SELECT 1 FROM supports WHERE clause = id AND removed IS NULL)"])?;
        }
        Ok(())
    }

    fn erase_from_sources(&self, memory: i64, erasure: &Erasure) -> Result<()> {
        let paths = borrowed(&erasure.paths);
        self.execute("DELETE FROM sources WHERE memory = ? AND path IN ?", &[&memory, &paths])?;
        self.execute("DELETE FROM files WHERE memory = ? AND tree = 'loaded' AND path IN ?", &[&memory, &paths])?;
        self.keep(erasure.contents.0.keys().copied(), &erasure.contents)?;
        for (old, new) in &erasure.files {
            for column in ["digest", "fingerprints"] {
                let sql = format!("UPDATE files SET {column} = ? WHERE memory = ? AND {column} = ?");
                self.execute(&sql, &[new, &memory, old])?;
            }
        }
        let sql = "SELECT id, path, layout FROM sources WHERE memory = ? AND layout IS NOT NULL";
        let tables: Vec<(i64, String, Table)> =
            self.reader().rows(sql, &[&memory], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
        for (id, path, table) in tables {
            if let Some(&(chunks, rows)) = erasure.tables.get(&(path, table.chunks)) {
                let layout = serde_json::json!(Table { chunks, rows, ..table }).to_string();
                self.execute("UPDATE sources SET layout = ? WHERE id = ?", &[&layout, &id])?;
            }
        }
        Ok(())
    }

    pub(super) fn drop_unused_contents(&self) -> Result<()> {
        let reader = self.reader();
        let of_files =
            reader.column::<Option<Digest>>("SELECT digest FROM files UNION SELECT fingerprints FROM files", &[])?;
        let mut used = HashSet::<Digest>::from_iter(of_files.into_iter().flatten());
        for table in reader.column::<Table>("SELECT DISTINCT layout FROM sources WHERE layout IS NOT NULL", &[])? {
            used.insert(table.chunks);
            used.extend(ChunkEntry::list_of(&reader.content(&table.chunks)?).iter().map(|entry| entry.digest));
        }
        let mut unused: Vec<Digest> = reader.column("SELECT digest FROM contents", &[])?;
        unused.retain(|digest| !used.contains(digest));
        self.execute("DELETE FROM contents WHERE digest IN ?", &[&&unused[..]]).map(drop)
    }

    /// Keeps each memory as it was at `before`, at all later revisions, and at each snapshot. Returns how
    /// many revisions went.
    pub fn compact(&self, before: u64) -> Result<u64> {
        self.execute_all(&[
            "CREATE TEMP TABLE moments (revision BIGINT PRIMARY KEY)",
            "CREATE TEMP TABLE merged (old BIGINT PRIMARY KEY, new BIGINT NOT NULL)",
        ])?;
        self.execute(
            "INSERT INTO moments SELECT revision FROM snapshots WHERE revision < ?1 UNION SELECT ?1",
            &[&before],
        )?;
        // A revision becomes part of its author's last one in that memory, before the next moment that is kept.
        self.execute(
            "INSERT INTO merged SELECT id, max(id) OVER (PARTITION BY memory, author,
                 (SELECT min(revision) FROM moments WHERE revision >= old.id))
             FROM revisions AS old WHERE id <= ?",
            &[&before],
        )?;
        for table in ["supports", "sources", "files"] {
            let sql =
                "removed <= ? AND NOT EXISTS (SELECT 1 FROM moments WHERE revision >= added AND revision < removed)";
            self.execute(&format!("DELETE FROM {table} WHERE {sql}"), &[&before])?;
        }
        self.execute_all(&[
            "UPDATE revisions SET action = 'compact', detail = 'stands for the revisions before it', added = 0, removed = 0
             WHERE id IN (SELECT new FROM merged WHERE old != new)",
        ])?;
        let dropped =
            self.execute("DELETE FROM revisions WHERE id IN (SELECT old FROM merged WHERE old != new)", &[])?;
        self.execute_all(&[
            "UPDATE supports SET added = new FROM merged WHERE added = old AND old != new",
            "UPDATE supports SET removed = new FROM merged WHERE removed = old AND old != new",
            "UPDATE sources SET added = new FROM merged WHERE added = old AND old != new",
            "UPDATE files SET added = new FROM merged WHERE added = old AND old != new",
            "DROP TABLE moments",
            "DROP TABLE merged",
        ])?;
        self.drop_unsupported(true)?;
        self.note_erasure(before).map(|()| dropped)
    }
}

//! A memory's `knowledge.pl`, which people edit and we only read.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;

use super::limits::Limits;
use super::reading::{PROLOG_FILES, Reading, Run};
use super::roots::Roots;
use crate::error::{Error, Result};
use crate::sandbox::{Cancel, Reach, Sandbox, Watch};
use crate::store::NewClause;

pub const FILE_NAME: &str = "knowledge.pl";

#[derive(Default)]
pub struct Knowledge {
    pub runs: Vec<Run>,
    /// From a canonical text to its run and its place there.
    positions: HashMap<String, (usize, usize)>,
    pub warnings: Vec<String>,
    pub error: Option<Error>,
    /// Differs whenever the clauses or the error do; zero for no file.
    pub fingerprint: u64,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

type Stamp = (u64, SystemTime);

impl Knowledge {
    pub fn failed(error: Error) -> Self {
        Self { fingerprint: crc32fast::hash(error.message.as_bytes()).into(), error: Some(error), ..Self::default() }
    }

    pub fn find(&self, canonical: &str) -> Option<(&str, &NewClause)> {
        let &(run, position) = self.positions.get(canonical)?;
        let run = &self.runs[run];
        Some((&run.source, &run.clauses[position]))
    }

    fn is_current(&self) -> bool {
        let unchanged = |(path, then): &(PathBuf, Option<Stamp>)| then.is_some() && stamp(path) == *then;
        self.error.is_none() && self.stamps.iter().all(unchanged)
    }

    /// In a view of its own, since the file's conditions are goals.
    fn read(memory: &str, folder: &Path, limits: &Limits) -> Result<Self> {
        let began = SystemTime::now();
        let roots = Roots::only(folder, folder.parent().unwrap_or(folder))?;
        let file = roots.read(FILE_NAME.as_ref(), PROLOG_FILES)?;
        let mut view = Sandbox::shared()?
            .first_image()?
            .view(&Reach { folders: Vec::new(), memory: limits.memory_for_writing() })?;
        let mut runs = Vec::new();
        let mut keep = |run| {
            runs.push(run);
            Ok(())
        };
        let watch = Watch::new(&Cancel::default(), Some(limits.longest_time));
        let mut reading = Reading::new(&mut view, memory, "knowledge", watch, &mut keep);
        reading.file(file, &roots)?;
        let (warnings, mut paths) = (reading.warnings, reading.files_read);
        paths.insert(folder.join(FILE_NAME));

        let (mut positions, mut fingerprint) = (HashMap::new(), DefaultHasher::new());
        for (index, run) in runs.iter().enumerate() {
            for (position, clause) in run.clauses.iter().enumerate() {
                (&run.source, clause.line, &clause.canonical).hash(&mut fingerprint);
                positions.entry(clause.canonical.clone()).or_insert((index, position));
            }
        }
        let trusted = |path: PathBuf| {
            let stamp = stamp(&path).filter(|(_, modified)| is_settled(*modified, began));
            (path, stamp)
        };
        Ok(Self {
            runs,
            positions,
            warnings,
            error: None,
            fingerprint: fingerprint.finish(),
            stamps: paths.into_iter().map(trusted).collect(),
        })
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// A file system's clock moves in steps, and a second edit within one would leave the same time.
fn is_settled(modified: SystemTime, read_at: SystemTime) -> bool {
    let since_epoch = modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let step = Duration::from_millis(if since_epoch.subsec_nanos() == 0 { 2000 } else { 50 });
    let distance = read_at.duration_since(modified).unwrap_or_else(|ahead| ahead.duration() / 1000);
    distance > step
}

#[derive(Default)]
pub struct KnowledgeFiles(Mutex<HashMap<PathBuf, Arc<Knowledge>>>);

impl KnowledgeFiles {
    /// As the file is now. A mistake in it is part of the result.
    pub fn of(&self, memory: &str, folder: Option<&Path>, limits: &Limits) -> Arc<Knowledge> {
        let Some(folder) = folder.filter(|folder| folder.join(FILE_NAME).symlink_metadata().is_ok()) else {
            return Arc::default();
        };
        let mut files = self.0.lock();
        if let Some(known) = files.get(folder).filter(|known| known.is_current()) {
            return known.clone();
        }
        let knowledge = Arc::new(Knowledge::read(memory, folder, limits).unwrap_or_else(Knowledge::failed));
        files.insert(folder.to_owned(), knowledge.clone());
        knowledge
    }
}

//! The read-only trees of files that sources are loaded from.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::roots::folded;
use super::{Home, Located, Roots, extension};
use crate::model::{ErrorKind, Result};
use crate::store::{Contents, Digest, FileTree};

/// A folder's listing shows only these, since the store takes all that a listing shows.
const LISTED_FILES: &[&str] =
    &["pl", "plt", "pro", "prolog", "csv", "tsv", "json", "jsonl", "ndjson", "chr", "dcg", "inc", "kb", "p", "yap"];
/// A Prolog file may include any other kind.
const SECRET_FILES: &[&str] = &["env", "pem", "key", "p12", "pfx", "db", "sqlite", "sqlite3"];

/// What is at a path. An image stays right for as long as all that its loading saw is the same.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Seen {
    Missing,
    Denied,
    Folder,
    File(Digest),
    /// The names in a folder.
    Listing(Digest),
}

#[derive(Clone)]
pub struct FileContent {
    pub digest: Digest,
    pub bytes: bytes::Bytes,
}

impl FileContent {
    pub fn of(bytes: Vec<u8>) -> Self {
        Self { digest: Digest::of(&bytes), bytes: bytes.into() }
    }
}

/// An error of any kind but `Storage` says why the path may not be read.
pub trait Tree: Send + Sync {
    fn seen(&self, path: &str) -> Result<Seen>;
    fn read(&self, path: &str) -> Result<FileContent>;
    /// In order.
    fn names(&self, path: &str) -> Result<Vec<String>>;
}

/// Files as the store has them. A folder is there when anything below it is.
pub struct StoredTree {
    pub home: Arc<Home>,
    pub files: FileTree,
    /// Bytes that a write has yet to store.
    pub drafted: Contents,
}

impl StoredTree {
    pub fn new(home: &Arc<Home>, files: FileTree) -> Self {
        Self { home: home.clone(), files, drafted: Contents::default() }
    }

    fn below<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a str> {
        let start = format!("{path}/");
        self.files.range(start.clone()..).map_while(move |(path, _)| path.strip_prefix(&start))
    }

    pub fn size(&self, digest: &Digest) -> Result<u64> {
        self.home.read(|reader| reader.content_size(&[*digest]))
    }
}

impl Tree for StoredTree {
    fn seen(&self, path: &str) -> Result<Seen> {
        Ok(match self.files.get(path) {
            Some(file) => file.digest.map_or(Seen::Folder, Seen::File),
            None if self.below(path).next().is_some() => Seen::Folder,
            None => Seen::Missing,
        })
    }

    fn read(&self, path: &str) -> Result<FileContent> {
        let digest = self.files.get(path).and_then(|file| file.digest);
        let digest =
            digest.ok_or_else(|| ErrorKind::NotFound.because(format!("The store has no file {path:.300}.")))?;
        let stored = || self.home.read(|reader| reader.content(&digest)).map(Into::into);
        Ok(FileContent { digest, bytes: self.drafted.get(&digest).map_or_else(stored, Ok)? })
    }

    fn names(&self, path: &str) -> Result<Vec<String>> {
        let mut names: Vec<String> =
            self.below(path).filter_map(|rest| rest.split('/').next()).map(str::to_owned).collect();
        names.sort();
        names.dedup();
        Ok(names)
    }
}

/// The files inside the roots, by their absolute paths.
pub struct RootsTree {
    pub roots: Arc<Roots>,
    /// The tree's path for `project`, which differs from its own once the project has moved.
    pub anchor: String,
    pub project: PathBuf,
}

/// Absolute, with `/` between its names. On Windows it is `/C:/folder`, or `/UNC/server/share`.
pub fn tree_path(path: &Path) -> String {
    let text = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    match text.strip_prefix("//").filter(|_| cfg!(windows)) {
        Some(rest) => rest.strip_prefix("?/").map_or_else(|| format!("/UNC/{rest}"), |plain| format!("/{plain}")),
        None if text.starts_with('/') => text,
        None => format!("/{text}"),
    }
}

fn windows_path(path: &str) -> PathBuf {
    let path = path.trim_start_matches('/');
    // `C:` alone would be that drive's working directory.
    path.strip_prefix("UNC/").map_or_else(|| format!("{path}/"), |share| format!("//{share}")).into()
}

impl RootsTree {
    pub fn path_of(&self, file: &Path) -> String {
        match file.strip_prefix(&self.project).ok().filter(|_| !self.anchor.is_empty()) {
            Some(inside) => format!("{}{}", self.anchor, tree_path(inside)).trim_end_matches('/').to_owned(),
            None => tree_path(file),
        }
    }

    pub fn size(&self, path: &str) -> Option<usize> {
        Some(self.file_at(path).metadata().ok()?.len() as usize)
    }

    pub fn file_at(&self, path: &str) -> PathBuf {
        let inside = path.strip_prefix(&self.anchor).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        match inside.filter(|_| !self.anchor.is_empty()) {
            Some(inside) => self.project.join(inside.trim_start_matches('/')),
            None if cfg!(windows) => windows_path(path),
            None => format!("/{}", path.trim_start_matches('/')).into(),
        }
    }
}

impl Tree for RootsTree {
    fn seen(&self, path: &str) -> Result<Seen> {
        let file = self.file_at(path);
        if self.roots.lead_through(&file) || self.anchor.starts_with(&format!("{path}/")) {
            return Ok(Seen::Folder);
        }
        match self.roots.locate_absolute(&file) {
            Ok(Located::Folder(_)) => Ok(Seen::Folder),
            // The engine would take a compiled file in place of its source.
            Ok(Located::File(_)) if extension(&file) == "qlf" => Ok(Seen::Missing),
            // The engine would take it for a second file, and load its clauses twice.
            Ok(Located::File(real)) if real != file && folded(&real) == folded(&file) => Err(ErrorKind::Permission
                .because(format!(
                    "Write the name as {}: letter case counts in a program's paths.",
                    self.roots.label(&real)
                ))),
            Ok(Located::File(_)) => Ok(Seen::File(self.read(path)?.digest)),
            Err(error) if error.kind == ErrorKind::NotFound => Ok(Seen::Missing),
            Err(error) => Err(error),
        }
    }

    fn read(&self, path: &str) -> Result<FileContent> {
        let (Located::File(file) | Located::Folder(file)) = self.roots.locate(&self.file_at(path))?;
        let kind = extension(&file);
        if SECRET_FILES.contains(&&*kind) || !LISTED_FILES.contains(&&*kind) && self.roots.is_hidden(&file) {
            let label = self.roots.label(&file);
            return Err(ErrorKind::Permission
                .because(format!("A program may not read {label}: it is hidden, a key or a database.")));
        }
        Ok(FileContent::of(self.roots.read(&file, &[&kind])?.bytes))
    }

    fn names(&self, path: &str) -> Result<Vec<String>> {
        let entries = self.roots.entries(&self.file_at(path))?.into_iter();
        let is_shown =
            |(name, is_folder): &(String, bool)| *is_folder || LISTED_FILES.contains(&&*extension(name.as_ref()));
        Ok(entries.filter(is_shown).map(|(name, _)| name).collect())
    }
}

//! Recording a memory's `knowledge.pl` with a revision, so that the past can be asked as it was.

use std::collections::BTreeSet;

use super::{Mounted, OwnFolder, PROLOG_FILES, Seen, StoredTree, Tree, extension};
use crate::model::{ErrorKind, Result};
use crate::store::{Contents, FileTree, Reader, StoredFile};

pub const KNOWLEDGE_FILE: &str = "/knowledge.pl";
/// Bounds the search for Prolog files in a folder that is mostly data.
const MOST_ENTRIES: usize = 20_000;

pub struct Record {
    pub memory: String,
    pub files: FileTree,
    pub contents: Contents,
}

impl Mounted {
    pub fn own_folder(&self) -> OwnFolder {
        OwnFolder { home: self.home.clone(), memory: self.name.clone() }
    }

    /// What the memory's own folder has, or had.
    pub fn own_tree(&self) -> Result<Box<dyn Tree>> {
        self.knowledge_at
            .map_or(Ok(Box::new(self.own_folder())), |revision| Ok(Box::new(self.recorded_tree(revision)?)))
    }

    pub fn recorded_tree(&self, revision: u64) -> Result<StoredTree> {
        let files = match revision {
            0 => FileTree::new(),
            _ => self.home.read(|reader| reader.knowledge(&self.name, revision))?,
        };
        Ok(StoredTree::new(&self.home, files))
    }

    /// Whether two moments of one memory have the same `knowledge.pl`.
    pub fn has_knowledge_of(&self, other: &Self) -> Result<bool> {
        let recorded =
            |at: Option<u64>| self.home.read(|reader| reader.knowledge(&self.name, at.unwrap_or(i64::MAX as u64)));
        let is_recorded = self.knowledge_at.is_some() == other.knowledge_at.is_some()
            || self.home.read(|reader| self.new_record(reader, &[]))?.is_none();
        Ok(is_recorded && recorded(self.knowledge_at)? == recorded(other.knowledge_at)?)
    }

    /// Whether `knowledge.pl`, or a file that it may load, has any of these words. That takes no sandbox.
    pub fn knowledge_has(&self, words: &[&'static str]) -> Result<bool> {
        let folder = &*self.own_tree()?;
        if !matches!(seen(folder, KNOWLEDGE_FILE)?, Seen::File(_)) {
            return Ok(false);
        }
        let mut paths = BTreeSet::from_iter(prolog_files(&self.own_folder())?);
        paths.extend(self.home.read(|reader| reader.knowledge(&self.name, i64::MAX as u64))?.into_keys());
        for (path, word) in paths.iter().flat_map(|path| words.iter().map(move |word| (path, *word))) {
            let Seen::File(digest) = seen(folder, path)? else { continue };
            let known = self.home.words_in_files.lock().get(&(digest, word)).copied();
            let search = || folder.read(path).map(|file| encoding_rs::UTF_8.decode(&file.bytes).0.contains(word));
            let has_word = known.map_or_else(search, Ok)?;
            self.home.words_in_files.lock().insert((digest, word), has_word);
            if has_word {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// As `new_record`, for a copy. A goal may read any file of the folder, so none is left out.
    pub(super) fn whole_record(&self, reader: Reader) -> Result<Option<Record>> {
        let folder = self.own_folder();
        let paths = Vec::from_iter(folder.paths(|_| true).take(MOST_ENTRIES + 1));
        if paths.len() > MOST_ENTRIES {
            let name = &self.name;
            return Err(ErrorKind::SizeLimit.because(format!(
                "The folder of the memory {name} has over {MOST_ENTRIES} files. Nothing was copied."
            )));
        }
        paths.iter().try_for_each(|path| folder.seen(path).map(drop))?;
        self.new_record(reader, &paths)
    }

    /// `None` when the store has the files as they are. `read` is what loading the memory looked at,
    /// where the call has loaded it. Otherwise the folder's Prolog files stand in for that.
    pub fn new_record(&self, reader: Reader, read: &[String]) -> Result<Option<Record>> {
        if self.home.shared().is_some() {
            return Ok(None);
        }
        let (folder, recorded) = (self.own_folder(), reader.knowledge(&self.name, i64::MAX as u64)?);
        let mut paths: BTreeSet<String> = recorded.keys().chain(read).cloned().collect();
        paths.insert(KNOWLEDGE_FILE.to_owned());
        if files_at(&folder, &paths)? == recorded {
            return Ok(None);
        }
        paths.extend(prolog_files(&folder)?);
        let (mut files, mut contents) = (files_at(&folder, &paths)?, Contents::default());
        for (path, file) in
            files.iter_mut().filter(|(path, file)| file.digest.is_some() && recorded.get(*path) != Some(file))
        {
            let content = folder.read(path)?;
            file.digest = Some(content.digest);
            contents.insert(content.digest, content.bytes);
        }
        Ok(Some(Record { memory: self.name.clone(), files, contents }))
    }
}

/// What may not be read is left out, as it is from the memory.
fn seen(folder: &dyn Tree, path: &str) -> Result<Seen> {
    folder.seen(path).or_else(|error| if error.kind == ErrorKind::Storage { Err(error) } else { Ok(Seen::Denied) })
}

fn files_at(folder: &OwnFolder, paths: &BTreeSet<String>) -> Result<FileTree> {
    let mut files = FileTree::new();
    for path in paths {
        match seen(folder, path)? {
            Seen::File(digest) => {
                files.insert(path.clone(), StoredFile { digest: Some(digest), ..StoredFile::default() })
            }
            Seen::Folder => files.insert(path.clone(), StoredFile::default()),
            _ => None,
        };
    }
    Ok(files)
}

fn prolog_files(folder: &OwnFolder) -> Result<Vec<String>> {
    let paths = folder.paths(|name| !name.starts_with('.')).take(MOST_ENTRIES);
    Ok(paths.filter(|path| PROLOG_FILES.contains(&&*extension(path.as_ref()))).collect())
}

impl OwnFolder {
    /// Of the files and folders below this one, as far as their names are wanted.
    pub(super) fn paths(&self, is_wanted: fn(&str) -> bool) -> impl Iterator<Item = String> {
        let mut waiting = vec![String::new()];
        let all = std::iter::from_fn(move || {
            let path = waiting.pop()?;
            if self.metadata(&path).is_ok_and(|metadata| metadata.is_some_and(|metadata| metadata.is_dir())) {
                let names = self.names(&path).unwrap_or_default().into_iter().filter(|name| is_wanted(name));
                waiting.extend(names.map(|name| format!("{path}/{name}")));
            }
            Some(path)
        });
        all.skip(1)
    }
}

//! A project's `.hornbox` folder. It may come with a cloned repository, so no link in it is followed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use parking_lot::Mutex;

use super::own_folder::Digests;
use crate::model::{Error, ErrorKind, Result};
use crate::store::{Digest, Reader, Store, Writer};

pub struct Home {
    /// The project folder, with links resolved.
    pub folder: PathBuf,
    store: Store,
    pub(super) digests: Digests,
    /// Whether the file with this digest has this word.
    pub(super) words_in_files: Mutex<HashMap<(Digest, &'static str), bool>>,
}

impl Home {
    pub(super) fn at(folder: &Path) -> Result<Self> {
        let folder = resolved(folder).map_err(|error| cannot("find", folder, &error))?;
        let store = Store::at(folder.join(".hornbox/store.db"));
        Ok(Self { store, folder, digests: Digests::default(), words_in_files: Mutex::default() })
    }

    pub fn read<T>(&self, work: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        is_real_folder(&self.folder.join(".hornbox"))?;
        self.store.read(work)
    }

    pub fn write<T>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.create()?;
        self.store.write(work)
    }

    pub fn scrub(&self) -> Result<()> {
        self.store.scrub()
    }

    /// What names the project's files in the cache.
    pub fn cache_name(&self) -> String {
        format!("project-{:08x}", crc32fast::hash(self.folder.as_os_str().as_encoded_bytes()))
    }

    pub fn back_up(&self, target: &Path) -> Result<()> {
        is_real_folder(&self.folder.join(".hornbox"))?;
        self.store.back_up(target)
    }

    /// The file that writers of a memory lock when they take turns. `None` when it is not there or cannot be made.
    pub fn turn_file(&self, memory: &str, create: bool) -> Option<fs::File> {
        let folder =
            cap_std::fs::Dir::open_ambient_dir(self.folder.join(".hornbox"), cap_std::ambient_authority()).ok()?;
        let mut options = cap_std::fs::OpenOptions::new();
        let file = folder.open_with(format!("store.db.{memory}.turn"), options.read(true).append(true).create(create));
        file.ok().map(cap_std::fs::File::into_std)
    }

    /// Returns whether `.hornbox` is new.
    pub fn create(&self) -> Result<bool> {
        let hornbox = self.folder.join(".hornbox");
        let is_new = !is_real_folder(&hornbox)?;
        if is_new {
            fs::create_dir_all(&hornbox)
                .and_then(|()| fs::write(hornbox.join(".gitignore"), "store.db*\nanswers/\n"))
                .map_err(|error| cannot("create", &hornbox, &error))?;
        }
        Ok(is_new)
    }

    pub fn memories_folder(&self) -> PathBuf {
        self.folder.join(".hornbox").join("memories")
    }

    /// `None` when the memory has no folder yet.
    pub(super) fn memory_folder(&self, name: &str) -> Result<Option<PathBuf>> {
        let folder = self.memories_folder().join(name);
        let exists = is_real_folder(&self.memories_folder())? && is_real_folder(&folder)?;
        Ok(exists.then_some(folder))
    }

    pub fn create_memory_folder(&self, name: &str) -> Result<()> {
        self.create()?;
        if self.memory_folder(name)?.is_none() {
            let folder = self.memories_folder().join(name);
            fs::create_dir_all(&folder).map_err(|error| cannot("create", &folder, &error))?;
        }
        Ok(())
    }

    pub(super) fn memory_folder_names(&self) -> Result<Vec<String>> {
        if !is_real_folder(&self.memories_folder())? {
            return Ok(Vec::new());
        }
        let entries = fs::read_dir(self.memories_folder()).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        Ok(folders.filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }
}

/// Like `canonicalize`, for a path whose last parts may not exist yet.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(_), Some(parent), Some(name)) => Ok(resolved(parent)?.join(name)),
        (outcome, ..) => outcome,
    }
}

pub(super) fn is_real_folder(path: &Path) -> Result<bool> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_symlink() => Err(ErrorKind::Permission.because(format!(
            "{} is a link, which could lead out of the project. Put a real folder there.",
            path.display()
        ))),
        Ok(metadata) => Ok(metadata.is_dir()),
        Err(_) => Ok(false),
    }
}

pub(super) fn cannot(verb: &str, path: &Path, error: &io::Error) -> Error {
    ErrorKind::Storage.because(format!(
        "Cannot {verb} {}: {error}. This call changed nothing. Check the folder's permissions \
         and the free disk space.",
        path.display()
    ))
}

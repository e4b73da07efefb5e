//! A project's `.hornbox` folder. It may come with a cloned repository, so no link in it is followed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use parking_lot::Mutex;

use super::own_folder::Digests;
use crate::model::{Error, ErrorKind, Result};
use crate::store::{Address, Digest, Overview, Postgres, Reader, Sqlite, Store, Writer};

const STORE_FILE: &str = if cfg!(windows) { r".hornbox\store.db" } else { ".hornbox/store.db" };

pub struct Home {
    /// The project folder, with links resolved.
    pub folder: PathBuf,
    store: Store,
    pub(super) digests: Digests,
    /// Whether the file with this digest has this word.
    pub(super) words_in_files: Mutex<HashMap<(Digest, &'static str), bool>>,
    /// By memory, the queue of this process's writers.
    pub(super) turns: Mutex<HashMap<String, Arc<Mutex<()>>>>,
}

impl Home {
    pub fn at(folder: &Path, shared: Option<Address>) -> Result<Self> {
        let folder = resolved(folder).map_err(|error| cannot("find", folder, &error))?;
        let store = match shared {
            Some(address) => Store::Postgres(Arc::new(Postgres::at(address)?)),
            None => Store::Sqlite(Box::new(Sqlite::at(folder.join(STORE_FILE)))),
        };
        Ok(Self {
            store,
            folder,
            digests: Digests::default(),
            words_in_files: Mutex::default(),
            turns: Mutex::default(),
        })
    }

    /// With a shared store, nothing in `.hornbox` counts.
    pub fn shared(&self) -> Option<&Arc<Postgres>> {
        if let Store::Postgres(store) = &self.store { Some(store) } else { None }
    }

    /// Where the store is, with no password.
    pub fn place(&self) -> String {
        self.shared().map_or_else(|| self.folder.join(STORE_FILE).display().to_string(), |it| it.address().to_string())
    }

    fn store(&self) -> Result<&Store> {
        if self.shared().is_none() {
            is_real_folder(&self.folder.join(".hornbox"))?;
        }
        Ok(&self.store)
    }

    pub fn read<T>(&self, work: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        self.store()?.read(work)
    }

    pub fn overview(&self) -> Result<Arc<Overview>> {
        self.store()?.overview()
    }

    pub fn write<T>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        if self.shared().is_none() {
            self.create()?;
        }
        self.store.write(work)
    }

    pub fn scrub(&self) -> Result<()> {
        self.store.scrub()
    }

    /// What names the project's files in the cache.
    pub fn cache_name(&self) -> String {
        let name = self.shared().map_or_else(|| self.folder.clone().into_os_string(), |_| self.place().into());
        format!("project-{:08x}", crc32fast::hash(name.as_encoded_bytes()))
    }

    pub fn back_up(&self, target: &Path) -> Result<()> {
        match self.store()? {
            Store::Sqlite(store) => store.back_up(target),
            Store::Postgres(_) => Err(Error::invalid(
                "Back up a shared store with PostgreSQL's own tools, or with `hornbox copy --to FOLDER`.",
            )),
        }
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

    /// Inside `.hornbox`. Git ignores it, and only this user can read it.
    pub fn create_private_folder(&self, name: &str) -> Result<()> {
        self.create()?;
        let folder = self.folder.join(".hornbox").join(name);
        if is_real_folder(&folder)? && folder.join(".gitignore").symlink_metadata().is_ok() {
            return Ok(());
        }
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder.recursive(true).create(&folder).and_then(|()| fs::write(folder.join(".gitignore"), "*\n"));
        made.map_err(|error| cannot("create", &folder, &error))
    }

    pub fn memories_folder(&self) -> PathBuf {
        self.folder.join(".hornbox").join("memories")
    }

    /// `None` when the memory has no folder yet.
    pub(super) fn memory_folder(&self, name: &str) -> Result<Option<PathBuf>> {
        let folder = self.memories_folder().join(name);
        let exists = self.shared().is_none() && is_real_folder(&self.memories_folder())? && is_real_folder(&folder)?;
        // Where letter case does not count, the memories `myTeam` and `myteam` would share a folder.
        let is_own = || cfg!(target_os = "linux") || self.folders_of_memories().any(|spelt| spelt == name);
        Ok((exists && is_own()).then_some(folder))
    }

    pub fn create_memory_folder(&self, name: &str) -> Result<()> {
        if self.shared().is_some() {
            return Ok(());
        }
        self.create()?;
        if self.memory_folder(name)?.is_none() {
            must_not_be_device(name)?;
            let folder = self.memories_folder().join(name);
            if folder.is_dir() && self.memory_folder(name)?.is_none() {
                return Err(Error::invalid(format!(
                    "{} is the folder of a memory in another letter case. Choose another name.",
                    folder.display()
                )));
            }
            fs::create_dir_all(&folder).map_err(|error| cannot("create", &folder, &error))?;
        }
        Ok(())
    }

    pub(super) fn memory_folder_names(&self) -> Result<Vec<String>> {
        let is_used = self.shared().is_none() && is_real_folder(&self.memories_folder())?;
        Ok(if is_used { self.folders_of_memories().collect() } else { Vec::new() })
    }

    fn folders_of_memories(&self) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(self.memories_folder()).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.filter_map(|entry| entry.file_name().into_string().ok())
    }

    /// For one who might edit a file here, and expect that to count. `None` asks about every memory.
    pub fn notice_of_unread_knowledge(&self, memory: Option<&str>) -> Option<String> {
        self.shared()?;
        let mut names = self.folders_of_memories().filter(|name| memory.is_none_or(|memory| memory == name));
        let (name, file) = names.find_map(|name| {
            let files = fs::read_dir(self.memories_folder().join(&name)).ok()?.flatten();
            let shown = files.filter_map(|file| file.file_name().into_string().ok()).filter(|it| !it.starts_with('.'));
            Some((name, shown.max_by_key(|file| file == "knowledge.pl")?))
        })?;
        Some(format!(
            ".hornbox/memories/{name}/{file} is not read, since the store is shared and every replica must answer \
             alike. `load` a file to store or change it."
        ))
    }
}

/// Like `canonicalize`, for a path whose last parts may not exist yet.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (dunce::canonicalize(&path), path.parent(), path.file_name()) {
        (Err(_), Some(parent), Some(name)) => Ok(resolved(parent)?.join(name)),
        (outcome, ..) => outcome,
    }
}

/// To Windows, `nul.csv` or `aux` in any folder is a device.
pub(super) fn must_not_be_device(name: &str) -> Result<()> {
    match std::path::absolute(name.split('.').next().unwrap_or_default().trim_end()) {
        Ok(path) if path.to_string_lossy().starts_with(r"\\.\") => {
            Err(Error::invalid(format!("On Windows, {name} is the name of a device. Choose another.")))
        }
        _ => Ok(()),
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

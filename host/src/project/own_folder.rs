//! A memory's own folder: its `knowledge.pl`, and whatever people put beside that.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use cap_std::fs::{Dir, Metadata};
use parking_lot::Mutex;

use super::roots::{is_missing, is_refusal};
use super::{FileContent, Home, LOADED_BYTES, Seen, Tree, check_size};
use crate::model::{ErrorKind, Result};
use crate::store::Digest;

/// Paths start with `/`, from the folder. No link leads out of it, and it is open only during a call.
pub struct OwnFolder {
    pub home: Arc<Home>,
    pub memory: String,
}

/// The digests of files that have not changed since they were read.
#[derive(Default)]
pub(super) struct Digests(Mutex<HashMap<PathBuf, (Stamp, Digest)>>);

/// The length, and the times and number that no edit can put back.
type Stamp = (u64, SystemTime, u64);

impl OwnFolder {
    /// `None` when nothing is there.
    fn within<T>(&self, path: &str, work: impl FnOnce(&Dir, &str) -> io::Result<T>) -> Result<Option<T>> {
        let Some(folder) = self.home.memory_folder(&self.memory)? else {
            return Ok(None);
        };
        let outcome = Dir::open_ambient_dir(folder, cap_std::ambient_authority());
        match outcome.and_then(|folder| work(&folder, &format!(".{path}"))) {
            Ok(found) => Ok(Some(found)),
            Err(error) if is_missing(&error) => Ok(None),
            Err(error) => {
                let kind = if is_refusal(&error) { ErrorKind::Permission } else { ErrorKind::Storage };
                let name = &self.memory;
                Err(kind.because(format!(
                    "Cannot read {name}{path:.300}: {error}. A link may not lead out of the memory's folder."
                )))
            }
        }
    }

    /// A pipe or a device could block for ever, so it is refused.
    pub fn metadata(&self, path: &str) -> Result<Option<Metadata>> {
        self.within(path, |folder, path| match folder.metadata(path)? {
            plain if plain.is_file() || plain.is_dir() => Ok(plain),
            _ => Err(io::ErrorKind::PermissionDenied.into()),
        })
    }

    pub fn open(&self, path: &str) -> Result<File> {
        let file = self.within(path, |folder, path| Ok(folder.open(path)?.into_std()))?;
        file.ok_or_else(|| {
            ErrorKind::Storage.because(format!("{}{path:.300} went away while it was read.", self.memory))
        })
    }
}

impl Tree for OwnFolder {
    fn seen(&self, path: &str) -> Result<Seen> {
        let metadata = match self.metadata(path)? {
            None => return Ok(Seen::Missing),
            Some(metadata) if metadata.is_dir() => return Ok(Seen::Folder),
            Some(metadata) => metadata,
        };
        let (key, stamp) = (PathBuf::from(format!("{}{path}", self.memory)), settled_stamp(&metadata));
        let known = self.home.digests.0.lock().get(&key).copied();
        if let Some((_, digest)) = known.filter(|(then, _)| Some(*then) == stamp) {
            return Ok(Seen::File(digest));
        }
        let digest = self.read(path)?.digest;
        self.home.digests.0.lock().extend(stamp.map(|stamp| (key, (stamp, digest))));
        Ok(Seen::File(digest))
    }

    fn read(&self, path: &str) -> Result<FileContent> {
        let (label, mut bytes) = (format!("{}{path}", self.memory), Vec::new());
        check_size(&label, self.metadata(path)?.map_or(0, |metadata| metadata.len()))?;
        let read = self.open(path)?.take(LOADED_BYTES + 1).read_to_end(&mut bytes);
        read.map_err(|error| ErrorKind::Storage.because(format!("Cannot read {label:.300}: {error}.")))?;
        check_size(&label, bytes.len() as u64)?;
        Ok(FileContent::of(bytes))
    }

    fn names(&self, path: &str) -> Result<Vec<String>> {
        let listed =
            self.within(path, |folder, path| folder.read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect())?;
        let listed: Vec<_> = listed.unwrap_or_default();
        let mut names: Vec<String> = listed.into_iter().filter_map(|name| name.into_string().ok()).collect();
        names.sort();
        Ok(names)
    }
}

/// A file system's clock moves in steps, so a file that has just changed may change again unseen.
#[cfg(unix)]
fn settled_stamp(metadata: &Metadata) -> Option<Stamp> {
    use std::time::Duration;

    use cap_std::fs::MetadataExt;
    let changed = SystemTime::UNIX_EPOCH + Duration::new(metadata.ctime() as u64, metadata.ctime_nsec() as u32);
    let step = Duration::from_millis(if metadata.ctime_nsec() == 0 { 2000 } else { 50 });
    changed.elapsed().is_ok_and(|age| age > step).then_some((metadata.len(), changed, metadata.ino()))
}

/// With no time that a program cannot set, only the bytes can tell.
#[cfg(not(unix))]
fn settled_stamp(_: &Metadata) -> Option<Stamp> {
    None
}

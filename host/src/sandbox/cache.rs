//! Files that only save time. Each ends in a checksum, and appears whole or not at all. When one is
//! damaged or cannot be written, the work is simply done again.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bytes::Bytes;

use crate::model::paths;

const CHECKSUM_SIZE: u64 = 4;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const SIZE_VARIABLE: &str = "HORNBOX_CACHE_MB";
const USUAL_SIZE_MB: u64 = 2048;
/// A file's time says when it was last used, and is set no more often than this.
const USE_NOTED_EVERY: Duration = Duration::from_secs(60);

pub fn folder() -> Option<PathBuf> {
    paths::from_variable("HORNBOX_CACHE_DIR").or_else(|| Some(dirs::cache_dir()?.join("hornbox")))
}

pub fn created_folder() -> io::Result<PathBuf> {
    let folder = folder().ok_or(io::ErrorKind::NotFound)?;
    let mut builder = fs::DirBuilder::new();
    // It holds native code that we run, and images of users' facts.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder)?;
    Ok(folder)
}

/// Held while compiling, so that processes that start together do it once.
pub fn wait_for_turn() -> Option<File> {
    let lock = File::create(created_folder().ok()?.join("compiling.lock")).ok()?;
    lock.lock().ok().map(|()| lock)
}

/// Passes bytes through, and sums them.
struct Summed<T>(T, crc32fast::Hasher);

impl<T: Read> Read for Summed<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.update(&buffer[..length]);
        Ok(length)
    }
}

impl<T: Write> Write for Summed<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.0.write(bytes)?;
        self.1.update(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn open(name: &str) -> Option<File> {
    let path = folder()?.join(name);
    // Windows wants to be told now that we may run the file's code, and set its time.
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        use windows_sys::Win32::Foundation::{GENERIC_EXECUTE, GENERIC_READ};
        const WRITE_ATTRIBUTES: u32 = 0x100;
        if let Ok(file) = File::options().access_mode(GENERIC_READ | GENERIC_EXECUTE | WRITE_ATTRIBUTES).open(&path) {
            return Some(file);
        }
    }
    File::open(path).ok()
}

fn open_for_use(name: &str) -> Option<File> {
    let file = open(name)?;
    if file.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|time| age(time) > USE_NOTED_EVERY) {
        // A cache that cannot be changed can still be read.
        let _ = file.set_modified(SystemTime::now());
    }
    Some(file)
}

/// What `parse` makes of the file, provided that the file turns out to be whole.
pub fn read<T>(name: &str, parse: impl FnOnce(&mut dyn Read) -> io::Result<T>) -> Option<T> {
    verify(&open_for_use(name)?, parse).ok()
}

pub fn open_verified(name: &str) -> Option<File> {
    let mut file = open_for_use(name)?;
    verify(&file, |_| Ok(())).ok()?;
    file.rewind().ok().map(|()| file)
}

/// Without its checksum.
pub fn map_verified(name: &str) -> Option<Bytes> {
    let mut bytes = super::spill::mapped(&open_for_use(name)?).ok()?;
    let checksum = bytes.split_off(bytes.len().checked_sub(CHECKSUM_SIZE as usize)?);
    (crc32fast::hash(&bytes).to_le_bytes() == checksum[..]).then_some(bytes)
}

fn verify<T>(mut file: &File, parse: impl FnOnce(&mut dyn Read) -> io::Result<T>) -> io::Result<T> {
    let length = file.metadata()?.len().saturating_sub(CHECKSUM_SIZE);
    let summed = Summed(file.take(length), crc32fast::Hasher::new());
    let mut content = BufReader::with_capacity(64 << 10, summed);
    let parsed = parse(&mut content)?;
    io::copy(&mut content, &mut io::sink())?;
    let mut checksum = [0; CHECKSUM_SIZE as usize];
    file.read_exact(&mut checksum)?;
    let whole = content.into_inner().1.finalize().to_le_bytes() == checksum;
    whole.then_some(parsed).ok_or(io::ErrorKind::InvalidData.into())
}

pub fn write(name: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    let attempt = || -> io::Result<()> {
        let folder = created_folder()?;
        drop_dead_drafts(&folder);
        let draft = tempfile::Builder::new().suffix(".draft").tempfile_in(&folder)?;
        // Held until the file has its name. A process that is killed lets go of it.
        draft.as_file().lock()?;
        let mut content = Summed(BufWriter::new(draft), crc32fast::Hasher::new());
        fill(&mut content)?;
        let Summed(mut draft, sum) = content;
        draft.write_all(&sum.finalize().to_le_bytes())?;
        draft.into_inner()?.persist(folder.join(name))?;
        keep_within_size(&folder);
        Ok(())
    };
    if let Err(error) = attempt() {
        tracing::warn!("cannot write {name} to the cache, so the next start is slow too: {error}");
    }
}

/// Most recently used first.
pub fn names_starting(prefix: &str) -> Vec<String> {
    let names = folder().iter().flat_map(|folder| entries(folder)).map(|entry| entry.name).collect::<Vec<_>>();
    names.into_iter().filter(|name| name.starts_with(prefix)).collect()
}

pub fn remove(name: &str) {
    // Another process may have got there first.
    let _ = folder().map(|folder| fs::remove_file(folder.join(name)));
}

/// Removes all that was made from users' data, of any project and by any release: a project may have moved.
pub fn remove_users_data() -> io::Result<()> {
    let Some(folder) = folder() else { return Ok(()) };
    drop_dead_drafts(&folder);
    let is_plain_engine = |name: &str| {
        name.ends_with(".code") || name.starts_with(env!("HORNBOX_GUEST_ID")) && !name.contains("-project-")
    };
    for Entry { name, .. } in entries(&folder) {
        if !is_plain_engine(&name) && !name.ends_with(".draft") {
            let is_gone = |error: &io::Error| error.kind() == io::ErrorKind::NotFound;
            fs::remove_file(folder.join(name)).err().filter(|error| !is_gone(error)).map_or(Ok(()), Err)?;
        }
    }
    Ok(())
}

struct Entry {
    name: String,
    size: u64,
    age: Duration,
}

fn age(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_default()
}

/// Our own files, most recently used first. The user may have chosen a folder that has others.
fn entries(folder: &Path) -> Vec<Entry> {
    let describe = |entry: fs::DirEntry| {
        let (name, metadata) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
        let is_ours = [".code", ".image", ".index", ".search", ".search-journal", ".history", ".draft"]
            .iter()
            .any(|kind| name.ends_with(kind));
        is_ours.then_some(Entry { name, size: metadata.len(), age: age(metadata.modified().ok()?) })
    };
    let mut entries: Vec<Entry> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
    entries.sort_by_key(|entry| entry.age);
    entries
}

fn drop_dead_drafts(folder: &Path) {
    // An empty one may be about to be locked.
    let is_begun = |entry: &Entry| entry.size > 0 || entry.age > USE_NOTED_EVERY;
    for draft in entries(folder).iter().filter(|entry| entry.name.ends_with(".draft") && is_begun(entry)) {
        if open(&draft.name).is_some_and(|file| file.try_lock().is_ok()) {
            remove(&draft.name);
        }
    }
}

/// Every start needs this build's code and first image, so those are the last to go.
fn keep_within_size(folder: &Path) {
    let chosen = std::env::var(SIZE_VARIABLE).ok().and_then(|text| text.parse::<u64>().ok());
    let mut room = chosen.unwrap_or(USUAL_SIZE_MB).saturating_mul(1 << 20);
    let mut entries = entries(folder);
    entries.retain(|entry| !entry.name.ends_with(".draft"));
    entries.sort_by_key(|entry| !entry.name.starts_with(env!("HORNBOX_GUEST_ID")) || entry.name.contains("-project-"));
    for entry in entries {
        match room.checked_sub(entry.size).filter(|_| entry.age < KEPT_FOR) {
            Some(left) => room = left,
            None => remove(&entry.name),
        }
    }
}

/// For a process that may never write to the cache itself.
pub fn tidy() {
    if let Some(folder) = folder() {
        drop_dead_drafts(&folder);
        keep_within_size(&folder);
    }
}

/// Removes a project's files, unless that has been done for this many erasures of its store.
pub fn clear_once(project: &str, erasures: u64) {
    let Some(folder) = folder() else { return };
    let mark = format!("{project}-{erasures}.cleared");
    if !folder.join(&mark).exists() {
        entries(&folder).iter().filter(|entry| entry.name.contains(project)).for_each(|entry| remove(&entry.name));
        let _ = File::create(folder.join(mark));
    }
}

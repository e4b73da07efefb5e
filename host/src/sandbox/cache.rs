//! Files that only save time. Each ends in a checksum, and appears whole or not at all. When one is
//! damaged or cannot be written, the work is simply done again.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

const CHECKSUM_SIZE: u64 = 4;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub fn folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("HORNBOX_CACHE_DIR").filter(|path| !path.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("hornbox")))
}

fn created_folder() -> io::Result<PathBuf> {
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

/// What `parse` makes of the file, provided that the file turns out to be whole.
pub fn read<T>(name: &str, parse: impl FnOnce(&mut dyn Read) -> io::Result<T>) -> Option<T> {
    verify(&File::open(folder()?.join(name)).ok()?, parse).ok()
}

pub fn open_verified(name: &str) -> Option<File> {
    let mut file = File::open(folder()?.join(name)).ok()?;
    verify(&file, |_| Ok(())).ok()?;
    file.rewind().ok().map(|()| file)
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
        remove_old_files(&folder)?;
        let draft = tempfile::Builder::new().suffix(".draft").tempfile_in(&folder)?;
        let mut content = Summed(BufWriter::new(draft), crc32fast::Hasher::new());
        fill(&mut content)?;
        let Summed(mut draft, sum) = content;
        draft.write_all(&sum.finalize().to_le_bytes())?;
        draft.into_inner()?.persist(folder.join(name))?;
        Ok(())
    };
    if let Err(error) = attempt() {
        tracing::warn!("cannot write {name} to the cache, so the next start is slow too: {error}");
    }
}

fn remove_old_files(folder: &std::path::Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let path = entry.path();
        let ours = ["code", "image", "draft"].iter().any(|kind| path.extension() == Some(kind.as_ref()));
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        if ours && modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            // Another process may have got there first.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

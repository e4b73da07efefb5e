//! The bytes of an image, in a file with no name, and how an instance gets them as its memory.

mod memory;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
#[cfg(unix)]
mod reuse;
mod spares;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

pub use memory::{configure, instantiate_on};
use parking_lot::Mutex;
pub use platform::write_back;
use spares::Spares;

use super::MOST_MEMORY;

/// One WebAssembly page. Chunks of zeros, such as the unused C stack, are never stored.
pub const CHUNK: usize = 64 << 10;
static ZEROS: [u8; CHUNK] = [0; CHUNK];

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// Writes stay in the instance.
    View,
    /// Writes change the image.
    InPlace,
}

pub struct Pages {
    file: Arc<Mutex<File>>,
    length: Mutex<usize>,
    spares: Arc<Spares>,
}

impl Pages {
    pub fn zeroed(length: usize) -> io::Result<Self> {
        if length > MOST_MEMORY || !length.is_multiple_of(CHUNK) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let file = Arc::new(Mutex::new(platform::nameless_file(length)?));
        Ok(Self { spares: Spares::of(file.clone()), file, length: Mutex::new(length) })
    }

    pub fn length(&self) -> usize {
        *self.length.lock()
    }

    pub fn write_chunk(&self, index: usize, chunk: &[u8]) -> io::Result<()> {
        if index >= self.length() / CHUNK {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start((index * CHUNK) as u64))?;
        file.write_all(chunk)
    }

    /// For pages that are still zeroed.
    pub fn fill(&self, memory: &[u8]) -> io::Result<()> {
        let mut chunks = memory.chunks(CHUNK).enumerate();
        chunks.try_for_each(|(index, chunk)| match chunk == ZEROS {
            true => Ok(()),
            false => self.write_chunk(index, chunk),
        })
    }

    pub fn each_used_chunk(&self, mut visit: impl FnMut(usize, &[u8]) -> io::Result<()>) -> io::Result<()> {
        let mut chunk = vec![0; CHUNK];
        for index in 0..self.length() / CHUNK {
            let mut file = self.file.lock();
            file.seek(SeekFrom::Start((index * CHUNK) as u64))?;
            file.read_exact(&mut chunk)?;
            drop(file);
            if chunk != ZEROS {
                visit(index, &chunk)?;
            }
        }
        Ok(())
    }
}

//! Bytes that are too many for the heap. They lie in files of the cache that have no name, so the
//! system can page them out, and nothing is left of them when the process ends.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use memmap2::Mmap;
use parking_lot::Mutex;

use super::cache;
use crate::model::{Error, ErrorKind, Result};

/// Many small pieces share one mapping, since a process can have only so many.
const SLAB: usize = 32 << 20;

/// The slab that has room, and the part of it that is still free.
static OPEN_SLAB: Mutex<Option<(File, Bytes)>> = Mutex::new(None);

pub struct Spill {
    heap_left: AtomicUsize,
}

impl Spill {
    /// The first bytes stay on the heap, so that small work needs no file.
    pub fn after(bytes: usize) -> Self {
        Self { heap_left: bytes.into() }
    }

    pub fn keep(&self, bytes: Vec<u8>) -> Result<Bytes> {
        let take_room = |left: usize| left.checked_sub(bytes.len());
        match self.heap_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take_room) {
            Ok(_) => Ok(bytes.into()),
            Err(_) => in_slab(&bytes).map_err(no_room),
        }
    }

    /// `unreadable` words an error of the reader's.
    pub fn keep_all(&self, mut reader: impl Read, unreadable: impl Fn(io::Error) -> Error) -> Result<Bytes> {
        const STEP: usize = 4 << 20;
        let mut next_part =
            |part: &mut Vec<u8>| reader.by_ref().take(STEP as u64).read_to_end(part).map_err(&unreadable);
        let mut part = Vec::new();
        if next_part(&mut part)? < STEP {
            return self.keep(part);
        }
        let mut file = unnamed_file().map_err(no_room)?;
        while !part.is_empty() {
            file.write_all(&part).map_err(no_room)?;
            part.clear();
            next_part(&mut part)?;
        }
        mapped(&file).map_err(no_room)
    }
}

/// Written through the file and not the mapping, so that a full disk is an error and no signal.
fn in_slab(bytes: &[u8]) -> io::Result<Bytes> {
    let mut open = OPEN_SLAB.lock();
    let (mut file, mut free) = match open.take().filter(|(_, free)| free.len() >= bytes.len()) {
        Some(slab) => slab,
        None => {
            let file = unnamed_file()?;
            file.set_len(SLAB.max(bytes.len()) as u64)?;
            mapped(&file).map(|free| (file, free))?
        }
    };
    file.seek(SeekFrom::End(-(free.len() as i64)))?;
    file.write_all(bytes)?;
    let kept = free.split_to(bytes.len());
    *open = Some((file, free));
    Ok(kept)
}

pub fn unnamed_file() -> io::Result<File> {
    cache::created_folder().and_then(tempfile::tempfile_in).or_else(|_| tempfile::tempfile())
}

pub(super) fn mapped(file: &File) -> io::Result<Bytes> {
    // SAFETY: these files are private to this user, and no part of one is written once it has been read.
    unsafe { Mmap::map(file) }.map(Bytes::from_owner)
}

fn no_room(error: io::Error) -> Error {
    ErrorKind::Storage.because(format!(
        "A large table needs room in the cache folder: {error}. Nothing was lost. Free some disk space, \
         or set HORNBOX_CACHE_DIR."
    ))
}

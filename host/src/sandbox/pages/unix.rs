//! An image's file under `mmap`. Linux has three short cuts, and any other Unix does without them.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};

use super::{MOST_MEMORY, Pages, Sharing, reuse};

/// Every call touches the engine and our runtime, which lie below this. It touches little of the facts
/// above, so those are mapped afresh and not searched for changed pages.
const BUSY_PART: usize = 40 << 20;

/// HORNBOX_PLAIN_UNIX makes a debug build on Linux run the code that macOS does.
fn is_linux() -> bool {
    cfg!(target_os = "linux") && !(cfg!(debug_assertions) && std::env::var_os("HORNBOX_PLAIN_UNIX").is_some())
}

pub fn can_restore() -> bool {
    is_linux()
}

pub fn nameless_file(_length: usize) -> io::Result<File> {
    let file = match is_linux() {
        #[cfg(target_os = "linux")]
        true => File::from(rustix::fs::memfd_create("hornbox-image", rustix::fs::MemfdFlags::CLOEXEC)?),
        _ => tempfile::tempfile()?,
    };
    // Sparse, and as long as a memory can get, so that growing in place needs no resizing.
    file.set_len(MOST_MEMORY as u64)?;
    Ok(file)
}

/// The mapping was shared, so the bytes are there already.
pub fn write_back(pages: &Pages, memory: &[u8]) -> io::Result<()> {
    *pages.length.lock() = memory.len();
    Ok(())
}

#[derive(Default)]
pub struct Mapping {
    pub address: usize,
    pub size: usize,
    pub capacity: usize,
    guard: usize,
    /// A short goal would spend longer clearing one huge page than running.
    small_pages_until: usize,
}

impl Mapping {
    pub fn new(capacity: usize, guard: usize, backing: Option<&(Arc<Pages>, Sharing)>) -> io::Result<Self> {
        let (anywhere, flags) = (std::ptr::null_mut(), MapFlags::PRIVATE);
        // SAFETY: the kernel picks an unused address.
        let start = unsafe { mm::mmap_anonymous(anywhere, capacity + guard, ProtFlags::empty(), flags)? };
        let mut mapping =
            Self { address: start.expose_provenance(), size: 0, capacity, guard, small_pages_until: capacity };
        if let Some((pages, sharing)) = backing {
            mapping.back_with(&pages.file.lock(), pages.length(), *sharing)?;
        }
        Ok(mapping)
    }

    fn at(&self, offset: usize) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.address + offset)
    }

    fn back_with(&mut self, file: &File, length: usize, sharing: Sharing) -> io::Result<()> {
        self.small_pages_until = length;
        // A view grows into anonymous memory: writing to a hole would fill the file's page as well.
        let (length, flags) = match sharing {
            Sharing::View => (length, MapFlags::PRIVATE),
            Sharing::InPlace => (MOST_MEMORY, MapFlags::SHARED),
        };
        let (length, flags) = (length.min(self.capacity), flags | MapFlags::FIXED);
        // SAFETY: the range lies in our reservation, which nothing uses yet. `Image` sees to it that
        // no other instance changes the file while this mapping is in use.
        unsafe { mm::mmap(self.at(0), length, ProtFlags::empty(), flags, file, 0)? };
        Ok(())
    }

    /// A view's mapping with every byte as in the image again, and nothing beyond it.
    pub fn restored(mut self, file: &File, length: usize) -> Option<Self> {
        if length > self.size {
            return None;
        }
        if self.size > length {
            let (grown, flags) = (self.size - length, MapFlags::PRIVATE | MapFlags::FIXED);
            // SAFETY: the range lies in our reservation, which no instance uses now.
            unsafe { mm::mmap_anonymous(self.at(length), grown, ProtFlags::empty(), flags).ok()? };
        }
        let busy = length.min(BUSY_PART);
        // SAFETY: these bytes are accessible, and the instance that had them is gone.
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.at(0).cast::<u8>(), busy) };
        let changed = reuse::changed_ranges(self.address, busy)?;
        if length > busy {
            let flags = MapFlags::PRIVATE | MapFlags::FIXED;
            // SAFETY: the range lies in our reservation, which no instance uses now, and gets the same file again.
            unsafe { mm::mmap(self.at(busy), length - busy, ProtFlags::empty(), flags, file, busy as u64).ok()? };
        }
        for range in changed {
            file.read_exact_at(&mut bytes[range.clone()], range.start as u64).ok()?;
        }
        self.size = 0;
        Some(self)
    }

    pub fn resize(&mut self, size: usize) -> io::Result<()> {
        if size > self.capacity {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        if size > self.size {
            let access = MprotectFlags::READ | MprotectFlags::WRITE;
            // SAFETY: the range lies in our reservation, as checked above.
            unsafe { mm::mprotect(self.at(self.size), size - self.size, access)? };
            #[cfg(target_os = "linux")]
            if self.size > self.small_pages_until && is_linux() {
                // Faults dominate a goal that fills memory. This is only advice, so it may fail.
                // SAFETY: the same range, and its content does not change.
                let _ = unsafe { mm::madvise(self.at(self.size), size - self.size, mm::Advice::LinuxHugepage) };
            }
            self.size = size;
        }
        Ok(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if self.capacity > 0 {
            // SAFETY: this is our whole reservation, and Wasmtime drops a memory only with its store.
            let _ = unsafe { mm::munmap(self.at(0), self.capacity + self.guard) };
        }
    }
}

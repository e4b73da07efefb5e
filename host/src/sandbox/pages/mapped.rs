//! Linear memory as a mapping of the image's file: a view costs only the pages that it touches.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::sync::Arc;

use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use wasmtime::{Config, LinearMemory, Memory, MemoryCreator, MemoryType, Store};

use super::{CHUNK, MOST_MEMORY, Pages, Sharing};

thread_local! {
    /// Wasmtime gives a `MemoryCreator` no way to tell one instantiation from another.
    static NEXT_BACKING: Cell<Option<(RawFd, usize, Sharing)>> = const { Cell::new(None) };
}

pub fn configure(config: &mut Config) {
    config.with_host_memory(Arc::new(Mapper));
}

pub fn nameless_file() -> io::Result<File> {
    #[cfg(target_os = "linux")]
    let file = File::from(rustix::fs::memfd_create(
        "hornbox-image",
        rustix::fs::MemfdFlags::CLOEXEC,
    )?);
    #[cfg(not(target_os = "linux"))]
    let file = tempfile::tempfile()?;
    // Sparse, and as long as a memory can get, so that growing in place needs no resizing.
    file.set_len(MOST_MEMORY as u64)?;
    Ok(file)
}

/// `instantiate` makes an instance and returns its memory, which then holds `pages`.
pub fn instantiate_on<T>(
    store: &mut Store<T>,
    pages: &Pages,
    sharing: Sharing,
    instantiate: impl FnOnce(&mut Store<T>) -> wasmtime::Result<Memory>,
) -> wasmtime::Result<Memory> {
    let descriptor = pages.file.lock().as_raw_fd();
    NEXT_BACKING.set(Some((descriptor, pages.length(), sharing)));
    let memory = instantiate(store);
    NEXT_BACKING.set(None);
    let memory = memory?;
    let missing = pages.length().saturating_sub(memory.data_size(&*store));
    memory.grow(store, (missing / CHUNK) as u64)?;
    Ok(memory)
}

/// The mapping was shared, so the bytes are there already.
pub fn write_back(pages: &Pages, memory: &[u8]) -> io::Result<()> {
    *pages.length.lock() = memory.len();
    Ok(())
}

struct Mapper;

// SAFETY: each memory is a fresh mapping of its own, followed by the guard region that Wasmtime
// asked for. It starts as zeros or as an image, and the guest has no active data segments that
// would rely on zeros.
unsafe impl MemoryCreator for Mapper {
    fn new_memory(
        &self,
        ty: MemoryType,
        minimum: usize,
        _maximum: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let create = || {
            let mut mapping = Mapping::reserve(reserved.unwrap_or(MOST_MEMORY), guard)?;
            // The heap for exceptions comes through here too, and starts empty.
            if let Some((file, length, sharing)) = NEXT_BACKING.get().filter(|_| ty.minimum() > 0) {
                mapping.back_with(file, length, sharing)?;
            }
            mapping.resize(minimum)?;
            io::Result::Ok(mapping)
        };
        match create() {
            Ok(mapping) => Ok(Box::new(mapping)),
            Err(error) => Err(format!("cannot map the guest's memory: {error}")),
        }
    }
}

struct Mapping {
    address: usize,
    size: usize,
    capacity: usize,
    guard: usize,
    /// A short goal would spend longer clearing one huge page than running.
    small_pages_until: usize,
}

impl Mapping {
    fn reserve(capacity: usize, guard: usize) -> io::Result<Self> {
        let (anywhere, flags) = (std::ptr::null_mut(), MapFlags::PRIVATE);
        // SAFETY: the kernel picks an unused address.
        let start =
            unsafe { mm::mmap_anonymous(anywhere, capacity + guard, ProtFlags::empty(), flags)? };
        Ok(Self {
            address: start.expose_provenance(),
            size: 0,
            capacity,
            guard,
            small_pages_until: capacity,
        })
    }

    fn at(&self, offset: usize) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.address + offset)
    }

    fn back_with(&mut self, file: RawFd, length: usize, sharing: Sharing) -> io::Result<()> {
        self.small_pages_until = length;
        // A view grows into anonymous memory: writing to a hole would fill the file's page as well.
        let (length, flags) = match sharing {
            Sharing::View => (length, MapFlags::PRIVATE),
            Sharing::InPlace => (MOST_MEMORY, MapFlags::SHARED),
        };
        let (length, flags) = (length.min(self.capacity), flags | MapFlags::FIXED);
        // SAFETY: the range lies in our reservation, which nothing uses yet, and `instantiate_on`
        // borrows the file for as long as the descriptor is on offer. `Image` sees to it that no
        // other instance changes the file while this mapping lives.
        unsafe {
            let file = BorrowedFd::borrow_raw(file);
            mm::mmap(self.at(0), length, ProtFlags::empty(), flags, file, 0)?;
        }
        Ok(())
    }

    fn resize(&mut self, size: usize) -> io::Result<()> {
        if size > self.capacity {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        if size > self.size {
            let access = MprotectFlags::READ | MprotectFlags::WRITE;
            // SAFETY: the range lies in our reservation, as checked above.
            unsafe { mm::mprotect(self.at(self.size), size - self.size, access)? };
            #[cfg(target_os = "linux")]
            if self.size > self.small_pages_until {
                // Faults dominate a goal that fills memory. This is only advice, so it may fail.
                // SAFETY: the same range, and its content does not change.
                let _ = unsafe { mm::madvise(self.at(self.size), size - self.size, mm::Advice::LinuxHugepage) };
            }
            self.size = size;
        }
        Ok(())
    }
}

// SAFETY: the first `size` bytes are accessible, the rest of the reservation faults, and the
// address never changes.
unsafe impl LinearMemory for Mapping {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.capacity
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        Ok(self.resize(size)?)
    }

    fn as_ptr(&self) -> *mut u8 {
        self.at(0).cast()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is our whole reservation, and Wasmtime drops a memory only with its store.
        let _ = unsafe { mm::munmap(self.at(0), self.capacity + self.guard) };
    }
}

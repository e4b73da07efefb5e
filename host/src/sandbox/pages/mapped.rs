//! Linear memory as a mapping of the image's file: a view costs only the pages that it touches.

#![allow(unsafe_code)]

#[path = "reuse.rs"]
mod reuse;

use std::cell::RefCell;
use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use wasmtime::{Config, LinearMemory, Memory, MemoryCreator, MemoryType, Store};

use super::{CHUNK, MOST_MEMORY, Pages, Sharing};

thread_local! {
    /// Wasmtime gives a `MemoryCreator` no way to tell one instantiation from another.
    static NEXT_BACKING: RefCell<Option<(Arc<Pages>, Sharing)>> = const { RefCell::new(None) };
}

const MOST_SPARES: usize = 2;
/// Every call touches the engine and our runtime, which lie below this. It touches little of the facts
/// above, so those are mapped afresh and not searched for changed pages.
const BUSY_PART: usize = 40 << 20;
/// A view that grew by more than this is not kept, since its memory should go back at once.
const MOST_SPARE_GROWTH: usize = 4 << 20;

/// The mappings of views that have ended.
pub type Spares = parking_lot::Mutex<Vec<Mapping>>;

pub fn configure(config: &mut Config) {
    config.with_host_memory(Arc::new(Mapper));
}

pub fn nameless_file() -> io::Result<File> {
    #[cfg(target_os = "linux")]
    let file = File::from(rustix::fs::memfd_create("hornbox-image", rustix::fs::MemfdFlags::CLOEXEC)?);
    #[cfg(not(target_os = "linux"))]
    let file = tempfile::tempfile()?;
    // Sparse, and as long as a memory can get, so that growing in place needs no resizing.
    file.set_len(MOST_MEMORY as u64)?;
    Ok(file)
}

/// `instantiate` makes an instance and returns its memory, which then holds `pages`.
pub fn instantiate_on<T>(
    store: &mut Store<T>,
    pages: &Arc<Pages>,
    sharing: Sharing,
    instantiate: impl FnOnce(&mut Store<T>) -> wasmtime::Result<Memory>,
) -> wasmtime::Result<Memory> {
    if sharing == Sharing::InPlace {
        pages.spares.lock().clear();
    }
    NEXT_BACKING.set(Some((pages.clone(), sharing)));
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

// SAFETY: each memory has a mapping to itself, followed by the guard region that Wasmtime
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
        // The heap for exceptions comes through here too, and starts empty.
        let backing = if ty.minimum() > 0 { NEXT_BACKING.take() } else { None };
        let create = || {
            let spare = backing.as_ref().and_then(|(pages, _)| {
                let spare = pages.spares.lock().pop()?;
                spare.restored(pages)
            });
            let mut mapping = match spare {
                Some(spare) => spare,
                None => Mapping::new(reserved.unwrap_or(MOST_MEMORY), guard, backing.as_ref())?,
            };
            mapping.resize(minimum)?;
            io::Result::Ok(mapping)
        };
        let mapping = create().map_err(|error| format!("cannot map the guest's memory: {error}"))?;
        let view_of = backing.filter(|(_, sharing)| *sharing == Sharing::View).map(|(pages, _)| pages);
        Ok(Box::new(GuestMemory { mapping, view_of }))
    }
}

struct GuestMemory {
    mapping: Mapping,
    view_of: Option<Arc<Pages>>,
}

impl Drop for GuestMemory {
    fn drop(&mut self) {
        let Some(pages) = &self.view_of else { return };
        let mut spares = pages.spares.lock();
        if spares.len() < MOST_SPARES && self.mapping.size <= pages.length() + MOST_SPARE_GROWTH {
            spares.push(std::mem::take(&mut self.mapping));
        }
    }
}

#[derive(Default)]
pub struct Mapping {
    address: usize,
    size: usize,
    capacity: usize,
    guard: usize,
    /// A short goal would spend longer clearing one huge page than running.
    small_pages_until: usize,
}

impl Mapping {
    fn new(capacity: usize, guard: usize, backing: Option<&(Arc<Pages>, Sharing)>) -> io::Result<Self> {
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
    fn restored(mut self, pages: &Pages) -> Option<Self> {
        let length = Some(pages.length()).filter(|&length| length <= self.size)?;
        if self.size > length {
            let (grown, flags) = (self.size - length, MapFlags::PRIVATE | MapFlags::FIXED);
            // SAFETY: the range lies in our reservation, which no instance uses now.
            unsafe { mm::mmap_anonymous(self.at(length), grown, ProtFlags::empty(), flags).ok()? };
        }
        let busy = length.min(BUSY_PART);
        // SAFETY: these bytes are accessible, and the instance that had them is gone.
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.at(0).cast::<u8>(), busy) };
        let changed = reuse::changed_ranges(self.address, busy)?;
        let file = pages.file.lock();
        if length > busy {
            let flags = MapFlags::PRIVATE | MapFlags::FIXED;
            // SAFETY: the range lies in our reservation, which no instance uses now, and gets the same file again.
            unsafe { mm::mmap(self.at(busy), length - busy, ProtFlags::empty(), flags, &*file, busy as u64).ok()? };
        }
        for range in changed {
            file.read_exact_at(&mut bytes[range.clone()], range.start as u64).ok()?;
        }
        self.size = 0;
        Some(self)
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
unsafe impl LinearMemory for GuestMemory {
    fn byte_size(&self) -> usize {
        self.mapping.size
    }

    fn byte_capacity(&self) -> usize {
        self.mapping.capacity
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        Ok(self.mapping.resize(size)?)
    }

    fn as_ptr(&self) -> *mut u8 {
        self.mapping.at(0).cast()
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

//! Linear memory as a mapping of the image's file: a view costs only the pages that it touches.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::io;
use std::sync::Arc;

use wasmtime::{Config, LinearMemory, Memory, MemoryCreator, MemoryType, Store};

use super::platform::{Mapping, can_restore};
use super::{CHUNK, MOST_MEMORY, Pages, Sharing};

thread_local! {
    /// Wasmtime gives a `MemoryCreator` no way to tell one instantiation from another.
    static NEXT_BACKING: RefCell<Option<(Arc<Pages>, Sharing)>> = const { RefCell::new(None) };
}

/// A view that grew by more than this is not kept, since its memory should go back at once.
const MOST_SPARE_GROWTH: usize = 4 << 20;

pub fn configure(config: &mut Config) {
    config.with_host_memory(Arc::new(Mapper));
}

/// `instantiate` makes an instance and returns its memory, which then holds `pages`.
pub fn instantiate_on<T>(
    store: &mut Store<T>,
    pages: &Arc<Pages>,
    sharing: Sharing,
    instantiate: impl FnOnce(&mut Store<T>) -> wasmtime::Result<Memory>,
) -> wasmtime::Result<Memory> {
    if sharing == Sharing::InPlace {
        pages.spares.clear();
    }
    NEXT_BACKING.set(Some((pages.clone(), sharing)));
    let memory = instantiate(store);
    NEXT_BACKING.set(None);
    let memory = memory?;
    let missing = pages.length().saturating_sub(memory.data_size(&*store));
    memory.grow(store, (missing / CHUNK) as u64)?;
    Ok(memory)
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
            let spare = backing.as_ref().and_then(|(pages, _)| pages.spares.take());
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
        if can_restore() && self.mapping.size <= pages.length() + MOST_SPARE_GROWTH {
            pages.spares.keep(std::mem::take(&mut self.mapping), pages.length());
        }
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
        std::ptr::with_exposed_provenance_mut(self.mapping.address)
    }
}

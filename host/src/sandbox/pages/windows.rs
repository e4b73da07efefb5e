//! An image's file under `MapViewOfFileEx`, with room to grow right behind it.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null;
use std::sync::Arc;

use parking_lot::Mutex;
use windows_sys::Win32::System::Memory::{
    CreateFileMappingW, FILE_MAP_COPY, FILE_MAP_WRITE, MEM_COMMIT, MEM_RELEASE, MEM_RESERVE,
    MEMORY_MAPPED_VIEW_ADDRESS, MapViewOfFileEx, PAGE_NOACCESS, PAGE_READWRITE, UnmapViewOfFile, VirtualAlloc,
    VirtualFree,
};

use super::{Pages, Sharing};

/// Another thread may take an address between our finding it free and using it.
const MOST_TRIES: usize = 100;

pub fn can_restore() -> bool {
    false
}

/// Only as long as the image, since a file takes its whole length on NTFS.
pub fn nameless_file(length: usize) -> io::Result<File> {
    let file = tempfile::tempfile()?;
    file.set_len(length as u64).map(|()| file)
}

/// The image's own length was mapped and shared. What the memory has grown by is added.
pub fn write_back(pages: &Pages, memory: &[u8]) -> io::Result<()> {
    let (old, mut file) = (pages.length(), pages.file.lock());
    file.seek(SeekFrom::Start(old as u64))?;
    file.write_all(&memory[old..])?;
    *pages.length.lock() = memory.len();
    Ok(())
}

/// A view of the file, and then reserved pages. Both are multiples of 64 KiB, as Windows needs.
#[derive(Default)]
pub struct Mapping {
    pub address: usize,
    pub size: usize,
    pub capacity: usize,
    /// How much of it is the file's.
    mapped: usize,
    is_reserved: bool,
}

fn made(pointer: *mut c_void) -> io::Result<*mut c_void> {
    if pointer.is_null() { Err(io::Error::last_os_error()) } else { Ok(pointer) }
}

/// With a null address, the system picks one.
fn reserve(address: *const c_void, length: usize) -> io::Result<*mut c_void> {
    // SAFETY: this fails where anything is in the range already.
    made(unsafe { VirtualAlloc(address, length, MEM_RESERVE, PAGE_NOACCESS) })
}

impl Mapping {
    pub fn new(capacity: usize, guard: usize, backing: Option<&(Arc<Pages>, Sharing)>) -> io::Result<Self> {
        static PLACING: Mutex<()> = Mutex::new(());
        let _alone = PLACING.lock();
        let reserved = || {
            let address = reserve(null(), capacity + guard)?.expose_provenance();
            io::Result::Ok(Self { address, size: 0, capacity, mapped: 0, is_reserved: true })
        };
        let Some((pages, sharing)) = backing else { return reserved() };
        // SAFETY: the file is open, and the handle that comes back is ours alone.
        let section = unsafe {
            let file = pages.file.lock().as_raw_handle();
            OwnedHandle::from_raw_handle(made(CreateFileMappingW(file, null(), PAGE_READWRITE, 0, 0, null()))?)
        };
        let access = if *sharing == Sharing::View { FILE_MAP_COPY } else { FILE_MAP_WRITE };
        let place = || {
            // A file cannot be mapped into a reservation, so that only finds a free range, and is dropped.
            let address = reserved()?.address;
            let (mut mapping, length) =
                (Self { address, size: 0, capacity, mapped: 0, is_reserved: false }, pages.length());
            // SAFETY: this fails where anything is in the range. `Image` sees to it that no other instance
            // changes the file while this mapping is in use.
            made(unsafe { MapViewOfFileEx(section.as_raw_handle(), access, 0, 0, length, mapping.at(0)) }.Value)?;
            mapping.mapped = length;
            reserve(mapping.at(length), capacity + guard - length)?;
            mapping.is_reserved = true;
            Ok(mapping)
        };
        (1..MOST_TRIES).find_map(|_| place().ok()).map_or_else(place, Ok)
    }

    fn at(&self, offset: usize) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.address + offset)
    }

    pub fn restored(self, _file: &File, _length: usize) -> Option<Self> {
        None
    }

    /// The file's part is accessible from the start. The memory is grown to cover it before the guest runs.
    pub fn resize(&mut self, size: usize) -> io::Result<()> {
        if size > self.capacity {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let usable = self.size.max(self.mapped);
        if size > usable {
            // SAFETY: the range lies in our reservation, as checked above.
            made(unsafe { VirtualAlloc(self.at(usable), size - usable, MEM_COMMIT, PAGE_READWRITE) })?;
        }
        self.size = self.size.max(size);
        Ok(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: these are our view and our reservation, and Wasmtime drops a memory only with its store.
        unsafe {
            if self.is_reserved {
                VirtualFree(self.at(self.mapped), 0, MEM_RELEASE);
            }
            if self.mapped > 0 {
                UnmapViewOfFile(MEMORY_MAPPED_VIEW_ADDRESS { Value: self.at(0) });
            }
        }
    }
}

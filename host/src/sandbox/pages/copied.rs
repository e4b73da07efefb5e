//! Where there is no `mmap`, each instance gets a plain copy of the image.

use std::fs::File;
use std::io;

use wasmtime::{Config, Memory, Store};

use super::{CHUNK, MOST_MEMORY, Pages, Sharing};

pub type Spares = ();

pub fn configure(_: &mut Config) {}

pub fn nameless_file() -> io::Result<File> {
    let file = tempfile::tempfile()?;
    file.set_len(MOST_MEMORY as u64)?;
    Ok(file)
}

/// `instantiate` makes an instance and returns its memory, which then holds `pages`.
pub fn instantiate_on<T>(
    store: &mut Store<T>,
    pages: &Pages,
    _: Sharing,
    instantiate: impl FnOnce(&mut Store<T>) -> wasmtime::Result<Memory>,
) -> wasmtime::Result<Memory> {
    let memory = instantiate(store)?;
    let missing = pages.length().saturating_sub(memory.data_size(&*store));
    memory.grow(&mut *store, (missing / CHUNK) as u64)?;
    let bytes = memory.data_mut(store);
    pages.each_used_chunk(|index, chunk| {
        bytes[index * CHUNK..][..CHUNK].copy_from_slice(chunk);
        Ok(())
    })?;
    Ok(memory)
}

pub fn write_back(pages: &Pages, memory: &[u8]) -> io::Result<()> {
    *pages.file.lock() = nameless_file()?;
    *pages.length.lock() = memory.len();
    pages.fill(memory)
}

//! Fills the shim's read-only file system. Contents stay in a passive segment, outside linear memory.
//!
//! The table is made of little-endian 32-bit words: its size in bytes, the number of entries, the
//! entries, and then their paths. An entry is: offset of its path, length of its path, index of its
//! folder, whether it is a folder, offset of its content, length of its content.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use walrus::Module;

use super::module::rewrite;
use crate::sources::Files;

const HEADER_SIZE: usize = 8;
const ENTRY_SIZE: usize = 24;

pub fn embed_files(wasm: &[u8], files: &Files) -> Result<Vec<u8>> {
    let (table, contents) = pack(files);
    rewrite(wasm, |module| {
        fill_segment(module, "file_table", table)?;
        fill_segment(module, "file_contents", contents)
    })
}

fn fill_segment(module: &mut Module, name: &str, bytes: Vec<u8>) -> Result<()> {
    let segment = module
        .data
        .iter()
        .find(|segment| segment.name.as_deref() == Some(name))
        .with_context(|| format!("the shim has no data segment ${name}"))?;
    module.data.get_mut(segment.id()).value = bytes;
    Ok(())
}

fn folder_of(path: &str) -> Option<&str> {
    let (folder, _) = path.rsplit_once('/').unwrap_or_default();
    (!path.is_empty()).then_some(folder)
}

fn pack(files: &Files) -> (Vec<u8>, Vec<u8>) {
    let mut entries: BTreeMap<&str, Option<&[u8]>> = BTreeMap::new();
    for (path, content) in files {
        entries.insert(path, Some(content));
        let folders = std::iter::successors(folder_of(path), |folder| folder_of(folder));
        entries.extend(folders.map(|folder| (folder, None)));
    }
    let paths: Vec<&str> = entries.keys().copied().collect();
    let paths_start = HEADER_SIZE + ENTRY_SIZE * paths.len();
    let all_paths = paths.concat();

    let mut words = vec![paths_start + all_paths.len(), paths.len()];
    let (mut path_offset, mut contents) = (paths_start, Vec::new());
    for (path, content) in entries {
        let folder = folder_of(path).and_then(|folder| paths.binary_search(&folder).ok());
        let bytes = content.unwrap_or_default();
        words.extend([
            path_offset,
            path.len(),
            folder.unwrap_or(paths.len()),
            content.is_none().into(),
            contents.len(),
            bytes.len(),
        ]);
        path_offset += path.len();
        contents.extend(bytes);
    }
    let words = words.into_iter().flat_map(|word| (word as u32).to_le_bytes());
    (words.chain(all_paths.bytes()).collect(), contents)
}

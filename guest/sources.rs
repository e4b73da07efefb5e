//! Our own inputs to the guest: the WAT shim and the Prolog runtime.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// File contents by path, with no leading slash.
pub type Files = BTreeMap<String, Vec<u8>>;

pub fn shim() -> Result<Vec<u8>> {
    let mut files = read_tree(Path::new("wasm/shim"), "")?;
    // WebAssembly wants its imports before any definition.
    let imports = files.remove("/imports.wat").context("no imports.wat")?;
    let fields: Vec<u8> = [imports].into_iter().chain(files.into_values()).flatten().collect();
    Ok(wat::parse_bytes(&fields)?.into_owned())
}

/// All of `prolog/` but its tests, as the guest's `/hornbox`.
pub fn runtime() -> Result<Files> {
    let mut files = read_tree(Path::new("prolog"), "hornbox")?;
    files.retain(|path, _| !path.starts_with("hornbox/tests/"));
    Ok(files)
}

fn read_tree(folder: &Path, prefix: &str) -> Result<Files> {
    let mut files = Files::new();
    for entry in fs::read_dir(folder).with_context(|| format!("reading {}", folder.display()))? {
        let entry = entry?;
        let name = format!("{prefix}/{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            files.extend(read_tree(&entry.path(), &name)?);
        } else {
            files.insert(name, fs::read(entry.path())?);
        }
    }
    Ok(files)
}

//! Paths as people type them where no shell reads them first.

use std::path::{Path, PathBuf};

/// `~` at the start is the home folder. Where a folder named `~` has the path already, that one is meant.
pub fn with_home(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) if !path.exists() => home.join(rest),
        _ => path.to_owned(),
    }
}

/// The path in an environment variable, unless that is empty.
pub fn from_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|path| !path.is_empty()).map(with_home)
}

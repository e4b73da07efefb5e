//! Which projects this user has let into a global memory. A project's own store cannot say: it may be a stranger's.

use std::fs;
use std::path::PathBuf;

use super::Project;
use crate::model::{ErrorKind, Result};
use crate::store::{Digest, Mode, Mount, Scope};

impl Project {
    /// The file has the mode, and then the project's folder for whoever looks.
    fn consent_file(&self, memory: &str) -> Option<PathBuf> {
        let project = Digest::of(self.home.folder.as_os_str().as_encoded_bytes()).to_hex();
        Some(self.user.as_ref()?.memories_folder().with_file_name("mounts").join(format!("{memory}-{project:.32}")))
    }

    /// With no wider a mode than this user gave it.
    pub(super) fn consented(&self, mount: Mount) -> Option<Mount> {
        if mount.scope == Scope::Project {
            return Some(mount);
        }
        let consent = fs::read_to_string(self.consent_file(&mount.name)?).ok()?;
        Some(if consent.starts_with(Mode::ReadWrite.word()) { mount } else { Mount { mode: Mode::ReadOnly, ..mount } })
    }

    pub(super) fn note_consent(&self, mount: &Mount, is_given: bool) -> Result<()> {
        let Some(file) = self.consent_file(&mount.name).filter(|_| mount.scope == Scope::Global) else { return Ok(()) };
        let text = format!("{} {}\n", mount.mode.word(), self.home.folder.display());
        let give = || file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, text));
        let noted = if is_given { give() } else { fs::remove_file(&file) };
        noted.map_err(|error| ErrorKind::Storage.because(format!("Cannot change {}: {error}.", file.display())))
    }
}

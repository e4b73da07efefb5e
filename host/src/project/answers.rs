//! `.hornbox/answers`, the one folder that a tool may write a file into.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Project;
use super::folders::{cannot, is_real_folder, must_not_be_device};
use crate::model::{Error, ErrorKind, Result};

const FOLDER: &str = ".hornbox/answers";
const LONGEST_NAME: usize = 120;

impl Project {
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    pub fn check_answers_name(&self, name: &str) -> Result<()> {
        if self.read_only {
            return Err(ErrorKind::Permission.because("Hornbox was started with --read-only, so it saves no file."));
        }
        if !self.identity.is_admin() {
            return Err(ErrorKind::Permission
                .because("Only an admin may save a file on the server. `query` gives the same answers in pages."));
        }
        let is_allowed = |character: char| character.is_alphanumeric() || " ._-()+,".contains(character);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_allowed) || name.len() > LONGEST_NAME {
            return Err(Error::invalid(format!(
                "`name` is a plain file name with no folder, such as overdue.csv. It is saved in {FOLDER}."
            )));
        }
        must_not_be_device(name)
    }

    /// Returns the file's whole path.
    pub fn keep_answers(&self, name: &str, table: &mut impl Read) -> Result<String> {
        self.home.create()?;
        let folder = self.home.folder.join(PathBuf::from_iter(FOLDER.split('/')));
        if !is_real_folder(&folder)? {
            std::fs::create_dir_all(&folder).map_err(|error| cannot("create", &folder, &error))?;
        }
        replace_file(&folder.join(name), table)?;
        Ok(folder.join(name).display().to_string())
    }
}

/// The file appears whole or not at all. A link of its name is replaced, and not followed.
pub fn replace_file(path: &Path, content: &mut impl Read) -> Result<()> {
    let mut write = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Some(old) = path.symlink_metadata().ok().filter(|old| old.is_file()) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        io::copy(content, draft.as_file_mut())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error: io::Error| cannot("write", path, &error))
}

//! A copy of a store that is in use, as one file.

use std::fs::File;
use std::path::Path;

use rusqlite::Connection;

use super::Sqlite;
use super::connection::{BACKUP_ID, Link, is_backup};
use crate::model::{Error, ErrorKind, Result};

impl Sqlite {
    /// The copy appears whole or not at all, and replaces nothing but an earlier one.
    pub fn back_up(&self, target: &Path) -> Result<()> {
        let failed = |error: &dyn std::fmt::Display| {
            ErrorKind::Storage
                .because(format!("Cannot write {}: {error}. The store was not changed.", target.display()))
        };
        if !self.path.exists() {
            return Err(
                ErrorKind::NotFound.because(format!("There is no {} yet, so nothing to back up.", self.path.display()))
            );
        }
        let target = &std::path::absolute(target).map_err(|error| failed(&error))?;
        if target.symlink_metadata().is_ok() && !is_backup(target) {
            return Err(Error::invalid(format!(
                "{} exists, and is not a backup. Choose another name.",
                target.display()
            )));
        }
        let folder = target.parent().unwrap_or(target);
        let draft = tempfile::Builder::new().prefix(".backup-").tempfile_in(folder).map_err(|error| failed(&error))?;
        let draft = draft.into_temp_path();
        let store = Link::for_reading(&self.path)?;
        store.connection.execute("VACUUM main INTO ?", [draft.to_string_lossy()]).map_err(|error| failed(&error))?;
        let copy = Connection::open(&draft)?;
        copy.execute_batch(&format!("PRAGMA journal_mode = DELETE; PRAGMA application_id = {BACKUP_ID};"))?;
        copy.close().map_err(|(_, error)| error)?;
        File::options().write(true).open(&draft).and_then(|file| file.sync_all()).map_err(|error| failed(&error))?;
        draft.persist(target).map_err(|error| failed(&error))?;
        #[cfg(unix)]
        File::open(folder).and_then(|folder| folder.sync_all()).map_err(|error| failed(&error))?;
        Ok(())
    }
}

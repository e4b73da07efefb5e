//! Making files sources of a memory: Prolog text, or a fact for each row of a table.

use std::path::Path;

use super::writing::too_large;
use super::{Proposal, Workspace, Written};
use crate::ingest::Changing;
use crate::model::{Result, paths};
use crate::project::{Catalogue, Moment};

impl Workspace {
    /// `path` is a file, a folder or a glob. Loading it again replaces what it gave before.
    /// `predicate` names a table's facts, which are otherwise named after the file.
    pub fn load(&self, path: impl AsRef<Path>, predicate: Option<&str>) -> Result<Written> {
        self.revise("load", || {
            let catalogue = self.catalogue(Moment::Now)?;
            let change = self.changing(&catalogue).load(&paths::with_home(&path), predicate).map_err(too_large)?;
            Ok(Proposal::of_sources(catalogue, &change.label.clone(), change))
        })
    }

    pub(super) fn changing<'a>(&'a self, catalogue: &'a Catalogue) -> Changing<'a> {
        Changing { project: self.project(), images: &self.shared.images, catalogue, caller: &self.caller }
    }
}

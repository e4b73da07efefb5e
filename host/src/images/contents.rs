//! What an image holds, and so whether it is right for a call.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::recorder::MemoryTrees;
use crate::model::{Decimals, Error, Result};
use crate::project::{Catalogue, KNOWLEDGE_FILE, Mounted, Project, Seen};
use crate::store::{Head, Scope, Source};

#[derive(Clone, Serialize, Deserialize)]
pub struct Held {
    /// The addressed memory first.
    pub parts: Vec<Part>,
    pub mounted: Vec<String>,
    pub unmounted: Vec<String>,
    /// What the `program` of the calls that use it says, where that changes how the memories are read.
    pub program_decimals: Option<Decimals>,
}

/// One memory in an image.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub scope: Scope,
    pub head: Head,
    /// The revision up to which it knows the memory's predicates, and the id of the last.
    pub known: (u64, i64),
    pub sources: Vec<Source>,
    /// No remembered clause and no source has a place after this id.
    pub last_id: i64,
    /// The place of the last source that ran goals, which could see the clauses up to there.
    pub observed_until: i64,
    /// What loading saw of the memory's own folder, and of its stored files.
    pub own_seen: BTreeMap<String, Seen>,
    pub files_seen: BTreeMap<String, Seen>,
    /// The stored files that were loaded as Prolog.
    pub loaded: BTreeSet<String>,
    /// What its rules put before a colon, which may be memories.
    pub names: BTreeSet<String>,
    /// It cannot be loaded, so a call that uses it gets this error.
    pub failure: Option<Error>,
    /// It met a limit that another process might not, so it is not for the disk.
    pub met_limit: bool,
}

impl Part {
    pub fn empty(memory: &Mounted) -> Self {
        Self {
            name: memory.name.clone(),
            scope: memory.scope,
            head: Head::default(),
            known: (0, 0),
            sources: Vec::new(),
            last_id: 0,
            observed_until: 0,
            own_seen: BTreeMap::new(),
            files_seen: BTreeMap::new(),
            loaded: BTreeSet::new(),
            names: BTreeSet::new(),
            failure: None,
            met_limit: false,
        }
    }

    pub fn has_knowledge(&self) -> bool {
        matches!(self.own_seen.get(KNOWLEDGE_FILE), Some(Seen::File(_)))
    }

    /// The files and folders of the memory's own folder that it was loaded from.
    pub fn own_paths(&self) -> Vec<String> {
        let found = self.own_seen.iter().filter(|(_, seen)| matches!(seen, Seen::File(_) | Seen::Folder));
        found.map(|(path, _)| path.clone()).filter(|path| !path.is_empty()).collect()
    }

    fn is_current(&self, memory: &Mounted) -> Result<bool> {
        Ok((self.scope, self.head, self.known.0) == (memory.scope, memory.head, memory.latest)
            && MemoryTrees::own_is_as_seen(memory, &self.own_seen)?)
    }
}

impl Held {
    pub fn addressed(&self) -> &Part {
        &self.parts[0]
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.parts.iter().flat_map(|part| &part.sources)
    }

    pub(super) fn guests(&self) -> BTreeSet<String> {
        self.parts[1..].iter().map(|part| part.name.clone()).collect()
    }

    pub(super) fn is_current(&self, catalogue: &Catalogue) -> Result<bool> {
        if (&self.mounted, &self.unmounted) != (&catalogue.mounted, &catalogue.unmounted) {
            return Ok(false);
        }
        for part in &self.parts {
            if !catalogue.find(&part.name).map_or(Ok(false), |memory| part.is_current(memory))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A purge gives every revision a new nonce.
    pub(super) fn is_still_stored(&self, project: &Project) -> Result<bool> {
        for Part { name, scope, head, .. } in &self.parts {
            if project.home_of(*scope)?.read(|reader| reader.head(name, Some(head.revision)))? != *head {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn is_reproducible(&self) -> bool {
        self.parts.iter().all(|part| part.failure.is_none() && !part.met_limit)
    }
}

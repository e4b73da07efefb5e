//! A memory as a write would leave it, to be tried out before it is committed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use crate::guest::Indicator;
use crate::model::{Fingerprints, Group, Warning};
use crate::project::RootsTree;
use crate::store::{ChangedClause, Contents, Sources, Stop};

#[derive(Clone, Default)]
pub struct Draft {
    pub sources: Sources,
    pub contents: Contents,
    /// The ids of the remembered clauses that it takes away.
    pub without: HashSet<i64>,
    /// The ids of those that it brings back.
    pub revived: Vec<i64>,
    /// In order, with ids above all that the store has.
    pub appended: Vec<ChangedClause>,
    /// Canonical texts.
    pub hidden_declarations: Vec<String>,
    /// Where a `load` reads from.
    pub roots: Option<Arc<RootsTree>>,
    /// The sources that are being loaded. All that they look at comes from the roots.
    pub fresh: BTreeSet<String>,
    /// Files that come from the roots, whichever source looks at them.
    pub refreshed: BTreeSet<String>,
}

impl Draft {
    /// `last_id` is that of the store's last clause.
    pub fn of_changes(sources: Sources, contents: Contents, changed: &[ChangedClause], last_id: i64) -> Self {
        let mut draft = Self { sources, contents, ..Self::default() };
        for clause in changed {
            match clause {
                ChangedClause { is_gained: false, id, .. } => drop(draft.without.insert(*id)),
                ChangedClause { group: Group::HideDeclaration, canonical, .. } => {
                    draft.hidden_declarations.push(canonical.clone())
                }
                ChangedClause { id, .. } if *id <= last_id => draft.revived.push(*id),
                _ => draft.appended.push(clause.clone()),
            }
        }
        draft
    }
}

/// What loading a draft found. Paths are those of the stored tree.
#[derive(Default)]
pub struct Report {
    pub warnings: Vec<Warning>,
    pub output: String,
    /// Of the files that the store has none for.
    pub fingerprints: BTreeMap<String, Fingerprints>,
    /// The files that the fresh sources load, directly or not.
    pub uses: BTreeSet<String>,
    /// The files that came from the roots.
    pub from_roots: BTreeSet<String>,
    pub contents: Contents,
    pub stopped: Vec<(String, Stop)>,
    pub defined: Vec<Indicator>,
    pub has_constraints: bool,
    /// Why remembered clauses could not be added.
    pub refused_clauses: Vec<String>,
    /// What went wrong in the fresh sources, each with its place.
    pub unloaded: Vec<String>,
}

//! A memory as a write would leave it, to be tried out before it is committed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use crate::guest::Indicator;
use crate::model::{Fingerprints, Warning};
use crate::project::RootsTree;
use crate::store::{Contents, Sources, Stop};

#[derive(Clone, Default)]
pub struct Draft {
    pub sources: Sources,
    pub contents: Contents,
    /// The ids of the remembered clauses that it takes away.
    pub without: HashSet<i64>,
    /// Canonical texts.
    pub hidden_declarations: Vec<String>,
    /// Where a `load` reads from.
    pub roots: Option<Arc<RootsTree>>,
    /// The sources that are being loaded. All that they look at comes from the roots.
    pub fresh: BTreeSet<String>,
    /// Files that come from the roots, whichever source looks at them.
    pub refreshed: BTreeSet<String>,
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
}

//! A write as a value: what is proposed, and what it did.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::images::{Opened, Tried};
use crate::ingest::SourceChange;
use crate::model::{Error, ErrorKind, Hint, NamedColumn, Warning};
use crate::project::{Catalogue, Mounted};
use crate::store::Edit;

const DETAIL_LENGTH: usize = 120;

/// What a write did. When it changed nothing, `revision` is the memory's latest one.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Written {
    /// Clauses that were not there before.
    pub added: u64,
    /// Clauses that were there already, and may have gained a support.
    pub already: u64,
    pub removed: u64,
    /// New declarations, such as `:- table p/2`.
    pub declared: u64,
    pub revision: u64,
    /// The first few of those that were `removed`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed_clauses: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) predicates: Vec<LoadedPredicate>,
    /// What a loaded file's directives printed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
}

/// A predicate that a load's tables have given facts to.
#[derive(Clone, Debug, Serialize)]
pub struct LoadedPredicate {
    pub name: String,
    pub arity: usize,
    pub count: u64,
    pub columns: Vec<NamedColumn>,
}

/// A write that has been checked against the memories of its catalogue.
pub struct Proposal {
    pub catalogue: Catalogue,
    pub detail: String,
    pub edits: Vec<Edit>,
    /// For other memories of the same store.
    pub elsewhere: BTreeMap<String, Vec<Edit>>,
    pub warnings: Vec<Warning>,
    pub hints: Vec<Hint>,
    pub output: String,
    /// The first few clauses that its patterns matched.
    pub removed: Vec<String>,
    /// An image of the memory as the edits leave it.
    pub tried: Option<Tried>,
    /// `tried` is right only if each clause turns out to be new.
    pub expects_appending: bool,
    /// What it takes away needs no trial.
    pub is_safe: bool,
    /// It brings another memory's contents, with whatever violations those had.
    pub is_copy: bool,
    /// What loading each memory read of its own folder.
    pub(crate) own_paths: BTreeMap<String, Vec<String>>,
    pub(crate) observed_until: i64,
}

impl Proposal {
    pub fn new(catalogue: Catalogue, detail: &str, edits: Vec<Edit>) -> Self {
        Self {
            catalogue,
            detail: summary(detail),
            edits,
            elsewhere: BTreeMap::new(),
            warnings: Vec::new(),
            hints: Vec::new(),
            output: String::new(),
            removed: Vec::new(),
            tried: None,
            expects_appending: false,
            is_safe: false,
            is_copy: false,
            own_paths: BTreeMap::new(),
            observed_until: 0,
        }
    }

    pub fn checked_in(opened: &Opened, detail: &str, edits: Vec<Edit>) -> Self {
        Self {
            own_paths: opened.held.parts.iter().map(|part| (part.name.clone(), part.own_paths())).collect(),
            observed_until: opened.held.addressed().observed_until,
            ..Self::new(opened.catalogue.clone(), detail, edits)
        }
    }

    /// The addressed memory first.
    pub(crate) fn written(&self) -> impl Iterator<Item = &Mounted> {
        let elsewhere = self.catalogue.memories[1..].iter().filter(|memory| self.elsewhere.contains_key(&memory.name));
        [self.catalogue.addressed()].into_iter().chain(elsewhere)
    }

    pub(crate) fn of_sources(catalogue: Catalogue, detail: &str, change: SourceChange) -> Self {
        Self {
            own_paths: change.tried.iter().map(|tried| (tried.part().name.clone(), tried.part().own_paths())).collect(),
            warnings: change.warnings,
            output: change.output,
            tried: change.tried,
            is_safe: true,
            ..Self::new(catalogue, detail, change.edits)
        }
    }
}

pub fn too_large(error: Error) -> Error {
    match error.kind {
        ErrorKind::MemoryLimit => error.kind.because(
            "This write would fill more than three quarters of the sandbox's memory, so nothing was \
             changed. Forget or unmount something, or raise memory_mb in hornbox.toml.",
        ),
        _ => error,
    }
}

fn summary(detail: &str) -> String {
    let words = detail.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let mut summary: String = words.take(DETAIL_LENGTH + 1).collect();
    if summary.chars().count() > DETAIL_LENGTH {
        summary.pop();
        summary.push('…');
    }
    summary.trim_end().to_owned()
}

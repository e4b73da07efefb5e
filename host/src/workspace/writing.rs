//! What all writes share. A write is checked with no lock held, and committed if its memory has not moved since.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::Workspace;
use super::load::LoadedPredicate;
use crate::images::{Draft, Opened, Tried};
use crate::ingest::{SourceChange, would_not_load};
use crate::model::{Error, ErrorKind, Group, Hint, Result, Warning, first_hints, messages};
use crate::project::{Catalogue, Moment};
use crate::store::{Edit, Head, NewRevision, Reader, Writer};

const DETAIL_LENGTH: usize = 120;
/// Past this many, what a write takes away is not tried out first.
const MOST_TRIED_REMOVALS: usize = 50_000;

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) predicates: Vec<LoadedPredicate>,
    /// What a loaded file's directives printed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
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
    /// An image of the memory as the edits leave it.
    pub tried: Option<Tried>,
    /// `tried` is right only if each clause turns out to be new.
    pub expects_appending: bool,
    /// What it takes away needs no trial.
    pub is_safe: bool,
    /// What loading each memory read of its own folder.
    own_paths: BTreeMap<String, Vec<String>>,
    observed_until: i64,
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
            tried: None,
            expects_appending: false,
            is_safe: false,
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

    pub(super) fn of_sources(catalogue: Catalogue, detail: &str, change: SourceChange) -> Self {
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

/// Why a transaction was rolled back.
enum Setback {
    Moved,
    /// The memory's files may need what it takes away.
    Untried(Box<Draft>),
}

struct Committed {
    written: Written,
    head: Head,
    /// The id of its last clause, if it did nothing but add them.
    appended_until: Option<i64>,
}

impl Workspace {
    /// `propose` may be called again. Writers that have collided take turns, so each gets through.
    pub(crate) fn revise(&self, action: &str, mut propose: impl FnMut() -> Result<Proposal>) -> Result<Written> {
        let home = self.project().writable_home(&self.memory)?;
        let take_turn = |create| home.turn_file(&self.memory, create).filter(|file| file.lock().is_ok());
        let (mut proposal, mut turn) = (propose()?, take_turn(false));
        loop {
            let mut setback = None;
            let committed = home.write(|writer| self.commit(writer, action, &proposal, &mut setback));
            match setback {
                None => {
                    drop(turn);
                    return committed.map(|committed| self.conclude(proposal, committed));
                }
                Some(Setback::Moved) => {
                    turn = turn.or_else(|| take_turn(true));
                    proposal = propose()?;
                }
                Some(Setback::Untried(draft)) => {
                    match self.shared.images.try_out(&proposal.catalogue, *draft, &self.caller) {
                        Err(error) if !self.is_unloadable() => return Err(would_not_load(error)),
                        _ => proposal.is_safe = true,
                    }
                }
            }
        }
    }

    pub(super) fn is_unloadable(&self) -> bool {
        self.open_view(Moment::Now).is_err_and(|error| !matches!(error.kind, ErrorKind::Storage | ErrorKind::Cancelled))
    }

    fn commit(
        &self,
        writer: &Writer,
        action: &str,
        proposal: &Proposal,
        setback: &mut Option<Setback>,
    ) -> Result<Committed> {
        let mut roll_back = |why| {
            *setback = Some(why);
            Err(ErrorKind::Storage.because("The write is tried again."))
        };
        let reader = writer.reader();
        for memory in &proposal.catalogue.memories {
            let is_written = memory.name == self.memory || proposal.elsewhere.contains_key(&memory.name);
            if is_written && reader.head(&memory.name, None)? != memory.head {
                return roll_back(Setback::Moved);
            }
        }
        let write = |memory, edits: &[Edit]| {
            let mut revision = NewRevision::begin(writer, memory)?;
            edits.iter().try_for_each(|edit| revision.apply(edit))?;
            if revision.changed {
                record_knowledge(&revision, &proposal.catalogue, &proposal.own_paths)?;
            }
            Ok::<_, Error>((revision.finish(action, &proposal.detail)?, revision.counts, revision.only_appended))
        };
        let (head, counts, only_appended) = write(&self.memory, &proposal.edits)?;
        for (memory, edits) in &proposal.elsewhere {
            write(memory, edits)?;
        }
        if !proposal.is_safe
            && !only_appended
            && let Some(draft) = untried_draft(reader, proposal, head)?
        {
            return roll_back(Setback::Untried(Box::new(draft)));
        }
        if self.caller.cancel.is_cancelled() {
            return Err(ErrorKind::Cancelled.because("The call was cancelled, and changed nothing."));
        }
        let written = Written {
            added: counts.added,
            already: counts.already,
            removed: counts.removed,
            declared: counts.declared,
            revision: head.revision,
            ..Written::default()
        };
        let appended_until =
            (proposal.expects_appending && only_appended).then(|| reader.last_clause_id()).transpose()?;
        Ok(Committed { written, head, appended_until })
    }

    fn conclude(&self, proposal: Proposal, committed: Committed) -> Written {
        if let Some(tried) =
            proposal.tried.filter(|_| !proposal.expects_appending || committed.appended_until.is_some())
        {
            // The write is on disk, and an image is only a cache.
            let _ = self.shared.images.adopt(&proposal.catalogue, tried, committed.head, committed.appended_until);
        }
        let (warnings, hints) = (messages(proposal.warnings), first_hints(proposal.hints));
        Written { output: proposal.output, warnings, hints, ..committed.written }
    }
}

/// Any memory of the store can be asked as of this revision. Returns whether a record changed.
pub(super) fn record_knowledge(
    revision: &NewRevision,
    catalogue: &Catalogue,
    own_paths: &BTreeMap<String, Vec<String>>,
) -> Result<bool> {
    let mut has_changed = false;
    for memory in catalogue.memories.iter().filter(|memory| memory.scope == catalogue.addressed().scope) {
        let read = own_paths.get(&memory.name).map_or(&[][..], Vec::as_slice);
        if let Some(record) = memory.new_record(revision.reader(), read)? {
            revision.set_knowledge(&record.memory, &record.files, &record.contents)?;
            has_changed = true;
        }
    }
    Ok(has_changed)
}

/// A file may not even be readable without an operator, or without a clause that its directives saw.
fn untried_draft(reader: Reader, proposal: &Proposal, head: Head) -> Result<Option<Draft>> {
    let memory = proposal.catalogue.addressed();
    let sources = reader.sources(&memory.name, head.revision)?;
    let Some(last) = sources.list.iter().rfind(|source| source.table.is_none()) else {
        return Ok(None);
    };
    let changed =
        reader.changed_clauses(&memory.name, (memory.head.revision, head.revision), last.place, MOST_TRIED_REMOVALS)?;
    let lost = Vec::from_iter(changed.into_iter().flatten().filter(|clause| !clause.is_gained));
    let hidden_declarations = Vec::from_iter(proposal.edits.iter().filter_map(|edit| match edit {
        Edit::Hide { group: Group::HideDeclaration, canonical, .. } => Some(canonical.clone()),
        _ => None,
    }));
    let matters = lost.iter().any(|clause| clause.group == Group::Declaration || clause.id <= proposal.observed_until);
    let without = HashSet::from_iter(lost.iter().map(|clause| clause.id));
    Ok((matters || !hidden_declarations.is_empty()).then(|| Draft {
        sources,
        without,
        hidden_declarations,
        ..Draft::default()
    }))
}

pub(super) fn too_large(error: Error) -> Error {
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

//! What all writes share. A write is checked with no lock held, and committed if nothing that the check read has moved since.
//!
//! Only the store can say just what some edits do. So a write that needs a closer look is made, noted as a
//! `Preview`, and rolled back.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::proposal::{Proposal, Written};
use super::scrutiny::{Review, Trial};
use crate::asking::Workspace;
use crate::images::{Draft, Preview};
use crate::ingest::would_not_load;
use crate::model::text::shortened;
use crate::model::{Error, ErrorKind, Group, Result, first_hints, first_warnings};
use crate::project::{Catalogue, Home, Moment, Mounted, Turn};
use crate::store::{Contents, Edit, Head, NewRevision, Reader, Writer};

/// Past this many, what a write takes away is not tried out first.
const MOST_TRIED_REMOVALS: usize = 50_000;
pub const LISTED_REMOVALS: usize = 5;
const REMOVAL_LENGTH: usize = 400;

/// Why a transaction was rolled back.
enum Setback {
    Moved,
    /// The memory's files may need what it takes away.
    Untried(Box<Draft>),
    Unreviewed(Trial),
    DryRun(Written),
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
        let mut turns = Vec::new();
        loop {
            let mut review = Review::default();
            self.check_condition(&mut review)?;
            let proposal = propose()?;
            review.read.push(proposal.catalogue.addressed().clone());
            if let Some(written) = self.attempt((home, action), proposal, &mut review, !turns.is_empty())? {
                return Ok(written);
            }
            turns.clear();
            turns = take_turns(&review.read)?;
        }
    }

    /// `None` when a memory has moved.
    fn attempt(
        &self,
        (home, action): (&Home, &str),
        mut proposal: Proposal,
        review: &mut Review,
        has_turn: bool,
    ) -> Result<Option<Written>> {
        loop {
            let turn = (!has_turn).then(|| home.take_turn(&self.memory, false)).transpose()?;
            let mut setback = None;
            let committed = home.write(|writer| self.commit(writer, action, (&proposal, review), &mut setback));
            drop(turn);
            match setback {
                None => return committed.map(|committed| Some(self.conclude(proposal, review, committed))),
                Some(Setback::Moved) => return Ok(None),
                Some(Setback::DryRun(written)) => return Ok(Some(completed(written, proposal, review))),
                Some(Setback::Untried(draft)) => {
                    match self.shared.images.try_out(&proposal.catalogue, *draft, &self.caller) {
                        Err(error) if !self.is_unloadable() => return Err(would_not_load(error)),
                        _ => proposal.is_safe = true,
                    }
                }
                Some(Setback::Unreviewed(trial)) => {
                    if let Err(refusal) = self.review(&proposal, &trial, review) {
                        return if review.is_outdated()? { Ok(None) } else { Err(refusal) };
                    }
                }
            }
        }
    }

    pub(crate) fn is_unloadable(&self) -> bool {
        self.open_view(Moment::Now).is_err_and(|error| !matches!(error.kind, ErrorKind::Storage | ErrorKind::Cancelled))
    }

    fn commit(
        &self,
        writer: &Writer,
        action: &str,
        (proposal, review): (&Proposal, &Review),
        setback: &mut Option<Setback>,
    ) -> Result<Committed> {
        let mut roll_back = |why| {
            *setback = Some(why);
            Err(ErrorKind::Storage.because("The write is tried again."))
        };
        let (reader, catalogue) = (writer.reader(), &proposal.catalogue);
        let elsewhere = proposal.elsewhere.keys().filter_map(|name| catalogue.find(name));
        for memory in review.read.iter().chain(elsewhere) {
            let is_here = memory.scope == catalogue.addressed().scope;
            if if is_here { reader.head(&memory.name, None)? != memory.head } else { memory.has_moved()? } {
                return roll_back(Setback::Moved);
            }
        }
        let write = |memory, edits: &[Edit]| {
            let mut revision = NewRevision::begin(writer, memory)?;
            revision.apply(edits)?;
            if revision.changed {
                record_knowledge(&revision, catalogue, &proposal.own_paths)?;
            }
            Ok::<_, Error>((
                revision.finish(action, &proposal.detail, &self.identity().name)?,
                revision.counts,
                revision.only_appended,
            ))
        };
        let (old_head, last_id) = (catalogue.addressed().head, reader.last_clause_id()?);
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
        let mut written = Written {
            added: counts.added,
            already: counts.already,
            removed: counts.removed,
            declared: counts.declared,
            revision: head.revision,
            removed_clauses: proposal.removed.clone(),
            ..Written::default()
        };
        if head != old_head && !only_appended && written.removed_clauses.is_empty() {
            written.removed_clauses = reader.lost_texts(head.revision, LISTED_REMOVALS)?;
        }
        if !review.is_done && (head != old_head || !proposal.elsewhere.is_empty()) {
            let mut trial = Trial::of(reader, proposal, &written, only_appended)?;
            if trial.is_needed(reader, catalogue)? {
                trial.previews = previews(reader, proposal, last_id)?;
                return roll_back(Setback::Unreviewed(trial));
            }
        }
        if self.terms.is_dry_run {
            return roll_back(Setback::DryRun(Written { revision: old_head.revision, ..written }));
        }
        if self.caller.cancel.is_cancelled() {
            return Err(ErrorKind::Cancelled.because("The call was cancelled, and changed nothing."));
        }
        let appended_until =
            (proposal.expects_appending && only_appended).then(|| reader.last_clause_id()).transpose()?;
        Ok(Committed { written, head, appended_until })
    }

    fn conclude(&self, mut proposal: Proposal, review: &mut Review, committed: Committed) -> Written {
        self.note_revision(committed.head.revision);
        if let Some(tried) =
            proposal.tried.take().filter(|_| !proposal.expects_appending || committed.appended_until.is_some())
        {
            // The write is on disk, and an image is only a cache.
            let _ = self.shared.images.adopt(&proposal.catalogue, tried, committed.head, committed.appended_until);
        }
        completed(committed.written, proposal, review)
    }
}

fn completed(written: Written, proposal: Proposal, review: &mut Review) -> Written {
    let removed = written.removed_clauses.iter().chain(&review.removed).take(LISTED_REMOVALS);
    Written {
        removed_clauses: removed.map(|text| shortened(text, REMOVAL_LENGTH)).collect(),
        warnings: first_warnings(review.warnings.drain(..).chain(proposal.warnings).collect()),
        hints: first_hints(proposal.hints),
        output: proposal.output,
        ..written
    }
}

/// Always in the same order, so that no two writers wait for each other.
fn take_turns(memories: &[Mounted]) -> Result<Vec<Turn>> {
    let ordered = BTreeMap::from_iter(memories.iter().map(|memory| ((&memory.home.folder, &memory.name), memory)));
    ordered.into_values().filter_map(|memory| memory.home.take_turn(&memory.name, true).transpose()).collect()
}

/// The addressed memory's first.
fn previews(reader: Reader, proposal: &Proposal, last_id: i64) -> Result<Vec<Preview>> {
    let mut contents = Contents::default();
    for edit in &proposal.edits {
        if let Edit::SetSources { contents: new, .. } = edit {
            contents.extend(new.clone());
        }
    }
    let preview = |Mounted { name, head, .. }: &Mounted| {
        let span = (head.revision, reader.head(name, None)?.revision);
        let changed = reader.changed_clauses(name, span, i64::MAX, usize::MAX)?.unwrap_or_default();
        let draft = Arc::new(Draft::of_changes(reader.sources(name, span.1)?, contents.clone(), &changed, last_id));
        Ok(Preview { memory: name.clone(), draft, changed, old_sources: reader.sources(name, span.0)? })
    };
    proposal.written().map(preview).collect()
}

/// Any memory of the store can be asked as of this revision. Returns whether a record changed.
pub fn record_knowledge(
    revision: &NewRevision,
    catalogue: &Catalogue,
    own_paths: &BTreeMap<String, Vec<String>>,
) -> Result<bool> {
    let mut has_changed = false;
    let memories = catalogue.memories.iter().chain(&catalogue.denied);
    for memory in memories.filter(|memory| memory.scope == catalogue.addressed().scope) {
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

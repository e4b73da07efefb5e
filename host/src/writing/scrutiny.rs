//! The closer look that some writes get before they are committed: their condition, the constraints that
//! they may break, and the loaded clauses that they take away.

use std::collections::BTreeSet;

use super::committing::LISTED_REMOVALS;
use super::constraints::{declaring_constraints, may_have_constraints};
use super::proposal::{Proposal, Written};
use crate::asking::{Explain, Workspace};
use crate::guest::Dialect;
use crate::images::{Opened, Preview, Tried};
use crate::model::{ErrorKind, Result, Truth, Warning};
use crate::paging::Query;
use crate::project::{Catalogue, Moment, Mounted};
use crate::store::Reader;

/// Listing the loaded clauses that go takes a view of each side, so a larger write only counts them.
const MOST_COMPARED: u64 = 50_000;

#[derive(Default)]
pub struct Review {
    /// The memories that its findings rest on, as they were.
    pub read: Vec<Mounted>,
    pub warnings: Vec<Warning>,
    pub removed: Vec<String>,
    pub is_done: bool,
}

impl Review {
    pub fn note_read(&mut self, opened: &Opened) {
        self.read.extend(opened.held.parts.iter().filter_map(|part| opened.catalogue.find(&part.name)).cloned());
    }

    pub fn is_outdated(&self) -> Result<bool> {
        self.read.iter().try_fold(false, |is_outdated, memory| Ok(is_outdated || memory.has_moved()?))
    }
}

/// A write that was made and rolled back.
pub struct Trial {
    pub previews: Vec<Preview>,
    /// The memories whose constraints it may break.
    constrained: Vec<String>,
    lists_loaded: bool,
    only_appended: bool,
}

impl Trial {
    /// While the transaction has the write. Its previews are still to be made.
    pub fn of(reader: Reader, proposal: &Proposal, written: &Written, only_appended: bool) -> Result<Self> {
        let (catalogue, mut constrained) = (&proposal.catalogue, Vec::new());
        let declaring = declaring_constraints(reader)?;
        for memory in catalogue.memories.iter().chain(&catalogue.denied) {
            let is_written = proposal.written().any(|written| written.name == memory.name);
            let is_here = memory.scope == catalogue.addressed().scope;
            let elsewhere = (!is_here).then(|| memory.home.read(declaring_constraints)).transpose()?;
            let may_have = may_have_constraints(elsewhere.as_ref().unwrap_or(&declaring), memory, is_written)?;
            constrained.extend(may_have.then(|| memory.name.clone()));
        }
        let listed = written.removed_clauses.len();
        let lists_loaded = proposal.removed.is_empty()
            && listed < LISTED_REMOVALS.min(written.removed as usize)
            && written.added + written.removed <= MOST_COMPARED;
        Ok(Self { previews: Vec::new(), constrained, lists_loaded, only_appended })
    }

    pub fn is_needed(&mut self, reader: Reader, catalogue: &Catalogue) -> Result<bool> {
        if self.lists_loaded {
            let memory = catalogue.addressed();
            let sources = reader.sources(&memory.name, memory.head.revision)?;
            let counts = sources.files.values().filter_map(|file| file.fingerprints);
            let bytes = reader.content_size(&Vec::from_iter(counts))?;
            self.lists_loaded = !sources.list.is_empty() && bytes / 4 <= MOST_COMPARED;
        }
        Ok(self.lists_loaded || !self.constrained.is_empty())
    }
}

/// How to get a view of either side of a write.
pub struct Sides<'a> {
    pub previews: &'a [Preview],
    pub tried: Option<&'a Tried>,
    pub is_copy: bool,
}

impl Workspace {
    pub(crate) fn check_condition(&self, review: &mut Review) -> Result<()> {
        let Some(goal) = &self.terms.only_if else { return Ok(()) };
        let query = Query::new(goal).limit(1);
        let _pass = self.wait_for_slot()?;
        let asked = self.page_from_memory(&query, &Dialect::default(), self.project().limits.time);
        let (opened, page) = asked.map_err(|mut error| {
            error.message = format!("In `only_if`, so nothing was changed: {error}");
            error.partial.answers = None;
            error
        })?;
        review.note_read(&opened);
        review
            .warnings
            .extend(page.warnings.iter().map(|warning| warning.code.saying(format!("In `only_if`: {warning}"))));
        if page.status == Truth::True {
            return Ok(());
        }
        drop((opened, _pass));
        let why = self.explain(&query, &Explain::default().depth(2)).ok().filter(|why| why.status != Truth::True);
        let mut error = ErrorKind::Conflict.because(format!(
            "`only_if` does not hold, so nothing was changed. Read the facts again before you retry.\n{:.2000}",
            why.and_then(|why| why.explanation).unwrap_or_default()
        ));
        error.partial.hints = page.hints;
        Err(error)
    }

    pub(crate) fn review(&self, proposal: &Proposal, trial: &Trial, review: &mut Review) -> Result<()> {
        let tried = proposal.tried.as_ref().filter(|_| !proposal.expects_appending || trial.only_appended);
        let sides = Sides { previews: &trial.previews, tried, is_copy: proposal.is_copy };
        review.is_done = true;
        self.shared.images.with_tables(trial.previews[0].draft.contents.clone(), || {
            for memory in &trial.constrained {
                match self.identity().may_read(memory) {
                    true => self.memory(memory).check_constraints(&sides, review)?,
                    false => self.memory(memory).must_not_guard(&trial.previews, review)?,
                }
            }
            // The list is a courtesy, and a memory that cannot be loaded must still lose a source.
            review.removed = trial.lists_loaded.then(|| self.lost_loaded(&sides).ok()).flatten().unwrap_or_default();
            Ok(())
        })
    }

    pub(crate) fn open_before(&self, guests: &BTreeSet<String>) -> Result<Opened> {
        self.open_with(&|| self.catalogue(Moment::Now), guests, self.project().limits.memory)
    }

    pub(crate) fn after(&self, before: Opened, sides: &Sides) -> Result<Opened> {
        self.shared.images.previewed(before, sides.previews, sides.tried, &self.caller)
    }

    fn lost_loaded(&self, sides: &Sides) -> Result<Vec<String>> {
        let open = || self.open_before(&BTreeSet::new());
        let (mut before, mut after, nothing) = (open()?, self.after(open()?, sides)?, Query::default());
        let compared = self.compare([(&mut before, &nothing), (&mut after, &nothing)], Some(&[]))?;
        let lost = compared.listed(self, 0, &mut before, 0..4 * LISTED_REMOVALS)?;
        Ok(lost.into_iter().filter(|clause| clause.source.is_some()).map(|clause| clause.readable).collect())
    }
}

//! Storing clauses that come as text.

use std::collections::BTreeSet;
use std::time::Instant;

use crate::asking::Workspace;
use crate::guest::{Patterns, Purpose, Request};
use crate::images::{Opened, Tried};
use crate::ingest::Reading;
use crate::model::{Error, ErrorKind, Result, WarningCode};
use crate::project::{Moment, check_call_text, check_label};
use crate::sandbox::Watch;
use crate::store::Origin;
use crate::writing::too_large;
use crate::writing::{Proposal, Written};

/// From this many new clauses, copying the view is quicker than replaying them.
const WORTH_ADOPTING: usize = 10_000;

/// How the clauses of one write are stored.
#[derive(Default)]
pub struct Intake<'a> {
    pub detail: &'a str,
    pub origin: Origin,
    /// A clause that is there already is added again.
    pub keep_repeats: bool,
    /// What to remove first.
    pub replace: Option<Patterns<'a>>,
    pub must_replace: bool,
}

/// Clauses to store, and why they are believed.
#[derive(Clone, Debug, Default)]
pub struct Remember {
    pub(crate) clauses: String,
    pub(crate) replace: Option<String>,
    pub(crate) source: Option<String>,
    pub(crate) assumption: Option<String>,
}

impl Remember {
    /// Facts, rules and declarations, each ending in a full stop.
    pub fn new(clauses: impl Into<String>) -> Self {
        Self { clauses: clauses.into(), ..Self::default() }
    }

    /// Patterns to remove first, in the same transaction.
    pub fn replace(mut self, patterns: impl Into<String>) -> Self {
        self.replace = Some(patterns.into());
        self
    }

    /// A label that explanations cite, and that `forget` can name.
    pub fn source(mut self, label: impl Into<String>) -> Self {
        self.source = Some(label.into());
        self
    }

    /// The clauses hold while this assumption does, unless something else supports them too.
    pub fn assumption(mut self, name: impl Into<String>) -> Self {
        self.assumption = Some(name.into());
        self
    }
}

impl Workspace {
    /// Stores all of the clauses or none. When this returns, they are on disk.
    pub fn remember(&self, remember: &Remember) -> Result<Written> {
        check_call_text([&remember.clauses].into_iter().chain(&remember.replace))?;
        for (what, label) in [("source", &remember.source), ("assumption", &remember.assumption)] {
            label.iter().try_for_each(|label| check_label(what, label))?;
        }
        if remember.clauses.trim().is_empty() {
            return Err(Error::invalid("There are no clauses. Send some, such as: parent(tom, bob)."));
        }
        let intake = Intake {
            detail: &remember.clauses,
            origin: Origin { source: remember.source.clone(), assumption: remember.assumption.clone(), loaded: None },
            replace: remember.replace.as_deref().map(Patterns::of),
            ..Intake::default()
        };
        self.take_in(&intake, |reading| reading.text("clauses", &remember.clauses, Purpose::Store))
    }

    pub(crate) fn take_in(&self, intake: &Intake, read: impl Fn(&mut Reading) -> Result<()>) -> Result<Written> {
        let room = self.project().limits.memory_for_writing();
        let propose = || {
            let began = Instant::now();
            let work = |opened: &mut Opened| self.read_in(opened, intake, &read);
            let (opened, (mut proposal, large)) =
                self.reaching(&|| self.catalogue(Moment::Now), (BTreeSet::new(), room), work)?;
            if let Some(names) = large {
                let tried = Tried::of_view(opened, names, began.elapsed())?;
                proposal.tried = proposal.expects_appending.then_some(tried);
            }
            Ok(proposal)
        };
        self.revise("remember", || propose().map_err(too_large))
    }

    pub(crate) fn reading<'a>(&self, opened: &'a mut Opened) -> Reading<'a> {
        let watch = Watch::new(&self.caller.cancel, Some(self.project().limits.longest_time));
        Reading::new(opened, watch, self.caller.progress.clone())
    }

    /// For a large write, also returns what its rules put before a colon.
    fn read_in(
        &self,
        opened: &mut Opened,
        intake: &Intake,
        read: &impl Fn(&mut Reading) -> Result<()>,
    ) -> Result<(Proposal, Option<Vec<String>>)> {
        let mut proposal = Proposal::checked_in(opened, intake.detail, Vec::new());
        if let Some(patterns) = &intake.replace {
            let (edits, reply) =
                self.remove_matches(opened, &Request::Match { label: "replace", patterns, keep: false })?;
            (proposal.edits, proposal.removed) = (edits, reply.removed);
            (proposal.warnings, proposal.hints) = (reply.warnings, reply.hints);
            if intake.must_replace && proposal.edits.is_empty() {
                return Err(ErrorKind::NotFound.because("No clause matches what was to be replaced."));
            }
        }
        let is_plain = intake.replace.is_none() && !intake.keep_repeats && opened.held.addressed().observed_until == 0;
        let mut reading = self.reading(opened);
        read(&mut reading)?;
        let is_large = reading.clauses.len() >= WORTH_ADOPTING;
        proposal.expects_appending = is_large && is_plain && !reading.ran_goals && reading.warnings.is_empty();
        proposal.edits.extend(reading.edits(&intake.origin, intake.keep_repeats));
        proposal.warnings.extend(reading.warnings);
        proposal.hints.extend(reading.hints);
        if intake.replace.is_some() && proposal.hints.iter().any(|hint| hint.code == "no_match") {
            let idle = "A pattern of `replace` matched nothing, so an old clause may still be there beside the new. See the hint.";
            proposal.warnings.push(WarningCode::Advice.saying(idle));
        }
        Ok((proposal, is_large.then_some(reading.names)))
    }
}

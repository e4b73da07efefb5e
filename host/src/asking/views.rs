//! Opening a view with the memories that a call turns out to use.

use std::collections::BTreeSet;

use super::{Noted, Workspace};
use crate::guest::{self, Reply, Request};
use crate::images::{Opened, Wanted};
use crate::ingest::Changing;
use crate::model::{Error, Group, Result, Warning, WarningCode};
use crate::project::{Catalogue, Moment, Mounted};
use crate::sandbox::{Instance, Sandbox, Watch};

/// A goal that goes through the memories one by one gets them all after this many tries.
const MOST_TRIES: usize = 3;

impl Workspace {
    pub(crate) fn changing<'a>(&'a self, catalogue: &'a Catalogue) -> Changing<'a> {
        Changing { project: self.project(), images: &self.shared.images, catalogue, caller: &self.caller }
    }

    pub(crate) fn catalogue(&self, moment: Moment) -> Result<Catalogue> {
        let catalogue = self.project().catalogue(&self.memory, moment)?;
        *self.noted.lock() = Noted { revision: Some(catalogue.revision), pin: Some(catalogue.pin()) };
        Ok(catalogue)
    }

    /// For a call that opens several views. A moment that has passed must not draw the image of the present back to it.
    pub(crate) fn pinned_catalogue(&self, catalogue: &Catalogue) -> Result<Catalogue> {
        Ok(Catalogue { is_past: catalogue.is_past || catalogue.addressed().has_moved()?, ..catalogue.clone() })
    }

    /// Why a call would have to wait or fail. Even a replica that gets no calls drops what was purged, here.
    pub(crate) fn unreadiness(&self) -> Option<&'static str> {
        match self.catalogue(Moment::Now).map(|catalogue| self.shared.images.drop_if_erased(&catalogue)) {
            Ok(()) => Sandbox::shared().is_err().then_some("the sandbox cannot start\n"),
            Err(error) => {
                tracing::warn!("{error}");
                Some("the store does not answer\n")
            }
        }
    }

    /// Does now what the first call would have to wait for.
    pub(crate) fn warm_up(&self) -> Result<()> {
        self.open_view(Moment::Now).map(drop)
    }

    pub(crate) fn open_view(&self, moment: Moment) -> Result<Opened> {
        self.open_with(&|| self.catalogue(moment), &BTreeSet::new(), self.project().limits.memory)
    }

    pub(crate) fn open_empty_view(&self) -> Result<Instance> {
        self.shared.images.open_empty(&[])
    }

    pub(crate) fn open_with(
        &self,
        catalogue: &dyn Fn() -> Result<Catalogue>,
        guests: &BTreeSet<String>,
        memory: usize,
    ) -> Result<Opened> {
        self.shared.images.open(&Wanted { catalogue, guests, memory, caller: &self.caller })
    }

    /// Does `work` in a view, and again in a larger one for as long as it reaches a memory that the view lacks.
    pub(crate) fn reaching<T>(
        &self,
        catalogue: &dyn Fn() -> Result<Catalogue>,
        (mut guests, memory): (BTreeSet<String>, usize),
        mut work: impl FnMut(&mut Opened) -> Result<T>,
    ) -> Result<(Opened, T)> {
        for tries in 1.. {
            let mut opened = self.open_with(catalogue, &guests, memory)?;
            let error = match work(&mut opened) {
                Ok(outcome) => return Ok((opened, outcome)),
                Err(error) => error,
            };
            let known = guests.len();
            guests.extend(error.partial.needs.iter().cloned());
            if guests.len() == known {
                return Err(with_other_memories(error, &opened.catalogue));
            }
            if tries == MOST_TRIES {
                guests.extend(opened.catalogue.memories.into_iter().map(|memory| memory.name));
            }
        }
        unreachable!("there are only so many memories")
    }

    /// As `ask`, for a request that pauses after each batch.
    pub(crate) fn ask_in_batches(
        &self,
        view: &mut Instance,
        request: &Request,
        mut take: impl FnMut(Reply) -> Result<()>,
    ) -> Result<()> {
        let mut reply = self.ask(view, request)?;
        while reply.paused {
            take(reply)?;
            reply = self.ask(view, &Request::Resume { limit: 0 })?;
        }
        take(reply)
    }

    /// For our own code, which takes as long as the data is large.
    pub(crate) fn ask(&self, view: &mut Instance, request: &Request) -> Result<Reply> {
        guest::ask(view, &self.memory, request, &Watch::new(&self.caller.cancel, None))?.finished()
    }
}

/// Where an answer may not rest on the `knowledge.pl` that one would expect: in a shared store, or in the past.
pub fn warning_of_knowledge(opened: &Opened) -> Option<Warning> {
    let memory = opened.catalogue.addressed();
    if let Some(notice) = memory.home.notice_of_unread_knowledge(Some(&memory.name)) {
        return Some(WarningCode::Skipped.saying(notice));
    }
    let revision = opened.catalogue.unrecorded.filter(|_| opened.held.parts.iter().any(|part| part.has_knowledge()))?;
    Some(
        WarningCode::Skipped
            .saying(format!("Revision {revision} has no record of knowledge.pl, so today's file is used.")),
    )
}

/// The predicate may be another memory's.
fn with_other_memories(mut error: Error, catalogue: &Catalogue) -> Error {
    if let Some(group @ Group::Clauses { name, .. }) = error.unknown.as_deref() {
        let has_it =
            |memory: &&Mounted| memory.home.read(|reader| reader.ever_had(&memory.name, group)).unwrap_or_default();
        for memory in catalogue.memories[1..].iter().filter(has_it).take(3) {
            error.message += &format!(" The memory {0} has it: call {0}:{name}(…).", memory.name);
            error.partial.hints.retain(|hint| hint.code != "earlier_program");
        }
    }
    error
}

//! The pages of a query after its first.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Workspace;
use super::first_page::{DEFAULT_LIMIT, page_of};
use crate::guest::{self, Reply, Request};
use crate::images::{Opened, Part};
use crate::model::{Error, ErrorKind, Result};
use crate::paging::cursors::{self, Paused, Position, Search};
use crate::paging::{Answers, Query};
use crate::project::Catalogue;
use crate::sandbox::{Instance, Watch};

#[derive(Clone, Copy)]
struct WantedPage {
    start: Position,
    limit: u64,
    time: Duration,
}

impl Workspace {
    pub(crate) fn close_cursor(&self, cursor: &str) {
        if let Ok((id, _)) = Position::of_cursor(cursor) {
            self.shared.cursors.close(id);
        }
    }

    /// The page that a cursor names, from the facts as they were when its query began.
    pub fn next_page(&self, cursor: &str) -> Result<Answers> {
        self.next_page_with(cursor, &Query::default())
    }

    /// `again` may change the limit and the timeout, and may repeat the goal.
    pub(crate) fn next_page_with(&self, cursor: &str, again: &Query) -> Result<Answers> {
        let ((id, start), owner) = (Position::of_cursor(cursor)?, self.identity().member());
        let search = match self.shared.cursors.find(id, owner) {
            Some(search) => search,
            None => {
                let ([catalogue], query) = self.take_over(id)?.ok_or_else(cursors::expired)?;
                self.shared.cursors.keep(id, owner, Search { query, catalogue: Some(catalogue), ..Search::default() })
            }
        };
        let search = &mut *search.lock();
        if !again.goal.is_empty() && again.goal != search.query.goal {
            return Err(Error::invalid(
                "This cursor belongs to another goal. Send `cursor` alone, or the goal without it.",
            ));
        }
        let limit = again.limit.or(search.query.limit);
        let time =
            self.time_for_page(&Query { limit, timeout: again.timeout.or(search.query.timeout), ..Query::default() })?;
        let _pass = self.wait_for_slot()?;
        self.apply_rights_of_now(search)?;
        if let Some(page) = search.earlier_page(start) {
            return page;
        }
        let mut page = self.later_page(search, WantedPage { start, limit: limit.unwrap_or(DEFAULT_LIMIT), time });
        match &mut page {
            Ok(page) if page.more => page.cursor = Some(start.after(&page.answers).cursor(id)),
            _ => search.paused = None,
        }
        self.shared.cursors.note_memory(id, search.memory());
        // The goal is not to blame for these, so the cursor can be sent again.
        if !page
            .as_ref()
            .is_err_and(|error| matches!(error.kind, ErrorKind::Storage | ErrorKind::Cancelled | ErrorKind::Permission))
        {
            search.keep_page(start, &page);
        }
        page
    }

    /// A view and its pages may have what the caller can no longer read, or what has been erased.
    fn apply_rights_of_now(&self, search: &mut Search) -> Result<()> {
        let Some(catalogue) = &mut search.catalogue else { return Ok(()) };
        let allowed = catalogue.must_be_unerased().and_then(|()| catalogue.clone().readable_by(self.identity()));
        let is_gone = |error: &Error| error.kind != ErrorKind::Storage;
        if allowed.as_ref().map_or_else(is_gone, |now| catalogue.memories.iter().any(|it| now.find(&it.name).is_none()))
        {
            (search.paused, search.held, search.pages) = Default::default();
        }
        *catalogue = allowed?;
        self.note_revision(catalogue.revision);
        Ok(())
    }

    fn later_page(&self, search: &mut Search, wanted: WantedPage) -> Result<Answers> {
        let Some(mut paused) = search.paused.take_if(|paused| paused.position.given <= wanted.start.given) else {
            return self.page_from_start(search, wanted, Vec::new());
        };
        let mut reply = self.resume_at(&mut paused.view, paused.position, wanted)?;
        if let Some(error) = reply.error.take_if(|error| !error.partial.needs.is_empty() && search.catalogue.is_some())
        {
            return self.page_from_start(search, wanted, error.partial.needs);
        }
        paused
            .indexed
            .iter()
            .for_each(|image| self.shared.images.build_indexes(image, std::mem::take(&mut reply.indexes)));
        search.paused = Some(Paused { position: wanted.start.after(&reply.answers), ..paused });
        page_of(reply, &search.dialect)
    }

    /// Passes over the answers that another view has given since this one paused.
    fn resume_at(&self, view: &mut Instance, mut position: Position, wanted: WantedPage) -> Result<Reply> {
        let catching_up = Watch::new(&self.caller.cancel, Some(self.project().limits.longest_time));
        while position.given < wanted.start.given {
            let request = Request::Resume { limit: wanted.start.given - position.given };
            let mut reply = guest::ask(view, &self.memory, &request, &catching_up)?;
            position = position.after(&std::mem::take(&mut reply.answers));
            match (&reply.error, reply.paused) {
                (Some(_), _) => return Ok(reply),
                (None, false) => return Err(not_repeatable()),
                (None, true) => {}
            }
        }
        if position != wanted.start {
            return Err(not_repeatable());
        }
        let watch = Watch::new(&self.caller.cancel, Some(wanted.time));
        guest::ask(view, &self.memory, &Request::Resume { limit: wanted.limit }, &watch)
    }

    /// Runs the goal again as of its moment, with the memories that it has turned out to need.
    fn page_from_start(&self, search: &mut Search, wanted: WantedPage, needs: Vec<String>) -> Result<Answers> {
        let catalogue = Catalogue { is_past: true, ..search.catalogue.clone().ok_or_else(cursors::expired)? };
        let memory = self.memory(&catalogue.addressed().name);
        let parts = search.held.as_ref().map_or(&[][..], |held| &held.parts);
        let guests = BTreeSet::from_iter(parts.iter().map(|part| part.name.clone()).chain(needs));
        let (query, time) = (search.query.clone().limit(wanted.start.given.max(1)), self.project().limits.longest_time);
        let again = |opened: &mut Opened| {
            let is_same = |old: &Part| {
                opened.held.parts.iter().any(|new| (&new.name, &new.own_seen) == (&old.name, &old.own_seen))
            };
            if !parts.iter().all(is_same) {
                return Err(cursors::expired());
            }
            let view = (&mut opened.view, Some(&opened.catalogue));
            let first = memory.first_page(view, &query, &search.dialect, (time, None))?.finished()?;
            if !first.paused {
                return Err(not_repeatable());
            }
            page_of(
                memory.resume_at(&mut opened.view, Position::default().after(&first.answers), wanted)?,
                &search.dialect,
            )
        };
        let (opened, page) =
            memory.reaching(&|| Ok(catalogue.clone()), (guests, self.project().limits.memory), again)?;
        search.pause(opened, wanted.start.after(&page.answers));
        Ok(page)
    }
}

fn not_repeatable() -> Error {
    ErrorKind::NotFound.because(
        "This cursor has expired: its goal had to run again, and did not give the same answers, as one that uses \
         random numbers or the clock will not. Ask again, with a limit that has room for all the answers.",
    )
}

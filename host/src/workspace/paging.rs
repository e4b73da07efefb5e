//! The pages of a query after its first.

use std::collections::BTreeSet;
use std::time::Duration;

use super::cursors::{self, Paused};
use super::query::{DEFAULT_LIMIT, page_of};
use super::{Answers, Query, Workspace};
use crate::guest::{self, Request};
use crate::images::{Opened, Part};
use crate::model::{Error, Result};
use crate::project::Catalogue;
use crate::sandbox::{Instance, Watch};

impl Workspace {
    pub(crate) fn close_cursor(&self, cursor: &str) {
        self.shared.cursors.close(cursor);
    }

    /// The page that a cursor names, from the facts as they were when its query began.
    pub fn next_page(&self, cursor: &str) -> Result<Answers> {
        self.next_page_with(cursor, &Query::default())
    }

    /// `again` may change the limit and the timeout, and may repeat the goal.
    pub(crate) fn next_page_with(&self, cursor: &str, again: &Query) -> Result<Answers> {
        let (id, number, search) = self.shared.cursors.find(cursor)?;
        let search = &mut *search.lock();
        if !again.goal.is_empty() && again.goal != search.query.goal {
            return Err(Error::invalid(
                "This cursor belongs to another goal. Send `cursor` alone, or the goal without it.",
            ));
        }
        let sizes = Query {
            limit: again.limit.or(search.query.limit),
            timeout: again.timeout.or(search.query.timeout),
            ..Query::default()
        };
        let time = self.time_for_page(&sizes)?;
        let _pass = self.shared.running.enter(&self.caller.cancel)?;
        if let Some(Err(erased)) = search.catalogue.as_ref().map(Catalogue::must_be_unerased) {
            self.shared.cursors.close(cursor);
            return Err(erased);
        }
        let is_next = number == search.next_page_number();
        let Some(mut paused) = search.paused.take_if(|_| is_next) else {
            return search.earlier_page(number);
        };

        let mut page = self.later_page(&mut paused, &search.query, sizes.limit.unwrap_or(DEFAULT_LIMIT), time);
        if let Ok(page @ Answers { more: true, .. }) = &mut page {
            page.cursor = Some(cursors::cursor(id, number + 1));
            search.paused = Some(paused);
        }
        self.shared.cursors.note_memory(id, search.paused.as_ref().map_or(0, |paused| paused.view.size()));
        search.keep_page(&page);
        page
    }

    fn later_page(&self, paused: &mut Paused, query: &Query, limit: u64, time: Duration) -> Result<Answers> {
        let resume = |view: &mut Instance, limit| {
            guest::ask(view, &self.memory, &Request::Resume { limit }, &Watch::new(&self.caller.cancel, Some(time)))
        };
        let mut reply = resume(&mut paused.view, limit)?;
        let needs = reply.error.as_ref().map(|error| error.partial.needs.clone()).unwrap_or_default();
        let Some(basis) = paused.basis.as_ref().filter(|_| !needs.is_empty()) else {
            paused
                .basis
                .iter()
                .for_each(|basis| self.shared.images.build_indexes(&basis.indexed, std::mem::take(&mut reply.indexes)));
            paused.later_limits.push(limit);
            return page_of(reply, &paused.dialect);
        };
        // The search has reached another memory, so it starts over with that one, as of the same moment.
        let (memory, catalogue) =
            (self.memory(&basis.catalogue.addressed().name), Catalogue { is_past: true, ..basis.catalogue.clone() });
        let guests = BTreeSet::from_iter(basis.held.parts.iter().map(|part| part.name.clone()).chain(needs));
        let again = |opened: &mut Opened| {
            let is_same = |old: &Part| {
                opened.held.parts.iter().any(|new| (&new.name, &new.own_seen) == (&old.name, &old.own_seen))
            };
            if !basis.held.parts.iter().all(is_same) {
                return Err(cursors::expired());
            }
            let mut reply =
                memory.first_page((&mut opened.view, Some(&opened.catalogue)), query, &paused.dialect, (time, None))?;
            for limit in paused.later_limits.iter().chain([&limit]) {
                if !reply.finished()?.paused {
                    return Err(cursors::expired());
                }
                reply = resume(&mut opened.view, *limit)?;
            }
            page_of(reply, &paused.dialect)
        };
        let (opened, page) =
            memory.reaching(&|| Ok(catalogue.clone()), (guests, self.project().limits.memory), again)?;
        let (view, basis) = cursors::split(opened);
        (paused.view, paused.basis) = (view, Some(basis));
        paused.later_limits.push(limit);
        Ok(page)
    }
}

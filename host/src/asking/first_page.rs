//! Running a goal.

use std::time::Duration;

use super::Workspace;
use super::views::warning_of_knowledge;
use crate::guest::{Dialect, Reply, Request, Sharing};
use crate::images::Opened;
use crate::model::{Error, Result, WarningCode, first_hints, first_warnings};
use crate::paging::cursors::{self, Paused, Position, Search};
use crate::paging::{Answers, Query};
use crate::project::Catalogue;
use crate::sandbox::{Instance, Watch};

pub const DEFAULT_LIMIT: u64 = 20;

impl Workspace {
    /// Runs a goal in a view of its own. Nothing that it does outlasts the call.
    pub fn query(&self, query: &Query) -> Result<Answers> {
        self.begin_search(query, &Dialect::default(), |id, catalogues| self.hand_over(id, catalogues, query))
    }

    /// Its cursor works in this process only.
    pub(crate) fn query_in(&self, query: &Query, dialect: &Dialect) -> Result<Answers> {
        self.begin_search(query, dialect, |_, _| Ok(()))
    }

    fn begin_search(
        &self,
        query: &Query,
        dialect: &Dialect,
        publish: impl FnOnce(u64, &[Catalogue]) -> Result<()>,
    ) -> Result<Answers> {
        let time = self.time_for_page(query)?;
        let _pass = self.wait_for_slot()?;
        let (mut search, start) = (Search::default(), Position::default());
        let mut page = if dialect.alone {
            let mut view = self.open_empty_view()?;
            let page = page_of(self.first_page((&mut view, None), query, dialect, (time, None))?, dialect)?;
            search.paused = Some(Paused { view, position: start.after(&page.answers), indexed: None });
            page
        } else {
            let (opened, page) = self.page_from_memory(query, dialect, time)?;
            if page.more {
                search.catalogue = Some(opened.catalogue.clone());
                search.pause(opened, start.after(&page.answers));
            }
            page
        };
        if let Some(paused) = search.paused.as_ref().filter(|_| page.more) {
            let id = cursors::new_id();
            publish(id, search.catalogue.as_slice())?;
            page.cursor = Some(paused.position.cursor(id));
            let search = Search { query: query.clone(), dialect: dialect.clone(), ..search };
            self.shared.cursors.keep(id, self.identity().member(), search);
        }
        Ok(page)
    }

    /// A goal that needs a `shared` table stops, and runs again once the image has that.
    pub(crate) fn page_from_memory(
        &self,
        query: &Query,
        dialect: &Dialect,
        time: Duration,
    ) -> Result<(Opened, Answers)> {
        let (images, mut stops_left) = (&self.shared.images, 2);
        let is_plain = query.program.is_none() && query.without.is_none() && dialect.directives.is_empty();
        loop {
            let share = is_plain.then_some(if stops_left > 0 { Sharing::Stop } else { Sharing::Tell });
            let (opened, page) = self.reaching_for(query, |opened| {
                let view = (&mut opened.view, Some(&opened.catalogue));
                let mut reply = self.first_page(view, query, dialect, (time, share))?;
                let tables = std::mem::take(&mut reply.shared_tables);
                if share == Some(Sharing::Stop) && !tables.is_empty() {
                    let must_ask_again =
                        images.complete_now(opened, tables, &Watch::new(&self.caller.cancel, Some(time)))?;
                    stops_left = if must_ask_again { stops_left - 1 } else { 0 };
                    return Ok(None);
                }
                images.complete_later(opened, tables.into_iter().filter(|_| reply.error.is_none()).collect(), time);
                images.build_indexes(&opened.indexed(), std::mem::take(&mut reply.indexes));
                reply.warnings.extend(warning_of_knowledge(opened));
                page_of(reply, dialect).map(Some)
            })?;
            if let Some(page) = page {
                return Ok((opened, page));
            }
        }
    }

    pub(crate) fn first_page(
        &self,
        view: (&mut Instance, Option<&Catalogue>),
        query: &Query,
        dialect: &Dialect,
        (time, share): (Duration, Option<Sharing>),
    ) -> Result<Reply> {
        let question = &self.question(query, dialect)?;
        let request = Request::Query { question, limit: query.limit.unwrap_or(DEFAULT_LIMIT), share };
        self.ask_under_program(view, (query, question), &request, &Watch::new(&self.caller.cancel, Some(time)))
    }

    /// Up to the query's limit, however many pages that takes, and with no cursor.
    pub(crate) fn answers_up_to_limit(&self, query: &Query, dialect: &Dialect) -> Result<Answers> {
        let mut all = self.query_in(query, dialect)?;
        while let Some(cursor) = all.cursor.take() {
            let missing = query.limit.unwrap_or(DEFAULT_LIMIT).saturating_sub(all.answers.len() as u64);
            let page = (missing > 0).then(|| self.next_page_with(&cursor, &Query::default().limit(missing)));
            match page {
                Some(Ok(page)) => {
                    all.answers.extend(page.answers);
                    all.warnings.extend(page.warnings);
                    all.hints.extend(page.hints);
                    all.output += &page.output;
                    (all.status, all.more, all.cursor) = (page.status, page.more, page.cursor);
                }
                Some(Err(mut error)) => {
                    all.answers.extend_from_slice(error.answers());
                    error.partial.answers = Some(all.answers);
                    error.partial.output.insert_str(0, &all.output);
                    return Err(error);
                }
                None => {}
            }
            if all.cursor.is_none() {
                self.close_cursor(&cursor);
            }
        }
        Ok(all)
    }

    pub(crate) fn time_for_page(&self, query: &Query) -> Result<Duration> {
        if query.limit == Some(0) {
            return Err(Error::invalid("limit must be at least 1."));
        }
        self.project().limits.time_for(query.timeout)
    }
}

pub fn page_of(mut reply: Reply, dialect: &Dialect) -> Result<Answers> {
    let answers = std::mem::take(&mut reply.answers);
    reply.warnings.retain(|warning| !dialect.terse || matches!(warning.code, WarningCode::Cut | WarningCode::Skipped));
    match reply.finished() {
        Ok(reply) => Ok(Answers {
            status: reply.status()?,
            answers,
            more: reply.paused,
            cursor: None,
            output: reply.output,
            warnings: first_warnings(reply.warnings),
            hints: first_hints(reply.hints),
        }),
        Err(mut error) => {
            if error.kind.is_stop() || !answers.is_empty() {
                error.partial.answers = Some(answers);
            }
            Err(error)
        }
    }
}

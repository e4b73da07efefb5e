//! Running a goal, and paging through its answers.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::images::Opened;
use super::limits::check_call_text;
use super::reading::PROLOG_FILES;
use super::roots::Roots;
use super::{Term, Workspace, cursors};
use crate::error::{Error, Result};
use crate::sandbox::{Instance, Request, Watch};

const DEFAULT_LIMIT: u64 = 20;

/// Variable names and their values. `_constraints` lists residual goals.
pub type Answer = serde_json::Map<String, serde_json::Value>;

/// `False` only ever means that the search ended with no proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Truth {
    True,
    False,
    /// Neither, under the well-founded semantics.
    Undefined,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Values {
    #[default]
    Text,
    Json,
    /// Text that can stand after `X = `.
    Toplevel,
    /// With the variables that are unbound or start with `_` too.
    EveryText,
    EveryJson,
}

/// A goal, and what to run it against.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Query {
    pub(crate) goal: String,
    /// Instead of `goal`, for a goal whose values must never be read as Prolog.
    pub(crate) goal_data: Option<Term>,
    /// Text in `goal` that is not a goal is this predicate's arguments.
    pub(crate) predicate: Option<String>,
    /// Goals to run before the program is read.
    pub(crate) directives: Vec<Term>,
    /// The program is this file's text, and stands alone: no memory is loaded. See `with_rules_file`.
    pub(crate) program_label: Option<String>,
    /// The first page is empty, and only says that the goal could be read.
    pub(crate) paused: bool,
    /// An unknown predicate fails, with a warning.
    pub(crate) lenient: bool,
    pub(crate) program: Option<String>,
    pub(crate) without: Option<String>,
    #[serde(skip)]
    pub(crate) at: Option<String>,
    pub(crate) values: Values,
    pub(crate) limit: Option<u64>,
    #[serde(skip)]
    pub(crate) timeout: Option<Duration>,
}

impl Query {
    pub fn new(goal: impl Into<String>) -> Self {
        Self { goal: goal.into(), ..Self::default() }
    }

    /// Clauses and directives laid over the memory, for this call only.
    pub fn program(mut self, program: impl Into<String>) -> Self {
        self.program = Some(program.into());
        self
    }

    /// Patterns of clauses to hide, for this call only.
    pub fn without(mut self, patterns: impl Into<String>) -> Self {
        self.without = Some(patterns.into());
        self
    }

    /// Asks as of a revision or a snapshot.
    pub fn at(mut self, revision_or_snapshot: impl ToString) -> Self {
        self.at = Some(revision_or_snapshot.to_string());
        self
    }

    /// The most answers on a page; 20 unless set.
    pub fn limit(mut self, limit: u64) -> Self {
        self.limit = Some(limit);
        self
    }

    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Values as JSON data, and not as Prolog text.
    pub fn json_values(mut self) -> Self {
        self.values = Values::Json;
        self
    }
}

/// One page of a goal's answers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answers {
    pub status: Truth,
    pub answers: Vec<Answer>,
    /// False only when the search is known to have ended.
    pub more: bool,
    /// For [`Workspace::next_page`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Workspace {
    /// Runs a goal in a view of its own. Nothing that it does outlasts the call.
    pub fn query(&self, query: &Query) -> Result<Answers> {
        let time = self.time_for_page(query)?;
        let _pass = self.shared.running.enter(&self.cancel)?;
        let (Opened { mut view, .. }, mut fields) = self.prepare("query", query)?;
        fields["limit"] = query.limit.unwrap_or(DEFAULT_LIMIT).into();
        let mut page = self.run_page(&mut view, &Request::new(&fields), time)?;
        if page.more {
            let query = Query { program: None, ..query.clone() };
            page.cursor = Some(self.shared.cursors.open(view, query));
        }
        Ok(page)
    }

    /// Up to the query's limit, however many pages that takes, and with no cursor.
    pub(crate) fn answers_up_to_limit(&self, query: &Query) -> Result<Answers> {
        let mut all = self.query(query)?;
        while let Some(cursor) = all.cursor.take() {
            let missing = query.limit.unwrap_or(DEFAULT_LIMIT).saturating_sub(all.answers.len() as u64);
            let page = (missing > 0).then(|| self.next_page_with(&cursor, &Query::default().limit(missing)));
            match page {
                Some(Ok(page)) => {
                    all.answers.extend(page.answers);
                    all.warnings.extend(page.warnings);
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

    /// The file must be in the project, since `hornbox.toml` names it. It is read again at each call.
    pub(crate) fn with_rules_file(&self, query: Query, path: &str) -> Result<Query> {
        let project = &self.home().folder;
        let file = Roots::only(project, project)?.read(path.as_ref(), PROLOG_FILES)?;
        Ok(Query {
            program: Some(crate::text::decode(&file.label, &file.bytes)?),
            program_label: Some(file.label),
            ..query
        })
    }

    pub(crate) fn close_cursor(&self, cursor: &str) {
        self.shared.cursors.close(cursor);
    }

    /// A view for the query, and the request that asks it.
    pub(super) fn prepare(&self, operation: &str, query: &Query) -> Result<(Opened, Value)> {
        check_call_text([&query.goal].into_iter().chain(&query.program).chain(&query.without))?;
        let opened = match query.program_label {
            Some(_) => self.open_empty_view()?,
            None => self.open_view(query.at.as_deref(), self.shared.limits.memory)?,
        };
        let mut fields = json!(query);
        fields["op"] = operation.into();
        fields["memory"] = self.memory.clone().into();
        fields["packs"] = self.shared.packs.clone().into();
        Ok((opened, fields))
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
        let _pass = self.shared.running.enter(&self.cancel)?;
        let is_next = number == search.next_page_number();
        let Some(mut view) = search.view.take_if(|_| is_next) else {
            return search.earlier_page(number);
        };

        let request = Request::new(&json!({"limit": sizes.limit.unwrap_or(DEFAULT_LIMIT)}));
        let mut page = self.run_page(&mut view, &request, time);
        if let Ok(page @ Answers { more: true, .. }) = &mut page {
            page.cursor = Some(cursors::cursor(id, number + 1));
            search.view = Some(view);
        }
        let memory = search.view.as_ref().map_or(0, Instance::size);
        self.shared.cursors.note_memory(id, memory);
        search.keep_page(&page);
        page
    }

    fn time_for_page(&self, query: &Query) -> Result<Duration> {
        if query.limit == Some(0) {
            return Err(Error::invalid("limit must be at least 1."));
        }
        self.shared.limits.time_for(query.timeout)
    }

    fn run_page(&self, view: &mut Instance, request: &Request, time: Duration) -> Result<Answers> {
        let mut reply = view.run(request, &Watch::new(&self.cancel, Some(time)))?;
        let answers = reply.take("answer")?;
        self.build_indexes(reply.take("index")?);
        match reply.finished() {
            Ok(mut reply) => Ok(Answers {
                status: reply.take_one("status")?,
                answers,
                more: reply.paused,
                cursor: None,
                output: reply.output,
                warnings: reply.warnings,
            }),
            Err(mut error) => {
                if error.kind.is_stop() || !answers.is_empty() {
                    error.partial.answers = Some(answers);
                }
                Err(error)
            }
        }
    }
}

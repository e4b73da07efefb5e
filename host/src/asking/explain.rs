//! Why a goal holds or does not, and checks of a memory. The guest does both; we supply the sources.

use serde::Serialize;
use serde_json::Value;

use super::Workspace;
use super::views::warning_of_knowledge;
use crate::guest::{self, Dialect, Explaining, Question, Reply, Request};
use crate::images::Opened;
use crate::model::{Error, Hint, Problem, Result, Truth, Violation, Warning, WarningCode, first_hints, first_warnings};
use crate::paging::Query;
use crate::sandbox::Watch;

/// Each level is two levels of JSON, and parsers commonly refuse more than 128.
pub const DEEPEST_EXPLANATION: u64 = 50;

/// How an explanation is written.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// One indented line for each step.
    #[default]
    Text,
    /// The same lines, joined by box-drawing characters.
    Tree,
    Json,
    Mermaid,
    /// The lines of `Text`, with each step as a sentence.
    Words,
}

/// How to explain a [`Query`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Explain {
    pub(crate) format: Format,
    pub(crate) depth: Option<u64>,
    /// `functional` writes goals without operators.
    pub(crate) notation: Option<&'static str>,
    /// The reference of a folded step.
    #[serde(skip)]
    pub(crate) open: Option<String>,
    #[serde(skip)]
    pub(crate) with_view: bool,
}

impl Explain {
    pub fn new(format: Format) -> Self {
        Self { format, ..Self::default() }
    }

    /// The levels to show before folding: 12 unless set, and at most 50.
    pub fn depth(mut self, depth: u64) -> Self {
        self.depth = Some(depth);
        self
    }
}

/// A proof of the goal's first answer, or how far each attempt got.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    pub status: Truth,
    /// For all formats but JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<Value>,
    /// The tree for the proof view.
    #[serde(skip)]
    pub(crate) view: Option<Value>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
}

/// What `check` found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Checked {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub violations: Vec<Violation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
}

impl Checked {
    /// No violation, and no problem worse than a warning.
    pub fn passed(&self) -> bool {
        self.violations.is_empty() && self.problems.iter().all(|problem| problem.severity == "warning")
    }
}

impl Workspace {
    /// The status is the one that [`Workspace::query`] gives.
    pub fn explain(&self, query: &Query, how: &Explain) -> Result<Explanation> {
        if how.depth.is_some_and(|depth| depth > DEEPEST_EXPLANATION) {
            return Err(Error::invalid(format!(
                "depth can be at most {DEEPEST_EXPLANATION}. To see further, `open` a folded step."
            )));
        }
        let format = match how.format {
            Format::Text => "text",
            Format::Tree => "tree",
            Format::Json => "json",
            Format::Mermaid => "mermaid",
            Format::Words => "words",
        };
        // An opened step would be folded again at once.
        let depth = how.depth.map(|depth| depth.max(how.open.is_some().into()));
        let how = &Explaining { format, depth, notation: how.notation, open: how.open.clone(), view: how.with_view };
        let ask = |known_false| {
            self.ask_with_citations(query, &|question, assumptions, ask| {
                ask(&Request::Explain { question, how, assumptions, known_false })
            })
        };
        let (_, mut first, mut last) = ask(false)?;
        if first.spoiled {
            let (output, warnings) = (first.output, first.warnings);
            (_, first, last) = ask(true)?;
            (first.output, first.warnings) = (output, warnings);
        }
        let reply = last.as_mut().unwrap_or(&mut first);
        let (explanation, tree, view, hints) =
            (reply.explanation.take(), reply.tree.take(), reply.view.take(), std::mem::take(&mut reply.hints));
        Ok(Explanation {
            status: first.status()?,
            explanation,
            tree,
            view,
            output: first.output,
            warnings: first_warnings(first.warnings),
            hints: first_hints(first.hints.into_iter().chain(hints)),
        })
    }

    /// Checks the memory, with `program` laid over it.
    pub fn check(&self, program: Option<&str>) -> Result<Checked> {
        self.check_under(Query { program: program.map(str::to_owned), ..Query::default() })
    }

    /// Only the query's program counts.
    pub(crate) fn check_under(&self, query: Query) -> Result<Checked> {
        let query = query.timeout(self.project().limits.longest_time);
        let (_, mut reply, last) = self
            .ask_with_citations(&query, &|question, assumptions, ask| ask(&Request::Check { question, assumptions }))?;
        let mut warnings = std::mem::take(&mut reply.warnings);
        let mut reply = last.unwrap_or(reply);
        warnings.append(&mut reply.warnings);
        // These are listed among the problems.
        warnings.retain(|warning| {
            !matches!(warning.code, WarningCode::Singleton | WarningCode::Shadowed | WarningCode::Skipped)
        });
        let hints = first_hints(reply.hints);
        Ok(Checked {
            violations: reply.violations,
            problems: reply.problems,
            warnings: first_warnings(warnings),
            hints,
        })
    }

    /// There is a second reply when the first asked where some remembered clauses came from.
    pub(crate) fn ask_with_citations(&self, query: &Query, send: &Sender) -> Result<(Opened, Reply, Option<Reply>)> {
        let time = self.project().limits.time_for(query.timeout)?;
        let _pass = self.wait_for_slot()?;
        let work = |opened: &mut Opened| {
            let (watch, dialect) = (Watch::new(&self.caller.cancel, Some(time)), Dialect::default());
            let (question, assumptions) = (self.question(query, &dialect)?, has_assumptions(opened)?);
            let mut ask = |request: &Request| {
                self.ask_under_program((&mut opened.view, Some(&opened.catalogue)), (query, &question), request, &watch)
            };
            let mut first = send(&question, assumptions, &mut ask)?.finished()?;
            first.warnings.extend(warning_of_knowledge(opened));
            self.shared.images.build_indexes(&opened.indexed(), std::mem::take(&mut first.indexes));
            let last = self.answer_citations(opened, &mut first, &watch)?;
            Ok((first, last))
        };
        self.reaching_for(query, work).map(|(opened, (first, last))| (opened, first, last))
    }

    pub(crate) fn answer_citations(
        &self,
        opened: &mut Opened,
        first: &mut Reply,
        watch: &Watch,
    ) -> Result<Option<Reply>> {
        let Some(questions) = first.cite.take() else { return Ok(None) };
        let request = Request::Cited { citations: self.citations(&opened.catalogue, &questions)? };
        guest::ask(&mut opened.view, &self.memory, &request, &watch.restarted())?.finished().map(Some)
    }
}

/// Makes a request of the question and of whether any memory has assumptions, and passes it on.
pub type Sender<'a> = dyn Fn(&Question, bool, &mut dyn FnMut(&Request) -> Result<Reply>) -> Result<Reply> + 'a;

pub fn has_assumptions(opened: &Opened) -> Result<bool> {
    for memory in opened.held.parts.iter().filter_map(|part| opened.catalogue.find(&part.name)) {
        if memory.home.read(|reader| reader.ever_assumed(&memory.name))? {
            return Ok(true);
        }
    }
    Ok(false)
}

//! Why a goal holds or does not, and checks of a memory. The guest does both; we supply the sources.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::images::Opened;
use super::{Query, Truth, Workspace};
use crate::error::{Error, Result};
use crate::sandbox::{Reply, Watch};

/// Each level is two levels of JSON, and parsers commonly refuse more than 128.
pub const DEEPEST_EXPLANATION: u64 = 50;
const CITED_SUPPORTS: usize = 3;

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
}

/// How to explain a [`Query`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Explain {
    pub(crate) format: Format,
    pub(crate) depth: Option<u64>,
    /// `functional` writes goals without operators.
    pub(crate) notation: Option<&'static str>,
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
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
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
    pub warnings: Vec<String>,
}

impl Checked {
    /// No violation, and no problem worse than a warning.
    pub fn passed(&self) -> bool {
        self.violations.is_empty() && self.problems.iter().all(|problem| problem.severity == "warning")
    }
}

/// A solution of `integrity_violation/1`, and its proof.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    pub violation: String,
    pub explanation: String,
}

/// Something wrong in the rules themselves.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    pub kind: String,
    /// `error` or `warning`.
    pub severity: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Workspace {
    /// The status is the one that [`Workspace::query`] gives.
    pub fn explain(&self, query: &Query, how: &Explain) -> Result<Explanation> {
        if how.depth.is_some_and(|depth| depth > DEEPEST_EXPLANATION) {
            return Err(Error::invalid(format!(
                "depth can be at most {DEEPEST_EXPLANATION}. To see further, explain a folded goal."
            )));
        }
        let (mut first, mut last) = self.ask_with_citations("explain", query, json!(how))?;
        if first.take_last("spoiled")?.unwrap_or(false) {
            let mut again = json!(how);
            again["known_false"] = true.into();
            let (output, warnings) = (first.output, first.warnings);
            (first, last) = self.ask_with_citations("explain", query, again)?;
            (first.output, first.warnings) = (output, warnings);
        }
        let status = first.take_one("status")?;
        let reply = last.as_mut().unwrap_or(&mut first);
        Ok(Explanation {
            status,
            explanation: reply.take_last("explanation")?,
            tree: reply.take_last("tree")?,
            output: first.output,
            warnings: first.warnings,
        })
    }

    /// Checks the memory, with `program` laid over it.
    pub fn check(&self, program: Option<&str>) -> Result<Checked> {
        let query = Query {
            program: program.map(str::to_owned),
            timeout: Some(self.shared.limits.longest_time),
            ..Query::default()
        };
        let (mut reply, last) = self.ask_with_citations("check", &query, json!({}))?;
        let mut warnings = std::mem::take(&mut reply.warnings);
        let mut reply = last.unwrap_or(reply);
        warnings.append(&mut reply.warnings);
        // These are listed among the problems.
        warnings.retain(|warning| !warning.contains(": singleton variable ") && !warning.contains(" now hides "));
        Ok(Checked { violations: reply.take("violation")?, problems: reply.take("problem")?, warnings })
    }

    /// There is a second reply when the first asked where some stored clauses came from.
    fn ask_with_citations(&self, operation: &str, query: &Query, more: Value) -> Result<(Reply, Option<Reply>)> {
        let time = self.shared.limits.time_for(query.timeout)?;
        let _pass = self.shared.running.enter(&self.cancel)?;
        let (mut opened, mut fields) = self.prepare(operation, query)?;
        for (name, value) in more.as_object().into_iter().flatten() {
            fields[name] = value.clone();
        }
        fields["assumptions"] = self.has_assumptions(&opened)?.into();
        let watch = Watch::new(&self.cancel, Some(time));
        let mut first = self.ask(&mut opened.view, fields, &watch)?;
        self.build_indexes(first.take("index")?);
        let Some(questions) = first.take_last::<Vec<(String, String)>>("cite")? else {
            return Ok((first, None));
        };
        let citations = questions.iter().map(|(memory, canonical)| self.citation(&opened, memory, canonical));
        let request = json!({"op": "cited", "citations": citations.collect::<Result<Vec<_>>>()?});
        let last = self.ask(&mut opened.view, request, &watch.restarted())?;
        Ok((first, Some(last)))
    }

    fn has_assumptions(&self, opened: &Opened) -> Result<bool> {
        for memory in &opened.memories {
            if self.home_of(memory.state.scope)?.read(|reader| reader.ever_assumed(&memory.state.name))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn citation(&self, opened: &Opened, memory: &str, canonical: &str) -> Result<Value> {
        let memory = opened.memories.iter().find(|mounted| mounted.state.name == memory);
        let provenance = memory.map(|memory| self.provenance(memory, canonical)).transpose()?.unwrap_or_default();
        let supports = provenance.supports.iter();
        let mut sources: Vec<&str> = supports.clone().filter_map(|support| support.source.as_deref()).collect();
        let assumed: Option<Vec<&str>> = supports.map(|support| support.assumption.as_deref()).collect();
        let mut assumptions = assumed.unwrap_or_default();
        for names in [&mut sources, &mut assumptions] {
            names.dedup();
            if names.len() > CITED_SUPPORTS {
                names.splice(CITED_SUPPORTS.., ["…"]);
            }
        }
        Ok(json!({"sources": sources, "assumptions": assumptions, "text": provenance.text}))
    }
}

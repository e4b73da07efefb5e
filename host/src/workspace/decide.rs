//! Deciding a goal while some facts are not known. The guest does all the reasoning.

use serde::Serialize;

use crate::asking::Workspace;
use crate::guest::{Decision, Request};
use crate::model::{Hint, Result, Warning, first_hints, first_warnings};
use crate::paging::Query;
use crate::project::Catalogue;
use crate::sandbox::garbled;
use crate::tables::reading::readings;

/// Whether a goal holds, whatever the answers to the open questions are.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Decided {
    #[serde(flatten)]
    pub decision: Decision,
    /// With `at`, it gives the same decision again.
    pub revision: u64,
    pub warnings: Vec<Warning>,
    pub hints: Vec<Hint>,
}

impl Workspace {
    /// Runs a goal under all the answers that its `askable` facts could have.
    pub fn decide(&self, query: &Query) -> Result<Decided> {
        self.decide_given(query, &[])
    }

    /// `typed` has the goals of earlier questions, each with a person's answer, such as `yes` or `12.50`.
    pub fn decide_given(&self, query: &Query, typed: &[(String, String)]) -> Result<Decided> {
        let readings = &serde_json::json!(readings(typed.iter().map(|(_, text)| text.as_str())));
        let (opened, mut first, last) =
            self.ask_with_citations(query, &|question, _, ask| ask(&Request::Decide { question, typed, readings }))?;
        let (warnings, hints) = (std::mem::take(&mut first.warnings), std::mem::take(&mut first.hints));
        let reply = last.unwrap_or(first);
        Ok(Decided {
            decision: *reply.decision.ok_or_else(|| garbled("it has no decision"))?,
            revision: latest_revision(&opened.catalogue),
            warnings: first_warnings(warnings),
            hints: first_hints(hints.into_iter().chain(reply.hints)),
        })
    }
}

/// Of any memory in the same store, since a rule may read the others.
fn latest_revision(catalogue: &Catalogue) -> u64 {
    let beside = catalogue.memories.iter().filter(|memory| memory.scope == catalogue.addressed().scope);
    beside.map(|memory| memory.head.revision).max().unwrap_or_default()
}

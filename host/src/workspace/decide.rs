//! Deciding a goal while some facts are not known. The guest does all the reasoning.

use serde::Serialize;

use super::{Query, Workspace};
use crate::guest::{Decision, Request};
use crate::model::{Hint, Result, first_hints, messages};
use crate::project::Catalogue;
use crate::sandbox::garbled;

#[derive(Serialize)]
pub struct Decided {
    #[serde(flatten)]
    pub decision: Decision,
    /// With `at`, it gives the same decision again.
    pub revision: u64,
    pub warnings: Vec<String>,
    pub hints: Vec<Hint>,
}

impl Workspace {
    /// `typed` has the goals of earlier questions, each with a person's answer.
    pub(crate) fn decide(&self, query: &Query, typed: &[(String, String)]) -> Result<Decided> {
        let (opened, mut first, last) =
            self.ask_with_citations(query, &|question, _, ask| ask(&Request::Decide { question, typed }))?;
        let (warnings, hints) = (std::mem::take(&mut first.warnings), std::mem::take(&mut first.hints));
        let reply = last.unwrap_or(first);
        Ok(Decided {
            decision: *reply.decision.ok_or_else(|| garbled("it has no decision"))?,
            revision: latest_revision(&opened.catalogue),
            warnings: messages(warnings),
            hints: first_hints(hints.into_iter().chain(reply.hints)),
        })
    }
}

/// Of any memory in the same store, since a rule may read the others.
fn latest_revision(catalogue: &Catalogue) -> u64 {
    let beside = catalogue.memories.iter().filter(|memory| memory.scope == catalogue.addressed().scope);
    beside.map(|memory| memory.head.revision).max().unwrap_or_default()
}

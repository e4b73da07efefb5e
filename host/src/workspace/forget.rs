//! Removing clauses. They are closed and not erased, so `restore` can bring them back.

use serde_json::{Value, json};

use super::limits::check_call_text;
use super::{Workspace, Written};
use crate::error::{Error, ErrorKind, Result};

/// What to forget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Forget {
    /// The clauses that unify with these patterns, whatever supports them. A pattern with no body
    /// matches facts only; `Head :- _` matches rules as well.
    Pattern(String),
    /// The support that a label or a loaded file gives. A clause stays while it has another.
    Source(String),
    /// The support that an assumption gives.
    Assumption(String),
}

impl Workspace {
    /// By source or assumption, this needs no sandbox, and so works on a memory that cannot be loaded.
    pub fn forget(&self, what: &Forget) -> Result<Written> {
        let outcome = match what {
            Forget::Pattern(patterns) => {
                check_call_text([patterns])?;
                return self.forget_matches(patterns, json!({"text": patterns}));
            }
            Forget::Source(source) => self.revise("forget", &format!("source {source}"), |revision| {
                for label in [source.clone()].into_iter().chain(self.shared.roots.possible_labels(source)) {
                    if revision.withdraw_source(&label)? {
                        return Ok(Vec::new());
                    }
                }
                Err(unknown("source", source, revision.reader().sources(&self.memory)?))
            }),
            Forget::Assumption(name) => self.revise("forget", &format!("assumption {name}"), |revision| match revision
                .withdraw_assumption(
                name,
            )? {
                true => Ok(Vec::new()),
                false => Err(unknown("assumption", name, revision.reader().assumptions(&self.memory)?)),
            }),
        };
        Ok(outcome?.0)
    }

    /// `request` has the patterns, as `text` or as `data`.
    pub(super) fn forget_matches(&self, detail: &str, mut request: Value) -> Result<Written> {
        self.writable_home()?;
        self.warm_up_sandbox()?;
        request["label"] = "pattern".into();
        let outcome = self.revise("forget", detail, |revision| {
            let mut opened = self.open_view(None, self.shared.limits.memory)?;
            self.remove_matches(&mut opened, revision, request)
        });
        Ok(outcome?.0)
    }
}

fn unknown(what: &str, name: &str, known: Vec<String>) -> Error {
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    ErrorKind::NotFound.because(format!(
        "No clause has the {what} `{name:.200}`, so nothing was changed. This memory has: {known:.1000}."
    ))
}

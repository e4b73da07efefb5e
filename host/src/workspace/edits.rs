//! Writes and questions with the semantics of `assertz/1` and `retract/1`, one clause at a time.

use serde_json::json;

use super::limits::{check_call_text, check_label};
use super::writing::Intake;
use super::{Workspace, Written};
use crate::error::{Error, Result};
use crate::store::{Origin, Repeats, Support};

/// Which clauses a text stands for.
#[derive(Clone, Copy)]
pub enum Matching<'a> {
    /// The first clause that unifies, as `retract/1` has it.
    First(&'a str),
    /// Facts and rules whose head unifies, as `retractall/1` has it.
    Head(&'a str),
    /// Those with the same name, arity and first argument.
    Key(&'a str),
}

impl Matching<'_> {
    fn request(self, label: &str) -> serde_json::Value {
        match self {
            Self::First(text) => json!({"label": label, "text": text, "most": 1}),
            Self::Head(text) => json!({"label": label, "text": text, "widen": "head"}),
            Self::Key(text) => json!({"label": label, "text": text, "widen": "key"}),
        }
    }
}

/// A clause to add at the end, even when it is there already.
#[derive(Default)]
pub struct Append<'a> {
    pub clause: &'a str,
    pub facts_only: bool,
    /// `Matching::First` must find its clause.
    pub replacing: Option<Matching<'a>>,
    pub source: Option<&'a str>,
    /// A fact that is there already only gains this support.
    pub assumption: Option<&'a str>,
}

impl Workspace {
    pub(crate) fn append(&self, append: &Append) -> Result<Written> {
        check_call_text([&append.clause.to_owned()])?;
        append.assumption.map_or(Ok(()), |name| check_label("assumption", name))?;
        let intake = Intake {
            action: "remember",
            detail: append.clause,
            origin: Origin {
                source: append.source.map(str::to_owned),
                assumption: append.assumption.map(str::to_owned),
                loaded: None,
            },
            repeats: if append.assumption.is_some() { Repeats::Skip } else { Repeats::Keep },
            replace: append
                .replacing
                .map(|matching| (matching.request("replace"), matches!(matching, Matching::First(_)))),
        };
        let written = self.take_in(intake, |reading| {
            if append.facts_only {
                reading.purpose = "facts";
            }
            reading.text("clause", append.clause)
        })?;
        match written.added + written.already + written.declared {
            0 if !written.warnings.is_empty() => Err(Error::invalid(written.warnings.join(" "))),
            _ => Ok(written),
        }
    }

    pub(crate) fn retract(&self, matching: Matching) -> Result<Written> {
        let (Matching::First(text) | Matching::Head(text) | Matching::Key(text)) = matching;
        check_call_text([&text.to_owned()])?;
        self.forget_matches(text, matching.request("pattern"))
    }

    /// All that supports the facts that unify with `pattern`.
    pub(crate) fn supports_of(&self, pattern: &str) -> Result<Vec<Support>> {
        let mut opened = self.open_view(None, self.shared.limits.memory)?;
        let request = json!({"op": "match", "label": "fact", "text": pattern, "keep": true});
        let mut supports = Vec::new();
        for canonical in self.ask(&mut opened.view, request, &self.untimed())?.take::<String>("match")? {
            supports.extend(self.provenance(opened.addressed(), &canonical)?.supports);
        }
        Ok(supports)
    }

    pub(crate) fn assumptions(&self) -> Result<Vec<String>> {
        self.read_store(|reader| reader.assumptions(&self.memory))
    }

    /// Each clause with its predicate, as written and without its full stop.
    pub(crate) fn assumed(&self, assumption: &str) -> Result<Vec<(crate::store::Group, String)>> {
        let mut clauses = self.read_store(|reader| reader.assumed(&self.memory, assumption))?;
        for (_, text) in &mut clauses {
            text.truncate(text.strip_suffix('.').unwrap_or(text).len());
        }
        Ok(clauses)
    }

    /// In one revision.
    pub(crate) fn forget_assumptions(&self, detail: &str, is_meant: impl Fn(&str) -> bool) -> Result<usize> {
        let mut count = 0;
        self.revise("forget", detail, |revision| {
            for name in revision.reader().assumptions(&self.memory)?.iter().filter(|name| is_meant(name)) {
                count += usize::from(revision.withdraw_assumption(name)?);
            }
            Ok(Vec::new())
        })?;
        Ok(count)
    }
}

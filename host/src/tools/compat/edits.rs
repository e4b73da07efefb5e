//! Writes and questions with the semantics of `assertz/1` and `retract/1`, one clause at a time.

use serde_json::Value;

use crate::guest::{Patterns, Purpose, Request, Widening, to_json};
use crate::model::{Error, Group, Result, Term};
use crate::project::{Moment, check_call_text, check_label};
use crate::store::{Edit, Origin, Support};
use crate::workspace::{Intake, Proposal, Workspace, Written, provenances};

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

impl<'a> Matching<'a> {
    fn patterns(self) -> Patterns<'a> {
        match self {
            Self::First(text) => Patterns { most: Some(1), ..Patterns::of(text) },
            Self::Head(text) => Patterns { widen: Some(Widening::Head), ..Patterns::of(text) },
            Self::Key(text) => Patterns { widen: Some(Widening::Key), ..Patterns::of(text) },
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
        check_call_text([append.clause])?;
        append.assumption.map_or(Ok(()), |name| check_label("assumption", name))?;
        let intake = Intake {
            detail: append.clause,
            origin: Origin {
                source: append.source.map(str::to_owned),
                assumption: append.assumption.map(str::to_owned),
                loaded: None,
            },
            keep_repeats: append.assumption.is_none(),
            replace: append.replacing.map(Matching::patterns),
            must_replace: matches!(append.replacing, Some(Matching::First(_))),
        };
        let purpose = if append.facts_only { Purpose::Facts } else { Purpose::Store };
        let written = self.take_in(&intake, |reading| reading.text("clause", append.clause, purpose))?;
        match written.added + written.already + written.declared {
            0 if !written.warnings.is_empty() => {
                Err(Error::invalid(Vec::from_iter(written.warnings.iter().map(|it| &**it)).join(" ")))
            }
            _ => Ok(written),
        }
    }

    pub(crate) fn retract(&self, matching: Matching) -> Result<Written> {
        let (Matching::First(text) | Matching::Head(text) | Matching::Key(text)) = matching;
        check_call_text([text])?;
        self.forget_matches(text, &matching.patterns())
    }

    pub(crate) fn remember_fact(&self, name: &str, arguments: &[&str]) -> Result<Written> {
        let row: Vec<Value> = [0.into()].into_iter().chain(arguments.iter().map(|&text| text.into())).collect();
        let (rows, detail) = (to_json(&[row]), &format!("{name}({})", arguments.join(", ")));
        self.take_in(&Intake { detail, ..Intake::default() }, |reading| reading.facts("fact", name, &rows))
    }

    pub(crate) fn forget_facts(&self, detail: &str, patterns: &[Term]) -> Result<Written> {
        self.forget_matches(detail, &Patterns { data: Some(patterns), ..Patterns::default() })
    }

    /// All that supports the facts that unify with `pattern`.
    pub(crate) fn supports_of(&self, pattern: &str) -> Result<Vec<Support>> {
        let mut opened = self.open_view(Moment::Now)?;
        let reply = self
            .ask(&mut opened.view, &Request::Match { label: "fact", patterns: &Patterns::of(pattern), keep: true })?;
        let loaded = reply.listed_sources.into_iter().map(|place| Support {
            source: Some(place),
            assumption: None,
            author: None,
        });
        let mut supports = Vec::from_iter(loaded);
        let stored = provenances(opened.catalogue.addressed(), &reply.listed)?;
        supports.extend(
            reply.listed.iter().filter_map(|canonical| stored.get(canonical)).flat_map(|it| it.supports.clone()),
        );
        Ok(supports)
    }

    /// Newest first.
    pub(crate) fn snapshots(&self) -> Result<Vec<crate::store::Snapshot>> {
        self.read_store(|reader| reader.snapshots(self.memory_name()))
    }

    pub(crate) fn assumptions(&self) -> Result<Vec<String>> {
        self.read_store(|reader| reader.assumptions(self.memory_name()))
    }

    /// Each clause with its predicate, as written and without its full stop.
    pub(crate) fn assumed(&self, assumption: &str) -> Result<Vec<(Group, String)>> {
        let mut clauses = self.read_store(|reader| reader.assumed(self.memory_name(), assumption))?;
        for (_, text) in &mut clauses {
            text.truncate(text.strip_suffix('.').unwrap_or(text).len());
        }
        Ok(clauses)
    }

    /// In one revision.
    pub(crate) fn forget_assumptions(&self, detail: &str, is_meant: impl Fn(&str) -> bool) -> Result<usize> {
        let mut count = 0;
        self.revise("forget", || {
            let catalogue = self.catalogue(Moment::Now)?;
            let meant = self.assumptions()?.into_iter().filter(|name| is_meant(name));
            let edits = Vec::from_iter(meant.map(Edit::WithdrawAssumption));
            count = edits.len();
            Ok(Proposal::new(catalogue, detail, edits))
        })?;
        Ok(count)
    }
}

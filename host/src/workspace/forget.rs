//! Removing clauses. They are closed and not erased, so `restore` can bring them back.

use std::path::Path;

use crate::asking::Workspace;
use crate::guest::{Patterns, Reply, Request};
use crate::images::{Area, Opened};
use crate::ingest::{SourceChange, removals};
use crate::model::{Error, ErrorKind, Result, WarningCode};
use crate::project::{Moment, check_call_text};
use crate::store::{Edit, Source, Sources};
use crate::writing::{Proposal, Written};

/// What to forget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Forget {
    /// The clauses that unify with these patterns, whatever supports them. A pattern with no body
    /// matches facts only; `Head :- _` matches rules as well.
    Pattern(String),
    /// A loaded file, folder or glob; or the support that a label gives, where a clause stays while it has another.
    Source(String),
    /// The support that an assumption gives.
    Assumption(String),
}

impl Workspace {
    /// By source or assumption, this works on a memory that cannot be loaded too.
    pub fn forget(&self, what: &Forget) -> Result<Written> {
        match what {
            Forget::Pattern(patterns) => {
                check_call_text([patterns])?;
                self.forget_matches(patterns, &Patterns::of(patterns))
            }
            Forget::Source(source) => self.revise("forget", || self.without_source(source)),
            Forget::Assumption(name) => self.revise("forget", || {
                let catalogue = self.catalogue(Moment::Now)?;
                let known = self.read_store(|reader| reader.assumptions(&self.memory))?;
                if !known.contains(name) {
                    return Err(unknown("assumption", name, known));
                }
                Ok(Proposal::new(
                    catalogue,
                    &format!("assumption {name}"),
                    vec![Edit::WithdrawAssumption(name.clone())],
                ))
            }),
        }
    }

    pub(crate) fn forget_matches(&self, detail: &str, patterns: &Patterns) -> Result<Written> {
        self.revise("forget", || {
            let mut opened = self.open_view(Moment::Now)?;
            let (edits, reply) =
                self.remove_matches(&mut opened, &Request::Match { label: "pattern", patterns, keep: false })?;
            let mut proposal = Proposal::checked_in(&opened, detail, edits);
            (proposal.warnings, proposal.hints, proposal.removed) = (reply.warnings, reply.hints, reply.removed);
            Ok(proposal)
        })
    }

    pub(super) fn remove_matches(&self, opened: &mut Opened, request: &Request) -> Result<(Vec<Edit>, Reply)> {
        let mut reply = self.ask(&mut opened.view, request)?;
        let edits = removals(&mut reply);
        self.shared.images.build_indexes(&opened.indexed(), std::mem::take(&mut reply.indexes));
        Ok((edits, reply))
    }

    fn without_source(&self, name: &str) -> Result<Proposal> {
        let catalogue = self.catalogue(Moment::Now)?;
        let changing = self.changing(&catalogue);
        let sources = changing.sources()?;
        let labels = [name.to_owned()].into_iter().chain(self.project().roots.possible_labels(name));
        for label in labels.map(|label| if label.is_empty() && !name.is_empty() { ".".to_owned() } else { label }) {
            let is_meant = |source: &Source| {
                source.loaded == label
                    || sources.label(source.file()) == label
                    || Path::new(sources.label(&source.path)).starts_with(&label) && label != "/" && !label.is_empty()
            };
            let file = loaded_file(&sources, &label);
            let has_label = self.read_store(|reader| reader.has_label(&self.memory, &label))?;
            let mut change = match sources.list.iter().any(is_meant) {
                true => changing.drop_sources(is_meant, || self.is_unloadable())?,
                false if file.is_some() || has_label => SourceChange::default(),
                false => continue,
            };
            let is_left = |path: &str| {
                change.tried.as_ref().map_or(change.edits.is_empty(), |tried| tried.part().loaded.contains(path))
            };
            let left = Vec::from_iter(sources.list.iter().filter(|source| is_meant(source) && is_left(&source.path)));
            if let Some(path) = file.filter(|path| is_left(path)) {
                self.hide_file(path, &label, &mut change)?;
            } else if let Some(source) = left.first() {
                let stays = format!("{} stays, because another source loads it.", sources.label(&source.path));
                change.warnings.push(WarningCode::Advice.saying(stays));
            }
            if has_label {
                change.edits.push(Edit::WithdrawSource(label));
                change.tried = None;
            }
            let mut proposal = Proposal::of_sources(catalogue, &format!("source {name}"), change);
            proposal.is_safe = !has_label;
            return Ok(proposal);
        }
        Err(unknown("source", name, self.source_names(catalogue.addressed())?))
    }

    /// For a file that another one loads.
    fn hide_file(&self, path: &str, label: &str, change: &mut SourceChange) -> Result<()> {
        let path = &(Area::Stored.mount(&self.memory) + path);
        let (edits, _) = self.remove_matches(&mut self.open_view(Moment::Now)?, &Request::MatchFile { path })?;
        // What was forgotten of it before must stay so.
        change.edits.retain(|edit| !matches!(edit, Edit::WithdrawFile(withdrawn) if withdrawn == label));
        change.edits.extend(edits);
        change.tried = None;
        change.warnings.push(WarningCode::Advice.saying(format!(
            "Another file loads {label}, so only its clauses are gone, and its directives still run. \
             Loading either file again brings them back."
        )));
        Ok(())
    }
}

fn loaded_file<'a>(sources: &'a Sources, label: &str) -> Option<&'a str> {
    let mut loaded = sources.files.iter().filter(|(_, file)| file.fingerprints.is_some()).map(|(path, _)| &**path);
    loaded.find(|path| sources.label(path) == label)
}

fn unknown(what: &str, name: &str, known: Vec<String>) -> Error {
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    ErrorKind::NotFound.because(format!(
        "No clause has the {what} `{name:.200}`, so nothing was changed. This memory has: {known:.1000}."
    ))
}

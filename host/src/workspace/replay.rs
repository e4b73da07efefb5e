//! Gives an instance the clauses of a memory: all of them, or what changed between two revisions.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::knowledge::Knowledge;
use crate::error::{Error, ErrorKind, Result};
use crate::sandbox::{Instance, Request, Watch};
use crate::store::{Changes, Group, GroupChange, Head, Reader, Scope};

/// All that decides what a memory holds.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct MemoryState {
    pub name: String,
    pub scope: Scope,
    pub head: Head,
    pub knowledge: u64,
}

#[derive(Clone)]
pub struct Mounted {
    pub state: MemoryState,
    pub folder: Option<PathBuf>,
    pub knowledge: Arc<Knowledge>,
}

pub struct Replay<'a> {
    pub instance: &'a mut Instance,
    pub memory: &'a Mounted,
}

/// Nobody sees this error: it makes the caller start again from the first image.
pub fn stale() -> Error {
    ErrorKind::Storage.because("The image cannot be brought up to date.")
}

impl Replay<'_> {
    /// In an image that has other memories' rules already, `late` must be set.
    pub fn mount(&mut self, late: bool) -> Result<()> {
        self.change("mount", json!({"late": late}), None)
    }

    /// Calls that reach the memory then get this error, and never a `false`.
    pub fn mark_unloadable(&mut self, error: &Error) -> Result<()> {
        self.change("unloadable", json!({"error": error}), None)
    }

    pub fn load(&mut self, reader: Reader) -> Result<()> {
        self.load_knowledge()?;
        let groups = reader.groups(&self.memory.state.name)?;
        for group in &groups {
            self.add_group(reader, group)?;
        }
        self.keep_known(groups.iter())
    }

    fn load_knowledge(&mut self) -> Result<()> {
        let mut constraint_rules = String::new();
        let runs = &self.memory.knowledge.runs;
        for from_one_file in runs.chunk_by(|a, b| a.source == b.source) {
            let mut terms = String::new();
            for run in from_one_file {
                for clause in &run.clauses {
                    let (line, canonical) = (clause.line.unwrap_or_default(), &clause.canonical);
                    let _ = match run.group {
                        Group::ConstraintRule => writeln!(constraint_rules, "{canonical} ."),
                        _ => writeln!(terms, "-({line},{canonical})."),
                    };
                }
            }
            self.change("add_knowledge", json!({"source": from_one_file[0].source}), Some(&terms))?;
        }
        if constraint_rules.is_empty() {
            return Ok(());
        }
        let program = format!(":- use_module(library(chr)).\n{constraint_rules}");
        self.change("add_constraint_rules", json!({"program": program}), None)
    }

    /// A declaration cannot be taken back, so a change that needs that makes the image stale.
    pub fn can_apply(changes: &Changes) -> bool {
        changes.iter().all(|(group, change)| {
            *group != Group::Declaration || matches!(change, GroupChange::Edit { lost, .. } if lost.is_empty())
        })
    }

    pub fn apply(&mut self, reader: Reader, changes: &Changes) -> Result<()> {
        let mut shrunk = Vec::new();
        for (group, change) in changes {
            match change {
                GroupChange::Edit { lost, gained } => {
                    self.send("remove", lost.iter())?;
                    self.send("add", gained.iter())?;
                    shrunk.extend(gained.is_empty().then_some(group));
                }
                GroupChange::Reload => {
                    match group {
                        Group::Clauses { name, arity } => {
                            self.change("clear", json!({"name": name, "arity": arity}), None)?;
                        }
                        _ => self.change("clear_docs", json!({}), None)?,
                    }
                    self.add_group(reader, group)?;
                    shrunk.push(group);
                }
            }
        }
        self.keep_known(shrunk.into_iter())
    }

    fn add_group(&mut self, reader: Reader, group: &Group) -> Result<()> {
        let state = &self.memory.state;
        reader.each_clause(&state.name, group, state.head.revision, |batch| {
            self.send("add", batch.iter().map(|clause| &clause.canonical))
        })
    }

    fn keep_known<'g>(&mut self, groups: impl Iterator<Item = &'g Group>) -> Result<()> {
        let predicates = groups.filter_map(|group| match group {
            Group::Clauses { name, arity } => Some(json!({"name": name, "arity": arity})),
            _ => None,
        });
        match Vec::from_iter(predicates) {
            none if none.is_empty() => Ok(()),
            predicates => self.change("keep_known", json!({"predicates": predicates}), None),
        }
    }

    /// A stored clause that knowledge.pl has too is left out, so that it answers once.
    fn send<'c>(&mut self, action: &str, canonical: impl Iterator<Item = &'c String>) -> Result<()> {
        let mut terms = String::new();
        for text in canonical.filter(|text| self.memory.knowledge.find(text).is_none()) {
            terms.extend([text, " .\n"]);
        }
        match terms.is_empty() {
            true => Ok(()),
            false => self.change(action, json!({}), Some(&terms)),
        }
    }

    /// Not even a cancelled call stops this, since other calls wait for the same image.
    fn change(&mut self, action: &str, mut fields: Value, terms: Option<&str>) -> Result<()> {
        fields["op"] = "change".into();
        fields["action"] = action.into();
        fields["memory"] = self.memory.state.name.clone().into();
        let request = Request::new(&fields).attach(terms.map(str::as_bytes));
        let mut reply = self.instance.run(&request, &Watch::default())?.finished()?;
        match reply.take_last("stale")? {
            Some(true) => Err(stale()),
            _ => Ok(()),
        }
    }
}

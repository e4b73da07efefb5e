//! Finding the callers of a predicate, and renaming it everywhere.

use std::collections::{BTreeSet, HashSet};

use crate::guest::{Obstacle, Reference, Request, Rewrite};
use crate::images::Opened;
use crate::model::{Error, NewClause, Result};
use crate::project::Moment;
use crate::store::{Edit, Mode, Origin, Repeats};
use crate::workspace::{Proposal, Workspace, provenances};

pub struct Rename<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub arity: Option<u64>,
    pub dry_run: bool,
    /// Also rewrite the rules of other memories, where one transaction can reach them.
    pub propagate: bool,
}

#[derive(Default)]
pub struct Renamed {
    pub arity: Option<u64>,
    pub rewrites: Vec<Rewrite>,
    /// The memories that are rewritten, or would be.
    pub memories: BTreeSet<String>,
    pub read_only: BTreeSet<String>,
    pub assumed: usize,
}

impl Workspace {
    pub(crate) fn references(&self, name: &str, arity: Option<u64>) -> Result<Vec<Reference>> {
        Ok(self.ask(&mut self.open_all()?.view, &Request::References { name, arity })?.references)
    }

    /// Heads, calls, declarations and supports change together, and every clause keeps its place.
    pub(crate) fn rename(&self, rename: &Rename) -> Result<Renamed> {
        if rename.dry_run {
            return self.plan_renaming(rename, &mut self.open_all()?);
        }
        let mut renamed = Renamed::default();
        self.revise("rename", || {
            let mut opened = self.open_all()?;
            renamed = self.plan_renaming(rename, &mut opened)?;
            let mut proposal = Proposal::checked_in(&opened, &format!("{} to {}", rename.old, rename.new), Vec::new());
            proposal
                .elsewhere
                .extend(renamed.memories.iter().map(|memory| (memory.clone(), edits(&renamed.rewrites, memory))));
            proposal.edits = proposal.elsewhere.remove(self.memory_name()).unwrap_or_default();
            Ok(proposal)
        })?;
        Ok(renamed)
    }

    /// Any mounted memory may call the predicate.
    fn open_all(&self) -> Result<Opened> {
        let guests = BTreeSet::from_iter(self.catalogue(Moment::Now)?.mounted);
        self.open_with(&|| self.catalogue(Moment::Now), &guests, self.project().limits.memory)
    }

    fn plan_renaming(&self, rename: &Rename, opened: &mut Opened) -> Result<Renamed> {
        if rename.old == rename.new {
            return Err(Error::invalid("old_functor and new_functor are identical: self-rename is a no-op"));
        }
        let reply =
            self.ask(&mut opened.view, &Request::Rename { name: rename.old, arity: rename.arity, to: rename.new })?;
        if let Some(obstacle) = reply.obstacle {
            return Err(Error::invalid(match obstacle {
                Obstacle::SeveralArities => "old_functor exists with multiple arities; specify arity explicitly",
                Obstacle::Collision => "new_functor already has clauses in target memory: rename would cause collision",
                Obstacle::OldIsOperator => "old_functor is an ISO standard operator and cannot be renamed",
                Obstacle::NewIsOperator => {
                    "new_functor is an ISO standard operator and cannot be used as a rename target"
                }
            }));
        }
        let mut renamed = Renamed { arity: reply.arity, rewrites: reply.rewrites, ..Renamed::default() };
        let scope = opened.catalogue.addressed().scope;
        for mount in self.project().mounts()? {
            let is_own = mount.name == self.memory_name();
            if !renamed.rewrites.iter().any(|rewrite| rewrite.memory == mount.name) || !(is_own || rename.propagate) {
                continue;
            }
            if mount.mode == Mode::ReadOnly && !is_own {
                renamed.read_only.insert(mount.name);
            } else if mount.scope == scope {
                renamed.memories.insert(mount.name);
            }
        }
        let old = renamed.rewrites.iter().filter(|rewrite| rewrite.from != rewrite.to).map(|rewrite| &rewrite.old);
        let stored = provenances(opened.catalogue.addressed(), old.clone())?;
        let supports = old.filter_map(|canonical| stored.get(canonical)).flat_map(|stored| &stored.supports);
        renamed.assumed = supports.filter(|support| support.assumption.is_some()).count();
        Ok(renamed)
    }
}

/// A file keeps its text, so its old clause is hidden, and the new one is remembered until the file is loaded again.
fn edits(rewrites: &[Rewrite], memory: &str) -> Vec<Edit> {
    let (mut edits, mut hidden) = (Vec::new(), HashSet::new());
    for rewrite in rewrites.iter().filter(|rewrite| rewrite.memory == memory) {
        let Some(hiding) = &rewrite.hiding else {
            let (from, to) = ((rewrite.from.clone(), rewrite.old.clone()), (rewrite.to.clone(), rewrite.new.clone()));
            edits.push(Edit::Rewrite { from, to });
            continue;
        };
        let (label, canonical) = (hiding.label.clone(), hiding.canonical.clone());
        if hidden.insert(&hiding.canonical) {
            edits.push(Edit::Hide {
                group: hiding.group.clone(),
                label: label.clone(),
                canonical,
                hidden: Default::default(),
            });
        }
        edits.push(Edit::Add {
            group: rewrite.to.clone(),
            origin: Origin { source: Some(label.clone()), assumption: None, loaded: Some(label) },
            repeats: if rewrite.to.is_predicate() { Repeats::Keep } else { Repeats::Skip },
            clauses: vec![NewClause { canonical: rewrite.new.clone(), text: None, line: rewrite.line }],
        });
    }
    edits
}

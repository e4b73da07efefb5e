//! Finding the callers of a predicate, and renaming it everywhere.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use super::Workspace;
use crate::error::{Error, Result};
use crate::store::{Group, Mode, NewRevision};

#[derive(Deserialize)]
pub struct Reference {
    /// The one that has the rule.
    pub memory: String,
    pub head: String,
    pub body: String,
}

/// One clause of a predicate that the renaming touches. `old` equals `new` where it only keeps its place.
#[derive(Deserialize)]
pub struct Rewrite {
    pub memory: String,
    pub from: Group,
    pub old: String,
    pub to: Group,
    pub new: String,
    #[serde(default)]
    pub head: String,
    #[serde(default)]
    pub old_body: String,
    #[serde(default)]
    pub new_body: String,
}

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
        let mut opened = self.open_view(None, self.shared.limits.memory)?;
        let request = json!({"op": "references", "name": name, "arity": arity});
        self.ask(&mut opened.view, request, &self.untimed())?.take("reference")
    }

    /// Heads, calls, declarations and supports change together, and every clause keeps its place.
    pub(crate) fn rename(&self, rename: &Rename) -> Result<Renamed> {
        if rename.dry_run {
            return self.plan_renaming(rename);
        }
        self.writable_home()?.write(|writer| {
            let renamed = self.plan_renaming(rename)?;
            for memory in &renamed.memories {
                let mut revision = NewRevision::begin(writer, memory)?;
                for rewrite in renamed.rewrites.iter().filter(|rewrite| rewrite.memory == *memory) {
                    revision.rewrite((&rewrite.from, &rewrite.old), (&rewrite.to, &rewrite.new))?;
                }
                revision.finish(memory, "rename", &format!("{} to {}", rename.old, rename.new))?;
            }
            Ok(renamed)
        })
    }

    fn plan_renaming(&self, rename: &Rename) -> Result<Renamed> {
        if rename.old == rename.new {
            return Err(Error::invalid("old_functor and new_functor are identical: self-rename is a no-op"));
        }
        let mut opened = self.open_view(None, self.shared.limits.memory)?;
        let request = json!({"op": "rename", "name": rename.old, "arity": rename.arity, "to": rename.new});
        let mut reply = self.ask(&mut opened.view, request, &self.untimed())?;
        if let Some(obstacle) = reply.take::<String>("obstacle")?.first() {
            return Err(Error::invalid(match obstacle.as_str() {
                "several_arities" => "old_functor exists with multiple arities; specify arity explicitly",
                "collision" => "new_functor already has clauses in target memory: rename would cause collision",
                "old_is_operator" => "old_functor is an ISO standard operator and cannot be renamed",
                _ => "new_functor is an ISO standard operator and cannot be used as a rename target",
            }));
        }
        let mut renamed =
            Renamed { arity: reply.take_last("arity")?, rewrites: reply.take("rewrite")?, ..Renamed::default() };
        let scope = opened.addressed().state.scope;
        for mount in self.mounts()? {
            let is_own = mount.name == self.memory;
            if !renamed.rewrites.iter().any(|rewrite| rewrite.memory == mount.name) || !(is_own || rename.propagate) {
                continue;
            }
            if mount.mode == Mode::ReadOnly && !is_own {
                renamed.read_only.insert(mount.name);
            } else if mount.scope == scope {
                renamed.memories.insert(mount.name);
            }
        }
        for rewrite in renamed.rewrites.iter().filter(|rewrite| rewrite.from != rewrite.to) {
            let supports = self.provenance(opened.addressed(), &rewrite.old)?.supports;
            renamed.assumed += supports.iter().filter(|support| support.assumption.is_some()).count();
        }
        Ok(renamed)
    }
}

//! What the operator decides when opening a workspace. Neither a tool nor `hornbox.toml` can lift it.

use std::path::{Path, PathBuf};

use super::limits::ChosenLimits;
use crate::model::paths;
use crate::store::Address;

/// How to open a `Workspace`.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) project: PathBuf,
    pub(crate) roots: Vec<PathBuf>,
    /// A root too, unless it is the home folder or above it.
    pub(crate) working_directory: Option<PathBuf>,
    /// Callers come over a network, so only `roots` are.
    pub(crate) has_only_named_roots: bool,
    pub(crate) read_only: bool,
    /// The callers are those whom the gate judges, and so they cannot change its memory.
    pub(crate) serves_agents: bool,
    /// Rule packs of `prolog/compat` that goals can reach in the default memory.
    pub(crate) packs: Vec<&'static str>,
    /// As the tools that Hornbox stands in for do, goals run though a directive of `knowledge.pl` went wrong.
    pub(crate) keeps_going: bool,
    pub(crate) limits: ChosenLimits,
    /// In the place of `.hornbox/store.db`.
    pub(crate) store: Option<Address>,
    pub(crate) author: Option<String>,
    /// Files inside the roots that no member of a team may load.
    pub(crate) private_files: Vec<PathBuf>,
}

impl Options {
    /// `project` is the folder that has, or will have, `.hornbox/`.
    pub fn new(project: impl Into<PathBuf>) -> Self {
        Self {
            project: project.into(),
            roots: Vec::new(),
            working_directory: None,
            has_only_named_roots: false,
            read_only: false,
            serves_agents: false,
            packs: Vec::new(),
            keeps_going: false,
            limits: ChosenLimits::default(),
            store: None,
            author: None,
            private_files: Vec::new(),
        }
    }

    /// Another folder that `load` may read, besides the project's.
    pub fn root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.roots.push(folder.into());
        self
    }

    /// Refuses every write.
    pub fn read_only(mut self) -> Self {
        self.read_only = true;
        self
    }

    /// The nearest project at or above `folder`, or else the per-user one.
    pub(crate) fn nearest_project(folder: &Path) -> Option<PathBuf> {
        Self::enclosing_project(folder).or_else(user_project)
    }

    pub(crate) fn enclosing_project(folder: &Path) -> Option<PathBuf> {
        let is_project = |at: &&Path| at.join(".hornbox").exists() || at.join("hornbox.toml").exists();
        folder.ancestors().find(is_project).map(Path::to_owned)
    }
}

pub fn user_project() -> Option<PathBuf> {
    paths::from_variable("HORNBOX_HOME").or_else(|| Some(dirs::data_dir()?.join("hornbox")))
}

//! What the operator decides when opening a workspace.

use std::path::PathBuf;

use super::Limits;

/// How to open a [`Workspace`](super::Workspace).
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) project: PathBuf,
    pub(crate) limits: Limits,
}

impl Options {
    /// `project` is the folder that has, or will have, `.hornbox/`.
    pub fn new(project: impl Into<PathBuf>) -> Self {
        Self {
            project: project.into(),
            limits: Limits::default(),
        }
    }
}

//! Which memories there are, and which of them calls can reach.

use crate::asking::Workspace;
use crate::model::Result;
use crate::project::Memory;
use crate::store::{Mode, Mount, Reader, Scope};

impl Workspace {
    /// The project's memories and then the global ones, mounted or not.
    pub fn memories(&self) -> Result<Vec<Memory>> {
        self.project().memories()
    }

    /// Makes an empty memory, and mounts it.
    pub fn create_memory(&self, name: &str, scope: Scope) -> Result<()> {
        self.project().create_memory(name, scope)
    }

    /// With no mode, a mounted memory keeps its own. With no scope, the project's comes first.
    pub fn mount(&self, name: &str, mode: Option<Mode>, scope: Option<Scope>) -> Result<()> {
        self.project().mount(name, mode, scope)
    }

    /// Puts a memory out of reach. Its clauses, history and files stay.
    pub fn unmount(&self, name: &str) -> Result<()> {
        self.project().unmount(name)
    }

    pub(crate) fn addressed(&self) -> Result<Mount> {
        self.project().mount_of(&self.memory)
    }

    /// The store that has the addressed memory.
    pub(crate) fn read_store<T>(&self, work: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        self.project().home_of(self.addressed()?.scope)?.read(work)
    }
}

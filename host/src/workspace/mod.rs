//! The one API behind every tool and command.

mod cursors;
mod explain;
mod export;
mod forget;
mod gate;
mod history;
mod load;
mod memories;
mod paging;
mod query;
mod question;
mod remember;
mod saving;
mod schema;
mod views;
mod writing;

use std::sync::Arc;

pub use explain::{Checked, DEEPEST_EXPLANATION, Explain, Explanation, Format};
pub use forget::Forget;
pub use history::History;
pub use query::{Answers, ProgramFile, Query};
pub use remember::{Intake, Remember};
pub use saving::Saved;
pub use schema::{Clause, Predicate, Schema, provenance};
pub use writing::{Proposal, Written};

use crate::images::{Caller, Images};
use crate::model::Result;
use crate::model::progress::Progress;
use crate::project::{DEFAULT_MEMORY, Options, Project};
use crate::sandbox::Cancel;

/// A project, and the sandbox that answers for it.
///
/// A handle addresses one memory, `default` at first. Clones share everything else, and can be used
/// from any thread. Other processes may use the project at the same time.
#[derive(Clone)]
pub struct Workspace {
    shared: Arc<Shared>,
    memory: String,
    caller: Caller,
}

struct Shared {
    project: Arc<Project>,
    packs: Vec<&'static str>,
    images: Images,
    cursors: cursors::Cursors,
    running: gate::Gate,
}

impl Workspace {
    /// Reads `hornbox.toml`, and creates nothing. The first call that needs the sandbox prepares it.
    pub fn open(options: Options) -> Result<Self> {
        let project = Arc::new(Project::open(&options)?);
        let shared = Shared {
            images: Images::of(project.clone()),
            packs: options.packs,
            project,
            cursors: cursors::Cursors::default(),
            running: gate::Gate::default(),
        };
        Ok(Self { shared: Arc::new(shared), memory: DEFAULT_MEMORY.to_owned(), caller: Caller::default() })
    }

    /// A handle that addresses another memory. It must be mounted by the time of a call.
    pub fn memory(&self, name: &str) -> Self {
        Self { memory: name.to_owned(), ..self.clone() }
    }

    /// A handle whose calls stop when `cancel` says so, and report to `progress`.
    pub(crate) fn observed(&self, cancel: Cancel, progress: Option<Progress>) -> Self {
        Self { caller: Caller { cancel, progress }, ..self.clone() }
    }

    pub(crate) fn project(&self) -> &Project {
        &self.shared.project
    }

    pub(crate) fn memory_name(&self) -> &str {
        &self.memory
    }
}

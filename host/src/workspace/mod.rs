//! The one API behind every tool and command.

mod comparing;
mod constraints;
mod cursors;
mod decide;
mod diff;
mod explain;
mod export;
mod forget;
mod gate;
mod history;
mod load;
mod memories;
mod paging;
mod proposal;
mod purge;
mod query;
mod question;
mod remember;
mod review;
mod saving;
mod schema;
mod search;
mod testing;
mod views;
mod writing;

use std::sync::Arc;

pub use decide::Decided;
pub use diff::{Diff, Difference};
pub use explain::{Checked, DEEPEST_EXPLANATION, Explain, Explanation, Format};
pub use forget::Forget;
pub use history::History;
pub use proposal::{Proposal, Written};
pub use purge::{Purged, Subject};
pub use query::{Answers, ProgramFile, Query};
pub use remember::{Intake, Remember};
pub use review::Terms;
pub use saving::Saved;
pub use schema::{Clause, Predicate, Schema, provenance};
pub use testing::{Case, Tested};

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
    terms: Terms,
}

struct Shared {
    project: Arc<Project>,
    packs: Vec<&'static str>,
    images: Images,
    cursors: cursors::Cursors,
    diffs: diff::Diffs,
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
            diffs: diff::Diffs::default(),
            running: gate::Gate::default(),
        };
        Ok(Self {
            shared: Arc::new(shared),
            memory: DEFAULT_MEMORY.to_owned(),
            caller: Caller::default(),
            terms: Terms::default(),
        })
    }

    /// A handle that addresses another memory. It must be mounted by the time of a call.
    pub fn memory(&self, name: &str) -> Self {
        Self { memory: name.to_owned(), ..self.clone() }
    }

    /// A handle whose calls stop when `cancel` says so, and report to `progress`.
    pub(crate) fn observed(&self, cancel: Cancel, progress: Option<Progress>) -> Self {
        Self { caller: Caller { cancel, progress }, ..self.clone() }
    }

    /// A handle whose writes are made on these terms.
    pub(crate) fn on_terms(&self, terms: Terms) -> Self {
        Self { terms, ..self.clone() }
    }

    pub(crate) fn project(&self) -> &Project {
        &self.shared.project
    }

    pub(crate) fn memory_name(&self) -> &str {
        &self.memory
    }
}

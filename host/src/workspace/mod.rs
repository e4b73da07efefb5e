//! The one API behind every tool and command.

mod comparing;
mod constraints;
mod cursors;
mod decide;
mod diff;
mod enforcing;
mod explain;
mod export;
mod forget;
mod gate;
mod handover;
mod history;
mod load;
mod memories;
mod paging;
mod proposal;
mod provenance;
mod purge;
mod query;
mod question;
mod remember;
mod review;
mod saving;
mod schema;
mod search;
mod syncing;
mod testing;
mod views;
mod writing;

use std::sync::Arc;

pub use decide::Decided;
pub use diff::{Diff, Difference};
pub use explain::{Checked, DEEPEST_EXPLANATION, Explain, Explanation, Format};
pub use forget::Forget;
pub use gate::Gate;
pub use history::History;
use parking_lot::Mutex;
pub use proposal::{Proposal, Written};
pub use provenance::provenances;
pub use purge::{Purged, Subject};
pub use query::{Answers, ProgramFile, Query};
pub use remember::{Intake, Remember};
pub use review::Terms;
pub use saving::Saved;
pub use schema::{Clause, Predicate, Schema};
pub use syncing::{Exported, Winner};
pub use testing::{Case, Tested};

use crate::images::{Caller, Images};
use crate::model::Result;
use crate::model::progress::Progress;
use crate::project::{DEFAULT_MEMORY, Identity, Options, Project};
use crate::sandbox::Cancel;

/// Goals that run at once. The rest wait.
const MOST_RUNNING: usize = 32;

/// A project, and the sandbox that answers for it.
///
/// A handle addresses one memory, `default` at first. Clones share everything else, and can be used
/// from any thread. Other processes may use the project at the same time.
#[derive(Clone)]
pub struct Workspace {
    shared: Arc<Shared>,
    project: Arc<Project>,
    memory: String,
    caller: Caller,
    noted: Arc<Mutex<Noted>>,
    terms: Terms,
}

/// What the latest call read or wrote.
#[derive(Default)]
struct Noted {
    revision: Option<u64>,
    pin: Option<String>,
}

struct Shared {
    packs: Vec<&'static str>,
    keeps_going: bool,
    images: Images,
    cursors: cursors::Cursors,
    diffs: diff::Diffs,
    running: Arc<Gate>,
}

impl Workspace {
    /// Reads `hornbox.toml`, and creates nothing. The first call that needs the sandbox prepares it.
    pub fn open(options: Options) -> Result<Self> {
        let project = Arc::new(Project::open(&options)?);
        let shared = Shared {
            images: Images::of(project.clone()),
            packs: options.packs,
            keeps_going: options.keeps_going,
            cursors: cursors::Cursors::default(),
            diffs: diff::Diffs::default(),
            running: Gate::with_slots(MOST_RUNNING),
        };
        Ok(Self {
            shared: Arc::new(shared),
            project,
            noted: Arc::default(),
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
        Self { caller: Caller { cancel, progress }, noted: Arc::default(), ..self.clone() }
    }

    /// A handle whose calls have this caller's name and rights.
    pub(crate) fn used_by(&self, identity: Identity) -> Self {
        Self { project: Arc::new(self.project.seen_by(identity)), ..self.clone() }
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.project.identity
    }

    /// What the calls of a handle from `observed` last read or wrote.
    pub(crate) fn noted_revision(&self) -> Option<u64> {
        self.noted.lock().revision
    }

    /// The moment that they last read, as an `at`.
    pub(crate) fn noted_pin(&self) -> Option<String> {
        self.noted.lock().pin.clone()
    }

    fn note_revision(&self, revision: u64) {
        self.noted.lock().revision = Some(revision);
    }

    fn wait_for_slot(&self) -> Result<gate::Pass> {
        self.shared.running.enter(self.identity(), &self.caller.cancel)
    }

    pub(crate) fn running_goals(&self) -> usize {
        self.shared.running.taken()
    }

    /// A handle whose writes are made on these terms.
    pub(crate) fn on_terms(&self, terms: Terms) -> Self {
        Self { terms, ..self.clone() }
    }

    pub(crate) fn project(&self) -> &Project {
        &self.project
    }

    pub(crate) fn memory_name(&self) -> &str {
        &self.memory
    }
}

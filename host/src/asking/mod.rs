//! The handle that every call goes through, and putting a goal to a view of its memory.

mod comparing;
mod explain;
mod first_page;
mod handover;
mod later_pages;
mod provenance;
mod question;
mod slots;
mod views;

use std::sync::Arc;

pub use comparing::{on_page, surplus};
pub use explain::{Checked, DEEPEST_EXPLANATION, Explain, Explanation, Format, has_assumptions};
use parking_lot::Mutex;
pub use provenance::{Clause, provenances};
pub use slots::Slots;
pub use views::warning_of_knowledge;

use crate::images::{Caller, Images};
use crate::model::Result;
use crate::model::progress::Progress;
use crate::paging::Diffs;
use crate::paging::cursors::Cursors;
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
    pub(crate) shared: Arc<Shared>,
    pub(crate) project: Arc<Project>,
    pub(crate) memory: String,
    pub(crate) caller: Caller,
    noted: Arc<Mutex<Noted>>,
    pub(crate) terms: Terms,
}

/// What a caller can ask of any write.
#[derive(Clone, Default)]
pub struct Terms {
    /// A goal that must hold just before it.
    pub only_if: Option<String>,
    pub is_dry_run: bool,
}

/// What the latest call read or wrote.
#[derive(Default)]
struct Noted {
    revision: Option<u64>,
    pin: Option<String>,
}

pub(crate) struct Shared {
    pub(crate) packs: Vec<&'static str>,
    pub(crate) keeps_going: bool,
    pub(crate) images: Images,
    pub(crate) cursors: Cursors,
    pub(crate) diffs: Diffs,
    running: Arc<Slots>,
}

impl Workspace {
    /// Reads `hornbox.toml`, and creates nothing. The first call that needs the sandbox prepares it.
    pub fn open(options: Options) -> Result<Self> {
        let project = Arc::new(Project::open(&options)?);
        let shared = Shared {
            images: Images::of(project.clone()),
            packs: options.packs,
            keeps_going: options.keeps_going,
            cursors: Cursors::default(),
            diffs: Diffs::default(),
            running: Slots::with_slots(MOST_RUNNING),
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

    pub(crate) fn note_revision(&self, revision: u64) {
        self.noted.lock().revision = Some(revision);
    }

    pub(crate) fn wait_for_slot(&self) -> Result<slots::Pass> {
        self.shared.running.enter(self.identity(), &self.caller.cancel)
    }

    pub(crate) fn running_goals(&self) -> usize {
        self.shared.running.taken()
    }

    /// A handle whose writes are refused unless `goal` holds just before them.
    pub fn only_if(&self, goal: impl Into<String>) -> Self {
        self.on_terms(Terms { only_if: Some(goal.into()), ..self.terms.clone() })
    }

    /// A handle whose writes are checked and counted, and change nothing.
    pub fn dry_run(&self) -> Self {
        self.on_terms(Terms { is_dry_run: true, ..self.terms.clone() })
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

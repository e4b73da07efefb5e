//! The one API behind every tool and command.

mod configuration;
mod cursors;
mod data;
mod declared;
mod edits;
mod explain;
mod export;
mod folders;
mod forget;
mod gate;
mod history;
mod images;
mod import;
mod knowledge;
mod limits;
mod load;
mod memories;
mod options;
mod query;
mod reading;
mod refactor;
mod remember;
mod replay;
mod roots;
mod schema;
mod writing;

use std::sync::Arc;

pub use configuration::Configuration;
pub use data::Term;
pub use declared::{ArgumentType, DeclaredArgument, DeclaredTool};
pub use edits::{Append, Matching};
pub use explain::{Checked, DEEPEST_EXPLANATION, Explain, Explanation, Format, Problem, Violation};
pub use folders::Home;
pub use forget::Forget;
pub use history::History;
pub use import::Step;
pub use limits::LOADED_BYTES;
pub use memories::{DEFAULT_MEMORY, Memory, is_name};
pub use options::Options;
pub use query::{Answer, Answers, Query, Truth, Values};
pub use refactor::Rename;
pub use remember::Remember;
pub use schema::{Clause, Predicate, Schema};
pub use writing::Written;

use serde_json::Value;

use crate::error::Result;
use crate::sandbox::{Cancel, Instance, Reply, Request, Sandbox, Watch};

/// A project, and the sandbox that answers for it.
///
/// A handle addresses one memory, `default` at first. Clones share everything else, and can be used
/// from any thread. Other processes may use the project at the same time.
#[derive(Clone)]
pub struct Workspace {
    shared: Arc<Shared>,
    memory: String,
    cancel: Cancel,
    progress: Option<Progress>,
}

/// Told what fraction of a long write is done.
pub type Progress = Arc<dyn Fn(f64) + Send + Sync>;

struct Shared {
    project: Arc<Home>,
    /// The per-user project, which holds the global memories.
    user: Option<Arc<Home>>,
    roots: roots::Roots,
    configuration: Configuration,
    read_only: bool,
    packs: Vec<&'static str>,
    limits: limits::Limits,
    knowledge: knowledge::KnowledgeFiles,
    images: images::Images,
    cursors: cursors::Cursors,
    running: gate::Gate,
}

impl Workspace {
    /// Reads `hornbox.toml`, and creates nothing. The first call that needs the sandbox prepares it.
    pub fn open(options: Options) -> Result<Self> {
        let project = Arc::new(Home::at(&options.project)?);
        let user = match options::user_project().map(|folder| Home::at(&folder)).transpose()? {
            Some(user) if user.folder == project.folder => Some(project.clone()),
            user => user.map(Arc::new),
        };
        let configuration = Configuration::read(&project.folder)?;
        let shared = Shared {
            roots: roots::Roots::for_project(&project.folder, &options)?,
            limits: limits::Limits::new(&configuration.limits, &options.limits)?,
            images: images::Images::for_project(&project.folder),
            read_only: options.read_only,
            packs: options.packs,
            project,
            user,
            configuration,
            knowledge: knowledge::KnowledgeFiles::default(),
            cursors: cursors::Cursors::default(),
            running: gate::Gate::default(),
        };
        Ok(Self {
            shared: Arc::new(shared),
            memory: DEFAULT_MEMORY.to_owned(),
            cancel: Cancel::default(),
            progress: None,
        })
    }

    /// A handle that addresses another memory. It must be mounted by the time of a call.
    pub fn memory(&self, name: &str) -> Self {
        Self { memory: name.to_owned(), ..self.clone() }
    }

    /// A handle whose calls stop when `cancel` says so, and report to `progress`.
    pub(crate) fn observed(&self, cancel: Cancel, progress: Option<Progress>) -> Self {
        Self { cancel, progress, ..self.clone() }
    }

    pub(crate) fn home(&self) -> &Home {
        &self.shared.project
    }

    pub(crate) fn roots(&self) -> Vec<&std::path::Path> {
        self.shared.roots.folders()
    }

    pub(crate) fn configuration(&self) -> &Configuration {
        &self.shared.configuration
    }

    pub(crate) fn longest_time(&self) -> std::time::Duration {
        self.shared.limits.longest_time
    }

    /// Does now what the first call would have to wait for.
    pub(crate) fn warm_up(&self) -> Result<()> {
        self.open_view(None, self.shared.limits.memory).map(drop)
    }

    fn warm_up_sandbox(&self) -> Result<()> {
        Sandbox::shared()?.first_image().map(drop)
    }

    /// Sends a request about the addressed memory.
    fn ask(&self, view: &mut Instance, mut fields: Value, watch: &Watch) -> Result<Reply> {
        fields["memory"] = self.memory.clone().into();
        view.run(&Request::new(&fields), watch)?.finished()
    }

    /// For our own code, which takes as long as the data is large.
    fn untimed(&self) -> Watch {
        Watch::new(&self.cancel, None)
    }
}

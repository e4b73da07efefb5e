//! The one API behind every tool and command.

mod cursors;
mod gate;
mod limits;
mod options;
mod query;

use std::sync::Arc;

pub use limits::Limits;
pub use options::Options;
pub use query::{Answer, Answers, Query, Truth, Values};

use crate::error::Result;
use crate::sandbox::{Cancel, Instance, Reach, Sandbox};

/// A project and the sandbox that answers for it. Clones share both, and can be used from any thread.
#[derive(Clone)]
pub struct Workspace {
    shared: Arc<Shared>,
    cancel: Cancel,
}

struct Shared {
    limits: Limits,
    cursors: cursors::Cursors,
    running: gate::Gate,
}

impl Workspace {
    /// Returns at once: the sandbox is prepared by the first call that needs it.
    pub fn open(options: Options) -> Result<Self> {
        let shared = Shared {
            limits: options.limits,
            cursors: cursors::Cursors::default(),
            running: gate::Gate::default(),
        };
        Ok(Self {
            shared: Arc::new(shared),
            cancel: Cancel::default(),
        })
    }

    /// A handle whose calls stop when `cancel` says so.
    pub(crate) fn cancelled_by(&self, cancel: Cancel) -> Self {
        Self {
            cancel,
            ..self.clone()
        }
    }

    /// Does now what the first call would have to wait for.
    pub(crate) fn warm_up(&self) -> Result<()> {
        self.view().map(drop)
    }

    fn view(&self) -> Result<Instance> {
        Sandbox::shared()?.first_image()?.view(&Reach {
            folders: Vec::new(),
            memory: self.shared.limits.memory,
        })
    }
}

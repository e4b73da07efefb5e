//! When a run must end, and how that is told to the caller.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::protocol::Position;
use crate::error::{Error, ErrorKind};

/// Deeper than this at the memory limit, the cause is a recursion and not the data.
const RUNAWAY_DEPTH: u64 = 100_000;

/// Stops a call from another thread.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Default)]
pub struct Watch {
    cancel: Cancel,
    clock: Option<(Instant, Duration)>,
}

impl Watch {
    /// The time starts now, and is shared by all runs under this watch.
    pub fn new(cancel: &Cancel, time: Option<Duration>) -> Self {
        Self { cancel: cancel.clone(), clock: time.map(|time| (Instant::now(), time)) }
    }

    pub fn restarted(&self) -> Self {
        Self::new(&self.cancel, self.clock.map(|(_, time)| time))
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    pub(super) fn is_late(&self) -> bool {
        self.clock.is_some_and(|(start, time)| start.elapsed() > time)
    }

    pub(super) fn explain(&self, kind: ErrorKind, memory: usize, at: Option<Position>) -> Error {
        let deep = at.as_ref().is_some_and(|at| at.depth > RUNAWAY_DEPTH);
        let megabytes = memory >> 20;
        let (kind, what, advice) = match kind {
            ErrorKind::TimeLimit => (
                kind,
                format!("The goal did not finish in {} ms.", self.clock.map_or(0, |(_, time)| time.as_millis())),
                "Look for an endless loop, narrow the search, or raise timeout_ms.",
            ),
            ErrorKind::MemoryLimit if deep => {
                (ErrorKind::DepthLimit, format!("A recursion filled the sandbox's {megabytes} MiB of memory."), "")
            }
            ErrorKind::MemoryLimit => (
                kind,
                format!("The call needs more than the sandbox's {megabytes} MiB of memory."),
                "Look for a list or a search that never ends, or work on less data at once.",
            ),
            ErrorKind::DepthLimit => (
                kind,
                "A term, or a chain of built-ins calling back into Prolog, is nested too deeply \
                 for the sandbox. A nesting of 10,000 always works."
                    .to_owned(),
                "Use a list or a flatter term.",
            ),
            _ => (ErrorKind::Cancelled, "The call was cancelled.".to_owned(), ""),
        };
        let place = at.map(|at| at.text).unwrap_or_default();
        let sentences = [&what, &place, advice, "Nothing was lost."];
        let said: Vec<&str> = sentences.into_iter().filter(|s| !s.is_empty()).collect();
        kind.because(said.join(" "))
    }
}

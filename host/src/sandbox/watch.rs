//! When a run must end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// However many steps a load takes, a guest cannot keep one going for longer.
const LONGEST_LOAD: Duration = Duration::from_secs(600);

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
    steps: Option<Steps>,
}

#[derive(Clone, Copy)]
struct Steps {
    began: Instant,
    directive: Duration,
    other: Duration,
}

impl Watch {
    /// The time starts now, and is shared by all runs under this watch.
    pub fn new(cancel: &Cancel, time: Option<Duration>) -> Self {
        Self { cancel: cancel.clone(), clock: time.map(|time| (Instant::now(), time)), steps: None }
    }

    /// For a load, which takes as long as its sources are large: each step has a time of its own.
    pub fn in_steps(cancel: &Cancel, directive: Duration, other: Duration) -> Self {
        Self { steps: Some(Steps { began: Instant::now(), directive, other }), ..Self::new(cancel, Some(other)) }
    }

    pub fn restarted(&self) -> Self {
        Self::new(&self.cancel, self.time())
    }

    pub fn time(&self) -> Option<Duration> {
        self.clock.map(|(_, time)| time)
    }

    /// For work that only the first of many calls has to do, and that is no fault of its goal.
    pub fn without_counting<T>(&mut self, work: impl FnOnce(&Cancel) -> T) -> T {
        let began = Instant::now();
        let outcome = work(&self.cancel);
        self.clock.iter_mut().for_each(|(start, _)| *start += began.elapsed());
        outcome
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// Rather than of a load, or of our own code.
    pub(super) fn is_of_goal(&self) -> bool {
        self.clock.is_some() && self.steps.is_none()
    }

    pub fn is_late(&self) -> bool {
        self.clock.is_some_and(|(start, time)| start.elapsed() > time)
    }

    pub(super) fn begin_step(&mut self, is_directive: bool) {
        if let Some(steps) = self.steps.filter(|steps| steps.began.elapsed() < LONGEST_LOAD) {
            self.clock = Some((Instant::now(), if is_directive { steps.directive } else { steps.other }));
        }
    }
}

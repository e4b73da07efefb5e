//! The time and the memory that a plan may use, and why one may end early.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::RwLock;

use crate::model::Error;
use crate::sandbox::{Cancel, Watch, give_back_memory, take_memory};

/// Why a plan gives no answers. Unless it has `Failed` or `Throws`, the goal goes on as plain Prolog.
pub enum Halt {
    Failed(Box<Error>),
    /// Prolog would run this built-in on these values, and it throws.
    Throws(usize, Vec<i64>),
    /// With the built-in or the predicate that it is about, if there is one.
    Declined(Reason, Option<usize>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// A predicate calls itself, and is not tabled.
    Untabled,
    /// A predicate depends on itself through a negation or an aggregate.
    Unstratified,
    Unbound,
    /// Only Prolog can work out a built-in, and it has too many different arguments.
    Doubts,
    Values,
    Size,
    Memory,
    Time,
}

pub type Flow<T = ()> = Result<T, Halt>;

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

impl From<Reason> for Halt {
    fn from(reason: Reason) -> Self {
        Self::Declined(reason, None)
    }
}

impl Reason {
    pub fn name(self) -> &'static str {
        ["untabled", "unstratified", "unbound", "doubts", "values", "size", "memory", "time"][self as usize]
    }
}

/// Of one instance of the guest.
#[derive(Default)]
pub struct Allowance {
    watch: RwLock<Watch>,
    room: AtomicUsize,
    used: AtomicUsize,
    idle_cores: AtomicUsize,
}

impl Allowance {
    /// `room` is what the guest's own memory leaves of its limit.
    pub fn during<T>(&self, watch: &mut Watch, room: usize, work: impl FnOnce() -> T) -> T {
        *self.watch.write() = watch.clone();
        self.room.store(room, Relaxed);
        self.idle_cores.store(rayon::current_num_threads() - 1, Relaxed);
        let outcome = work();
        *watch = self.watch.read().clone();
        outcome
    }

    pub fn check(&self) -> Flow {
        let watch = self.watch.read();
        if watch.is_cancelled() || watch.is_late() { Err(Reason::Time.into()) } else { Ok(()) }
    }

    /// For what later calls find ready, as they do an index.
    pub fn without_counting<T>(&self, work: impl FnOnce(&Cancel) -> T) -> T {
        let mut watch = self.watch.read().clone();
        let outcome = watch.without_counting(work);
        *self.watch.write() = watch;
        outcome
    }

    pub fn is_crowded(&self) -> bool {
        self.used.load(Relaxed) > self.room.load(Relaxed) / 4
    }

    /// `work` gets the number of further threads that it may start.
    pub fn with_idle_cores<T>(&self, work: impl FnOnce(usize) -> T) -> T {
        let cores = self.idle_cores.swap(0, Relaxed);
        let outcome = work(cores);
        self.idle_cores.fetch_add(cores, Relaxed);
        outcome
    }

    pub fn has_idle_cores(&self) -> bool {
        self.idle_cores.load(Relaxed) > 0
    }
}

/// The bytes of one structure. One that belongs to a cache has no allowance.
#[derive(Default)]
pub struct Held {
    allowance: Option<Arc<Allowance>>,
    bytes: usize,
}

impl Held {
    pub fn within(allowance: &Arc<Allowance>) -> Self {
        Self { allowance: Some(allowance.clone()), bytes: 0 }
    }

    pub fn another(&self) -> Self {
        Self { allowance: self.allowance.clone(), bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn grow_to(&mut self, bytes: usize) -> Flow {
        let step = bytes.saturating_sub(self.bytes);
        if let Some(allowance) = self.allowance.as_ref().filter(|_| step > 0) {
            let used = allowance.used.fetch_add(step, Relaxed) + step;
            if used > allowance.room.load(Relaxed) || !take_memory(step, used) {
                allowance.used.fetch_sub(step, Relaxed);
                return Err(Reason::Memory.into());
            }
        }
        self.bytes += step;
        Ok(())
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(allowance) = &self.allowance {
            allowance.used.fetch_sub(self.bytes, Relaxed);
            give_back_memory(self.bytes);
        }
    }
}

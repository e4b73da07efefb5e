//! How much memory an instance may have, and how much all that are running may add together.

use std::sync::atomic::{AtomicUsize, Ordering};

use wasmtime::ResourceLimiter;

use crate::model::{Error, ErrorKind};

/// A goal may always add this much, so that small ones are answered while large ones have the budget.
const ALLOWANCE: usize = 16 << 20;

static BUDGET: AtomicUsize = AtomicUsize::new(usize::MAX);
static IN_USE: AtomicUsize = AtomicUsize::new(0);

/// For the whole process.
pub fn set_memory_budget(bytes: usize) {
    BUDGET.store(bytes, Ordering::Relaxed);
}

pub fn memory_in_use() -> usize {
    IN_USE.load(Ordering::Relaxed)
}

/// For work that the host does for a goal, which has `added` that much with this step.
pub fn take_memory(step: usize, added: usize) -> bool {
    let budget = if added <= ALLOWANCE { usize::MAX } else { BUDGET.load(Ordering::Relaxed) };
    IN_USE
        .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |used| Some(used + step).filter(|used| *used <= budget))
        .is_ok()
}

pub fn give_back_memory(bytes: usize) {
    IN_USE.fetch_sub(bytes, Ordering::Relaxed);
}

/// Of one instance. Its image is shared with others, so only what it adds to that counts.
#[derive(Default)]
pub(super) struct Growth {
    limit: usize,
    added: usize,
    is_running: bool,
    is_goal: bool,
    was_refused: bool,
}

impl Growth {
    pub fn up_to(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn room_beside(&self, memory: usize) -> usize {
        self.limit.saturating_sub(memory)
    }

    /// Loading counts too, but is never refused: a memory must load the same whatever else is running.
    pub fn begin_run(&mut self, is_goal: bool) {
        (self.is_running, self.is_goal) = (true, is_goal);
        IN_USE.fetch_add(self.added, Ordering::Relaxed);
    }

    pub fn end_run(&mut self) -> Result<(), Error> {
        self.is_running = false;
        IN_USE.fetch_sub(self.added, Ordering::Relaxed);
        if !self.was_refused {
            return Ok(());
        }
        Err(ErrorKind::MemoryLimit.because(format!(
            "The goals that are running need more than the {} MiB that this server has for all of them, and this one \
             had taken {} MiB. Try again in a moment, or work on less data at once. Nothing was lost.",
            BUDGET.load(Ordering::Relaxed) >> 20,
            self.added >> 20
        )))
    }
}

impl ResourceLimiter for Growth {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if desired > self.limit || !self.is_running {
            return Ok(desired <= self.limit);
        }
        let step = desired - current;
        let is_granted = take_memory(step, if self.is_goal { self.added + step } else { 0 });
        self.added += if is_granted { step } else { 0 };
        self.was_refused |= !is_granted;
        Ok(is_granted)
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}

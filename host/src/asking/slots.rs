//! Bounds how many calls do something at once, and gives each member of a team a share of that.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::model::{ErrorKind, Result};
use crate::project::Identity;
use crate::sandbox::Cancel;

const CANCEL_POLL: Duration = Duration::from_millis(20);

pub struct Slots {
    slots: usize,
    /// By member.
    taken: Mutex<HashMap<Option<String>, usize>>,
    freed: Condvar,
}

pub struct Pass(Arc<Slots>, Option<String>);

impl Slots {
    pub fn with_slots(slots: usize) -> Arc<Self> {
        Arc::new(Self { slots, taken: Mutex::default(), freed: Condvar::new() })
    }

    pub fn taken(&self) -> usize {
        self.taken.lock().values().sum()
    }

    /// A member gets a slot only while they hold fewer than are free, so half are left for the next one.
    fn take(self: &Arc<Self>, taken: &mut HashMap<Option<String>, usize>, who: &Identity) -> Option<Pass> {
        let member = who.member().map(str::to_owned);
        let held = taken.get(&member).copied().filter(|_| member.is_some()).unwrap_or_default();
        (held < self.slots - taken.values().sum::<usize>()).then(|| {
            *taken.entry(member.clone()).or_default() += 1;
            Pass(self.clone(), member)
        })
    }

    pub fn try_to_enter(self: &Arc<Self>, who: &Identity) -> Option<Pass> {
        self.take(&mut self.taken.lock(), who)
    }

    pub fn enter(self: &Arc<Self>, who: &Identity, cancel: &Cancel) -> Result<Pass> {
        let mut taken = self.taken.lock();
        loop {
            if let Some(pass) = self.take(&mut taken, who) {
                return Ok(pass);
            }
            if cancel.is_cancelled() {
                return Err(ErrorKind::Cancelled.because("The call was cancelled before it began."));
            }
            self.freed.wait_for(&mut taken, CANCEL_POLL);
        }
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.0.taken.lock().retain(|member, held| {
            *held -= usize::from(*member == self.1);
            *held > 0
        });
        self.0.freed.notify_all();
    }
}

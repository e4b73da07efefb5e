//! Bounds the goals that run at once, since each may use the whole memory limit. The rest wait.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::model::{ErrorKind, Result};
use crate::sandbox::Cancel;

const MOST_RUNNING: usize = 32;
const CANCEL_POLL: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Gate {
    running: Mutex<usize>,
    freed: Condvar,
}

pub struct Pass<'a>(&'a Gate);

impl Gate {
    pub fn enter(&self, cancel: &Cancel) -> Result<Pass<'_>> {
        let mut running = self.running.lock();
        while *running >= MOST_RUNNING {
            if cancel.is_cancelled() {
                return Err(ErrorKind::Cancelled.because("The call was cancelled before it began."));
            }
            self.freed.wait_for(&mut running, CANCEL_POLL);
        }
        *running += 1;
        Ok(Pass(self))
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        *self.0.running.lock() -= 1;
        self.0.freed.notify_one();
    }
}

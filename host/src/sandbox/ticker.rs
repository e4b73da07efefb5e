//! Advances Wasmtime's epoch while a guest runs, which is when limits are checked.

use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(5);

pub struct Ticker {
    /// Each running guest holds a clone, and the thread sleeps when there is none.
    running: Arc<()>,
    thread: Thread,
}

impl Ticker {
    pub fn start(engine: Engine) -> Self {
        let running = Arc::new(());
        let holders = Arc::downgrade(&running);
        let ticking = thread::spawn(move || {
            loop {
                thread::sleep(TICK);
                engine.increment_epoch();
                if holders.strong_count() <= 1 {
                    thread::park();
                }
            }
        });
        Self { running, thread: ticking.thread().clone() }
    }

    pub fn keep_ticking(&self) -> Arc<()> {
        let running = self.running.clone();
        self.thread.unpark();
        running
    }
}

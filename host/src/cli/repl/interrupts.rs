//! Ctrl-C stops the goal that is running, and not the toplevel.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::sandbox::Cancel;

pub struct Interrupts(Arc<Mutex<Cancel>>);

impl Interrupts {
    pub fn listen() -> Self {
        let (running, (listening, has_begun)) = (Arc::<Mutex<Cancel>>::default(), std::sync::mpsc::channel::<()>());
        let latest = running.clone();
        std::thread::spawn(move || -> std::io::Result<()> {
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
                #[cfg(unix)]
                let mut presses = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
                #[cfg(windows)]
                let mut presses = tokio::signal::windows::ctrl_c()?;
                drop(listening);
                while presses.recv().await.is_some() {
                    latest.lock().cancel();
                }
                Ok(())
            })
        });
        let _ = has_begun.recv();
        Self(running)
    }

    /// What the next press cancels.
    pub fn next(&self) -> Cancel {
        let mut latest = self.0.lock();
        *latest = Cancel::default();
        latest.clone()
    }
}

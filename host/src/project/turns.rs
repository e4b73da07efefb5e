//! Writers of a memory that have collided take turns, so that a slow one gets through too. No answer depends on that.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{ArcMutexGuard, RawMutex};

use super::Home;
use crate::model::Result;
use crate::store::{Lease, Postgres};

const POLL: Duration = Duration::from_millis(3);

/// It ends when it is dropped.
pub enum Turn {
    Locked { _file: File },
    Leased { _lease: Lease, _first_in_process: ArcMutexGuard<RawMutex, ()> },
}

impl Home {
    /// With no `collided`, there is a turn only while others take them.
    pub fn take_turn(&self, memory: &str, collided: bool) -> Result<Option<Turn>> {
        match self.shared() {
            Some(store) => self.lease_turn(store, memory, collided),
            None => Ok(self
                .turn_file(memory, collided)
                .filter(|file| file.lock().is_ok())
                .map(|_file| Turn::Locked { _file })),
        }
    }

    fn turn_file(&self, memory: &str, create: bool) -> Option<File> {
        let folder =
            cap_std::fs::Dir::open_ambient_dir(self.folder.join(".hornbox"), cap_std::ambient_authority()).ok()?;
        let mut options = cap_std::fs::OpenOptions::new();
        let file = folder.open_with(format!("store.db.{memory}.turn"), options.read(true).append(true).create(create));
        file.ok().map(cap_std::fs::File::into_std)
    }

    /// A lock in the database would keep a connection from the pool for each writer that waits.
    fn lease_turn(&self, store: &Arc<Postgres>, memory: &str, collided: bool) -> Result<Option<Turn>> {
        let name = format!("turn {memory}");
        if !collided && store.note(&name)?.is_none() {
            return Ok(None);
        }
        let queue = self.turns.lock().entry(memory.to_owned()).or_default().clone();
        let _first_in_process = queue.lock_arc();
        loop {
            // Waiting first gives other replicas their chance against this one's queue.
            std::thread::sleep(POLL);
            if store.note(&name)?.is_none()
                && let Some(_lease) = store.lease(&name)?
            {
                return Ok(Some(Turn::Leased { _lease, _first_in_process }));
            }
        }
    }
}

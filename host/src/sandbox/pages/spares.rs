//! The mappings of views that have ended. Making one equal to its image again is a quarter of a short call,
//! so another thread does that between calls.

use std::fs::File;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::platform::Mapping;

const MOST_SPARES: usize = 2;

/// Apart from its `Pages`, so that the thread does not make those look shared.
pub struct Spares {
    file: Arc<Mutex<File>>,
    /// Each with the image's length.
    used: Mutex<Vec<(Mapping, usize)>>,
    ready: Mutex<Vec<Mapping>>,
    /// Held while one is in neither list.
    restoring: Mutex<()>,
}

static RESTORER: LazyLock<Sender<Arc<Spares>>> = LazyLock::new(|| {
    let (sender, waiting) = mpsc::channel::<Arc<Spares>>();
    std::thread::spawn(move || {
        for spares in waiting {
            let _restoring = spares.restoring.lock();
            let restored = spares.restore_one();
            spares.ready.lock().extend(restored);
        }
    });
    sender
});

impl Spares {
    pub fn of(file: Arc<Mutex<File>>) -> Arc<Self> {
        Arc::new(Self { file, used: Mutex::default(), ready: Mutex::default(), restoring: Mutex::default() })
    }

    pub fn keep(self: &Arc<Self>, mapping: Mapping, length: usize) {
        let mut used = self.used.lock();
        if used.len() + self.ready.lock().len() < MOST_SPARES {
            used.push((mapping, length));
            let _ = RESTORER.send(self.clone());
        }
    }

    pub fn take(&self) -> Option<Mapping> {
        let ready = self.ready.lock().pop();
        ready.or_else(|| self.restore_one())
    }

    /// For before the image changes.
    pub fn clear(&self) {
        let _restoring = self.restoring.lock();
        self.used.lock().clear();
        self.ready.lock().clear();
    }

    fn restore_one(&self) -> Option<Mapping> {
        let (mapping, length) = self.used.lock().pop()?;
        mapping.restored(&self.file.lock(), length)
    }
}

//! Progress of a long write, at a pace that a person or a client can use.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Told what fraction of a long write is done.
pub type Progress = Arc<dyn Fn(f64) + Send + Sync>;

const INTERVAL: Duration = Duration::from_millis(200);

/// Calls `report` with whole percentages that only grow, and not at all for a quick write.
pub fn paced(report: impl Fn(u32) + Send + Sync + 'static) -> Progress {
    let last = Mutex::new((Instant::now(), 0));
    Arc::new(move |fraction| {
        let percent = (fraction * 100.0) as u32;
        let mut last = last.lock();
        if last.0.elapsed() >= INTERVAL && percent > last.1 {
            *last = (Instant::now(), percent);
            report(percent);
        }
    })
}

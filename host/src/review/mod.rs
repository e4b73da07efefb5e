//! Looking over whole memories: listing, searching, comparing, testing, exporting, syncing and purging.

mod diff;
mod export;
mod purge;
mod schema;
mod search;
mod syncing;
mod testing;

pub use diff::{Diff, Difference};
pub use purge::{Purged, Subject};
pub use schema::{Predicate, Schema};
pub use syncing::{Exported, Winner};
pub use testing::{Case, Tested, Uncovered};

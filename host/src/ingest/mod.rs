//! From a user's text and files to the edits of a revision. Nothing here writes to a store.

mod clauses;
mod decisions;
mod exact;
mod excerpts;
mod members;
mod order;
mod sources;
mod table;
mod undoing;

pub use clauses::{Reading, removals};
pub use exact::{Item, Key, Merged, Sort, merge};
pub use sources::{Changing, SourceChange, would_not_load};
pub use table::TableOptions;

//! Guarded writes: from a proposal, past its condition and the constraints, to a revision.

mod committing;
mod constraints;
mod enforcing;
mod proposal;
mod scrutiny;

pub use committing::record_knowledge;
pub use constraints::{declaring_constraints, may_have_constraints};
pub use proposal::{LoadedPredicate, Proposal, Written, too_large};

//! The one API behind every tool and command. The folders below add their own methods to [`Workspace`].

mod decide;
mod forget;
mod history;
mod load;
mod memories;
mod remember;
mod saving;

pub use decide::Decided;
pub use forget::Forget;
pub use history::History;
pub use load::Load;
pub use remember::{Intake, Remember};
pub use saving::Saved;

pub use crate::asking::{
    Checked, Clause, DEEPEST_EXPLANATION, Explain, Explanation, Format, Slots, Terms, Workspace, provenances,
};
pub use crate::paging::{Answers, ProgramFile, Query};
pub use crate::review::{
    Case, Diff, Difference, Exported, Predicate, Purged, Schema, Subject, Tested, Uncovered, Winner,
};
pub use crate::writing::{Proposal, Written};

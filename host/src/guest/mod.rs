//! The protocol of the guest, as types. docs/guest.md describes it, and `prolog/requests` is the other side.

mod cells;
mod decision;
mod event;
mod gate;
pub mod plan;
mod reply;
mod request;
mod review;
mod stops;
mod table_calls;

pub use cells::{Cell, CellReader, TermWriter};
pub use decision::{Cases, Decision, Edits, Outcome, Remark, Scenarios};
pub use event::{
    ClauseListed, Directive, Hiding, Index, Indicator, Kept, Line, Matches, Obstacle, Place, PredicateListed,
    Reference, Rewrite, Rows, SharedTable,
};
pub use gate::{GateExample, GateReply, GateStep, Judgement, Ruling, Weakening};
pub use reply::{Next, Reply};
pub use request::{
    Change, Citation, Count, Dialect, Explaining, Patterns, Purpose, Question, Request, Sharing, Step,
    StoppedDirective, Values, Widening, to_json,
};
pub use review::{
    Check, Cut, Exact, Hit, PartListed, PartWanted, Purge, RuleListed, Shape, TestListed, TestOutcome, Verdict,
};
pub use table_calls::{Operand, Operator, Relation, TableCall, TableQuestion, Test};

use crate::model::Result;
use crate::sandbox::{Instance, Watch};

/// Sends a request about a memory. An error of the guest's is part of the reply.
pub fn ask(view: &mut Instance, memory: &str, request: &Request, watch: &Watch) -> Result<Reply> {
    let output = view.run(&request.to_json(memory), request.attachment(), watch)?;
    Reply::read(output, view.memory_limit())
}

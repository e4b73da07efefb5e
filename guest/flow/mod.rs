//! Functions as graphs of basic blocks, for the passes that change control flow.

mod code;
mod decode;
mod encode;
mod graph;
mod known;
mod liveness;
mod locals;
mod order;
mod tidy;
mod variables;

pub use code::Code;
pub use graph::{Action, Block, BlockId, Exit, Graph, Graphs, Step, Variable, at_offset};
pub use known::{Known, Value};
pub use liveness::{live_on_entry, live_on_exit};
pub use order::Order;
pub use variables::Variables;

//! The gate: the rules of the memory `gate` judge each tool call of an agent.
//!
//! A client's event (`clients`) becomes one `call`, with what its `shell` line runs and the `files` that it touches.
//! `judging` puts that to the policy, with the earlier calls that the `log` has.

mod call;
mod clients;
mod files;
mod judging;
mod log;
mod protection;
mod proxy;
mod shell;
mod trying;
mod values;

pub use clients::{CLIENTS, Client, LARGEST_EVENT};
pub use judging::{Gate, Judged};
pub use log::Log;
pub use proxy::stand_before;
pub use trying::{tested, weakening};

//! Tools, each declared once. Its MCP schema and its command line both come from that declaration.

mod arguments;
mod core;
mod declaration;
pub mod declared;
mod diagnose;
mod reply;
pub mod swipl_mcp;
mod toolsets;
mod values;
mod zpm;

pub use arguments::Arguments;
pub use core::printed_schema;
pub use declaration::{Call, Effect, Kind, OnCommandLine, Parameter, Tool};
pub use reply::Reply;
pub use toolsets::Toolsets;

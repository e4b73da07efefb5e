//! Tools, each declared once. Its MCP schema and its command line both come from that declaration.

mod arguments;
mod core;
mod declaration;
mod diagnose;
mod reply;
mod toolsets;
mod values;

pub use arguments::Arguments;
pub use declaration::{Call, Effect, Kind, OnCommandLine, Parameter, Tool};
pub use reply::Reply;
pub use toolsets::Toolsets;

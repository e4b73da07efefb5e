//! Tools, each declared once. Its MCP schema and its command line both come from that declaration.

mod arguments;
mod core;
mod declaration;
mod reply;

pub use arguments::Arguments;
pub use declaration::{Call, Effect, Kind, OnCommandLine, Parameter, Tool};
pub use reply::Reply;

pub fn all() -> Vec<Tool> {
    core::tools()
}

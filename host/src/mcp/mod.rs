//! The MCP server.

mod server;
mod stdio;

pub use server::Server;
pub use stdio::serve_stdio;

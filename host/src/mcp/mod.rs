//! The MCP server.

mod guidance;
mod resources;
mod server;
mod stdio;

pub use server::Server;
pub use stdio::serve_stdio;

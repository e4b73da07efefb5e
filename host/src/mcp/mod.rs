//! The MCP server.

mod guidance;
mod http;
mod resources;
mod server;
mod stdio;

pub use http::serve_http;
pub use server::Server;
pub use stdio::serve_stdio;

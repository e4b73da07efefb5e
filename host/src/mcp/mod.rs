//! The MCP server.

mod app;
mod calls;
mod door;
mod guidance;
mod http;
mod lines;
mod oauth;
mod records;
mod resources;
mod server;
mod stdio;

pub use http::{Listening, serve_http};
pub use oauth::{OAuth, Provider};
pub use records::Records;
pub use server::Server;
pub use stdio::serve_stdio;

/// A call may carry 8 MiB of text, and JSON's escapes make it longer.
const LARGEST_REQUEST: usize = 32 << 20;

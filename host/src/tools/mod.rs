//! Tools, each declared once. Its MCP schema and its command line both come from that declaration.

mod arguments;
mod bounds;
pub mod compat;
mod core;
mod declaration;
pub mod manual;
mod reply;
mod toolsets;

pub use arguments::Arguments;
pub use core::query::{bindings, ended_line};
pub use core::{
    addressed, asked, decided_reply, junit, printed_schema, question, saved_reply, tested_reply, written_reply,
};
pub use declaration::{Call, Effect, Kind, OnCommandLine, Parameter, Tool};
pub use reply::Reply;
pub use toolsets::Toolsets;

//! `hornbox serve`.

use clap::Command;

use crate::error::{ErrorKind, Result};
use crate::mcp::{self, Server};
use crate::tools::Tool;
use crate::workspace::Workspace;

pub fn command() -> Command {
    Command::new("serve")
        .about("Run the MCP server on standard input and output")
}

pub fn run(workspace: Workspace, tools: Vec<Tool>) -> Result<u8> {
    let serve = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(mcp::serve_stdio(Server::new(workspace, tools)));
        // Dropping the runtime would wait for a read of standard input, or for the first compile.
        runtime.shutdown_background();
        served
    };
    match serve() {
        Ok(()) => Ok(0),
        Err(error) => Err(ErrorKind::Exception.because(format!("The server stopped: {error}"))),
    }
}

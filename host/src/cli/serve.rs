//! `hornbox serve`.

use clap::Command;

use crate::error::{ErrorKind, Result};
use crate::mcp::{self, Server};
use crate::tools::{Tool, Toolsets, declared};
use crate::workspace::Workspace;

pub fn command() -> Command {
    Command::new("serve").about("Run the MCP server on standard input and output")
}

/// A user who comes from ZPM would otherwise find their knowledge gone.
fn import_notice(workspace: &Workspace) -> Option<String> {
    let folders = [workspace.home().folder.clone(), std::env::current_dir().ok()?];
    let folder = folders
        .into_iter()
        .find(|folder| folder.join(".zpm").is_dir() && !folder.join(".hornbox/store.db").exists())?;
    Some(format!(
        "{} has ZPM's data, which is not loaded. To bring it over, run `hornbox import .zpm` there.",
        folder.display()
    ))
}

pub fn run(workspace: Workspace, toolsets: &Toolsets, declared: Vec<Tool>) -> Result<u8> {
    if !declared.is_empty() {
        declared::check_rules(&workspace)?;
    }
    let tools = toolsets.built_in().into_iter().chain(declared).collect();
    let notice = import_notice(&workspace);
    notice.iter().for_each(|notice| tracing::warn!("{notice}"));
    let serve = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(mcp::serve_stdio(Server::new(workspace, tools, notice)));
        // Dropping the runtime would wait for a read of standard input, or for the first compile.
        runtime.shutdown_background();
        served
    };
    match serve() {
        Ok(()) => Ok(0),
        Err(error) => Err(ErrorKind::Exception.because(format!("The server stopped: {error}"))),
    }
}

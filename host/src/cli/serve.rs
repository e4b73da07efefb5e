//! `hornbox serve`.

use std::net::{SocketAddr, ToSocketAddrs};

use clap::{Arg, ArgMatches, Command};

use crate::mcp::{self, Server};
use crate::model::{Error, ErrorKind, Result};
use crate::tools::compat::declared;
use crate::tools::{Tool, Toolsets};
use crate::workspace::Workspace;

const TOKEN_VARIABLE: &str = "HORNBOX_TOKEN";
/// Twice the goals that may run, so that writes and reads of the store still get through.
const MOST_HTTP_CALLS: usize = 64;

pub fn command() -> Command {
    let http = Arg::new("http").long("http").value_name("ADDR");
    Command::new("serve")
        .about("Run the MCP server on standard input and output")
        .arg(http.help("Serve HTTP at an address such as 127.0.0.1:8080 instead"))
}

pub fn run(workspace: Workspace, toolsets: &Toolsets, declared: Vec<Tool>, matches: &ArgMatches) -> Result<u8> {
    let token = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
    let address =
        matches.get_one::<String>("http").map(|text| http_address(text, token.is_some(), toolsets)).transpose()?;
    if !declared.is_empty() {
        declared::check_rules(&workspace)?;
    }
    let tools = toolsets.built_in().into_iter().chain(declared).collect();
    let notice = import_notice(&workspace);
    notice.iter().for_each(|notice| tracing::warn!("{notice}"));
    let server = Server::new(workspace, tools, notice);
    let serve = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = match address {
            Some(address) => runtime.block_on(mcp::serve_http(server.refusing_past(MOST_HTTP_CALLS), address, token)),
            None => runtime.block_on(mcp::serve_stdio(server)),
        };
        // Dropping the runtime would wait for a read of standard input, or for the first compile.
        runtime.shutdown_background();
        served
    };
    match serve() {
        Ok(()) => Ok(0),
        Err(error) => Err(ErrorKind::Exception.because(format!("The server stopped: {error}"))),
    }
}

fn http_address(text: &str, has_token: bool, toolsets: &Toolsets) -> Result<SocketAddr> {
    let address = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    let address = address
        .ok_or_else(|| Error::invalid(format!("--http needs an address such as 127.0.0.1:8080, not {text}.")))?;
    if !address.ip().is_loopback() && !has_token {
        return Err(ErrorKind::Permission.because(format!(
            "Other machines can reach {address}. Set {TOKEN_VARIABLE} to a secret for clients to send, or use 127.0.0.1."
        )));
    }
    if toolsets.has("swipl-mcp") {
        return Err(Error::invalid(
            "The swipl-mcp toolset has one open query, which HTTP clients would share. Use it over standard input and \
             output, or leave it out of --tools.",
        ));
    }
    Ok(address)
}

/// A user who comes from ZPM would otherwise find their knowledge gone.
fn import_notice(workspace: &Workspace) -> Option<String> {
    let folders = [workspace.project().home.folder.clone(), std::env::current_dir().ok()?];
    let folder = folders
        .into_iter()
        .find(|folder| folder.join(".zpm").is_dir() && !folder.join(".hornbox/store.db").exists())?;
    Some(format!(
        "{} has ZPM's data, which is not loaded. To bring it over, run `hornbox import .zpm` there.",
        folder.display()
    ))
}

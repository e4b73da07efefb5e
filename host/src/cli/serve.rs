//! `hornbox serve`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::mpsc;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::logging;
use crate::mcp::{self, Listening, Server};
use crate::model::{Error, ErrorKind, Result};
use crate::sandbox::Sandbox;
use crate::tools::compat::declared;
use crate::tools::{Effect, Tool, Toolsets};
use crate::workspace::Workspace;

const TOKEN_VARIABLE: &str = "HORNBOX_TOKEN";
/// Twice the goals that may run, so that writes and reads of the store still get through.
const MOST_CALLS: usize = 64;
/// Clients give a server only some seconds to start.
const LONGEST_CHECK: Duration = Duration::from_secs(2);

pub fn command() -> Command {
    let http = Arg::new("http").long("http").value_name("ADDR");
    let host = Arg::new("allow-host").long("allow-host").value_name("HOST").action(ArgAction::Append).requires("http");
    Command::new("serve")
        .about("Run the MCP server on standard input and output")
        .arg(http.help("Serve HTTP at an address such as 127.0.0.1:8080 instead"))
        .arg(host.help("A Host header to accept on a loopback address, such as a proxy's name; can be repeated"))
}

pub fn run(workspace: Workspace, toolsets: &Toolsets, declared: Vec<Tool>, matches: &ArgMatches) -> Result<u8> {
    let token = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
    let address =
        matches.get_one::<String>("http").map(|text| http_address(text, token.is_some(), toolsets)).transpose()?;
    if !declared.is_empty() {
        check_declared_rules(&workspace)?;
    }
    logging::never_block();
    let mut tools = toolsets.built_in();
    tools.retain(|tool| tool.effect != Effect::WritesFile || !workspace.project().is_read_only());
    tools.retain(|tool| declared.iter().all(|own| own.name != tool.name));
    tools.extend(declared);
    let notice = import_notice(&workspace);
    notice.iter().for_each(|notice| tracing::warn!("{notice}"));
    let server = Server::new(workspace, tools, notice);
    let serve = || {
        let runtime =
            tokio::runtime::Builder::new_current_thread().max_blocking_threads(MOST_CALLS).enable_all().build()?;
        let served = match address {
            Some(address) => {
                let hosts = matches.get_many("allow-host").unwrap_or_default().cloned().collect();
                runtime.block_on(mcp::serve_http(server.refusing_past(MOST_CALLS), Listening { address, token, hosts }))
            }
            None => runtime.block_on(mcp::serve_stdio(server)),
        };
        // Dropping the runtime would wait for the first compile.
        runtime.shutdown_background();
        served
    };
    match serve() {
        Ok(()) => Ok(0),
        Err(error) => Err(ErrorKind::Exception.because(format!("The server stopped: {error}"))),
    }
}

/// A mistake in the rules stops the start, if it is found in time. Otherwise it is logged, and each call reports it.
fn check_declared_rules(workspace: &Workspace) -> Result<()> {
    let (workspace, (report, outcome)) = (workspace.clone(), mpsc::sync_channel(0));
    std::thread::spawn(move || {
        if let Err(mpsc::SendError(Err(mistake))) = report.send(declared::check_rules(&workspace)) {
            tracing::error!("{mistake}");
        }
    });
    let patience = if Sandbox::is_compiled() { LONGEST_CHECK } else { Duration::ZERO };
    outcome.recv_timeout(patience).unwrap_or(Ok(()))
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

//! `hornbox serve`.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::{listening, logging, opening};
use crate::mcp::{self, Records, Server};
use crate::model::{ErrorKind, Result};
use crate::sandbox::{Sandbox, set_memory_budget};
use crate::tools::compat::declared;
use crate::tools::{Effect, Tool, Toolsets};
use crate::workspace::Workspace;

/// Twice the goals that may run, so that writes and reads of the store still get through.
const MOST_CALLS: usize = 64;
/// Tokens and readiness are checked on these, however many calls are running.
const SPARE_THREADS: usize = 64;
/// Unless the operator sets the budget, this many goals can use their whole limit at once.
const LARGEST_GOALS: usize = 4;
/// Clients give a server only some seconds to start.
const LONGEST_CHECK: Duration = Duration::from_secs(2);

pub fn command() -> Command {
    let audit = Arg::new("audit").long("audit").value_name("FILE").value_parser(opening::path_parser());
    let budget =
        Arg::new("budget").long("memory-budget-mb").value_name("N").value_parser(value_parser!(u32).range(1..));
    Command::new("serve")
        .about("Run the MCP server on standard input and output")
        .arg(audit.help("Add a JSON line to this file for each call"))
        .arg(budget.help("The memory that all running goals may use together [default: 4 times the limit of one]"))
        .args(listening::flags())
}

pub fn run(workspace: Workspace, toolsets: &Toolsets, declared: Vec<Tool>, matches: &ArgMatches) -> Result<u8> {
    let listening = listening::listening(&workspace.project().home, toolsets, matches)?;
    let records = Records::new(matches.get_one::<PathBuf>("audit").cloned())?;
    let budget = matches.get_one::<u32>("budget").map(|megabytes| (*megabytes as usize) << 20);
    set_memory_budget(budget.unwrap_or(LARGEST_GOALS * workspace.project().limits.memory));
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
    let notice = notice.or_else(|| workspace.project().home.notice_of_unread_knowledge(None));
    let server = Server::new(workspace, tools, notice, records);
    let serve = || {
        let threads = MOST_CALLS + SPARE_THREADS;
        let runtime =
            tokio::runtime::Builder::new_current_thread().max_blocking_threads(threads).enable_all().build()?;
        let served = match listening {
            Some(listening) => runtime.block_on(mcp::serve_http(server.refusing_past(MOST_CALLS), listening)),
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
    let is_shared = workspace.project().home.shared().is_some();
    let (workspace, (report, outcome)) = (workspace.clone(), mpsc::sync_channel(0));
    std::thread::spawn(move || {
        if let Err(mpsc::SendError(Err(mistake))) = report.send(declared::check_rules(&workspace)) {
            tracing::error!("{mistake}");
        }
    });
    let patience = if Sandbox::is_compiled() { LONGEST_CHECK } else { Duration::ZERO };
    // A store that is away will be back.
    outcome
        .recv_timeout(patience)
        .ok()
        .and_then(Result::err)
        .filter(|it| it.kind != ErrorKind::Storage || !is_shared)
        .map_or(Ok(()), Err)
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

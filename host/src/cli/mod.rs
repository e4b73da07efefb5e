//! The `hornbox` command.

mod serve;
mod tool_commands;

use std::io::Write;
use std::process::ExitCode;

use clap::Command;

use crate::error::Result;
use crate::text::for_terminal;
use crate::tools;
use crate::workspace::{Options, Workspace};

const ERROR: u8 = 2;

pub fn run_command_line() -> ExitCode {
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(tracing::Level::WARN)
        .init();
    ExitCode::from(run().unwrap_or_else(|error| {
        remark(&format!("Error: {error}"));
        ERROR
    }))
}

fn run() -> Result<u8> {
    let tools = tools::all();
    let matches = Command::new("hornbox")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(serve::command())
        .subcommands(tools.iter().map(tool_commands::command))
        .get_matches();
    let workspace = Workspace::open(Options::new("."))?;
    match matches.subcommand().expect("a command is required") {
        ("serve", _) => serve::run(workspace, tools),
        (name, matches) => {
            let tool = tools.iter().find(|tool| tool_commands::name(tool) == name);
            tool_commands::run(tool.expect("clap knows the tools"), workspace, matches)
        }
    }
}

/// A closed pipe, as after `| head`, is no error.
fn print(text: &str) {
    if !text.is_empty() {
        let _ = writeln!(std::io::stdout(), "{}", text.strip_suffix('\n').unwrap_or(text));
    }
}

fn remark(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", for_terminal(text));
}

//! The `hornbox` command.

mod opening;
mod project_commands;
mod serve;
mod tool_commands;

use std::io::Write;
use std::process::ExitCode;

use clap::Command;

use crate::error::Result;
use crate::text::for_terminal;
use crate::tools::Toolsets;
use crate::workspace::Workspace;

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
    let tools = Toolsets::parse("core,diagnose")?.built_in();
    let command = Command::new("hornbox")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args(opening::flags())
        .subcommand(serve::command())
        .subcommands(tools.iter().map(tool_commands::command))
        .subcommands(project_commands::commands());
    let matches = command.clone().get_matches();
    let (name, matches) = matches.subcommand().expect("a command is required");
    let mut toolsets = opening::toolsets(matches)?;
    let diagnose = Toolsets::parse("diagnose")?;
    if name != "query" && diagnose.built_in().iter().any(|tool| tool_commands::name(tool) == name) {
        toolsets = diagnose;
    }
    let open = || Workspace::open(opening::options(matches, &toolsets)?);
    match name {
        "serve" => serve::run(open()?, toolsets.built_in()),
        "init" => project_commands::init(matches),
        "export" => project_commands::export(&open()?, matches),
        "completions" => Ok(project_commands::completions(command, matches)),
        _ => {
            let tool = tools.iter().find(|tool| tool_commands::name(tool) == name);
            tool_commands::run(tool.expect("clap knows the tools"), &open()?, matches)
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

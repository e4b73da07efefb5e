//! The `hornbox` command.

mod answers;
mod doctor;
mod erasing;
mod gate;
mod git;
mod interview;
mod listening;
mod logging;
mod opening;
mod project_commands;
mod repl;
mod serve;
mod setup;
mod syncing;
mod team;
mod tool_commands;

use std::io::Write;
use std::process::ExitCode;

use clap::Command;
use clap::error::{ContextKind, ContextValue};

use crate::model::Result;
use crate::model::text::for_terminal;
use crate::project::Options;
use crate::tools::compat::declared;
use crate::tools::{Tool, Toolsets};
use crate::workspace::Workspace;

const ERROR: u8 = 2;

pub fn run_command_line() -> ExitCode {
    logging::start();
    ExitCode::from(run().unwrap_or_else(|error| {
        remark(&format!("Error: {error}"));
        ERROR
    }))
}

/// Each toolset's commands, which work whether or not a server lists them.
fn built_in_commands() -> Result<Vec<(Toolsets, Tool)>> {
    let mut commands: Vec<(Toolsets, Tool)> = Vec::new();
    for name in ["core", "diagnose", "zpm"] {
        let toolset = Toolsets::parse(name)?;
        for tool in toolset.built_in() {
            if commands.iter().all(|(_, known)| known.name != tool.name) {
                commands.push((toolset.clone(), tool));
            }
        }
    }
    Ok(commands)
}

fn command_line(built_in: &[(Toolsets, Tool)]) -> Command {
    let others = project_commands::commands()
        .into_iter()
        .chain(syncing::commands())
        .chain(erasing::commands())
        .chain(team::commands());
    let others = others.chain([repl::command(), setup::command(), gate::command()]);
    Command::new("hornbox")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help("The tools of ZPM and prolog-debug-mcp are commands too, in kebab case: see docs/coming-from.md.")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args(opening::flags())
        .subcommand(serve::command())
        .subcommands(built_in.iter().map(|(toolset, tool)| tool_commands::command(tool, toolset)))
        .subcommand(tool_commands::memory_command(built_in))
        .subcommands(others)
        .subcommands(doctor::commands())
}

fn run() -> Result<u8> {
    let built_in = built_in_commands()?;
    let command = command_line(&built_in);

    // The project says which declared tools there are, and so it is opened before the real parse.
    let taken = Vec::from_iter(command.get_subcommands().map(|taken| taken.get_name().to_owned()));
    let declared = opening::early_workspace().and_then(|workspace| declared::tools(&workspace, &taken));
    let toolset = Toolsets::parse("declared")?;
    let declared_commands = declared.iter().flatten().map(|tool| tool_commands::command(tool, &toolset));
    let command = command.subcommands(declared_commands.collect::<Vec<_>>());
    let matches = match (command.clone().try_get_matches(), &declared) {
        (Err(unknown), Err(mistake)) if unknown.kind() == clap::error::ErrorKind::InvalidSubcommand => {
            return Err(mistake.clone());
        }
        (matches, _) => matches.unwrap_or_else(|error| without_passwords(error).exit()),
    };

    if let Some(matches) = matches.subcommand_matches("gate") {
        return gate::run(matches);
    }
    let (name, matches) = tool_commands::chosen(&matches);
    let chosen = opening::toolsets(matches)?;
    let open = |toolsets: &Toolsets| -> Result<Workspace> {
        let workspace =
            Workspace::open(Options { serves_agents: name == "serve", ..opening::options(matches, toolsets)? })?;
        // The reply to a query says so itself.
        let unread = workspace.project().home.notice_of_unread_knowledge(None).filter(|_| name != "query");
        unread.inspect(|notice| remark(&format!("Warning: {notice}")));
        Ok(workspace)
    };
    match name.as_str() {
        "serve" if chosen.has("declared") => serve::run(open(&chosen)?, &chosen, declared?, matches),
        "serve" => serve::run(open(&chosen)?, &chosen, Vec::new(), matches),
        "doctor" => doctor::doctor(&open(&chosen)?),
        "guest" => doctor::write_guest(matches),
        "init" => project_commands::init(matches),
        "export" => syncing::export(&open(&chosen)?, matches),
        "backup" => project_commands::backup(&open(&chosen)?, matches),
        "sync" => syncing::sync(&open(&chosen)?, matches),
        "merge" => syncing::merge(&open(&chosen)?, matches),
        "purge" => erasing::purge(&open(&chosen)?, matches),
        "compact" => erasing::compact(&open(&chosen)?, matches),
        "token" => team::token(open(&chosen)?.project(), matches),
        "grant" => team::grant(open(&chosen)?.project(), matches),
        "copy" => team::copy(open(&chosen)?.project(), matches),
        "repl" => repl::run(&open(&chosen)?, matches),
        "setup" => setup::run(matches),
        "import" => project_commands::import(matches),
        "completions" => Ok(project_commands::completions(command, matches)),
        "version" => Ok(project_commands::version()),
        _ => {
            let is_named = |tool: &&Tool| tool_commands::name(tool) == name;
            let (toolset, tool) = match built_in.iter().find(|(_, tool)| is_named(&tool)) {
                Some((toolset, tool)) => (toolset, tool),
                None => (&toolset, declared.iter().flatten().find(is_named).expect("clap knows the tools")),
            };
            let toolsets = if toolset.has("core") { &chosen } else { toolset };
            tool_commands::run(tool, &open(toolsets)?, matches)
        }
    }
}

/// clap repeats a word that it did not expect, which may be a store's URL.
fn without_passwords(mut error: clap::Error) -> clap::Error {
    let has_url = |(_, value): &(ContextKind, &ContextValue)| {
        value.to_string().contains("postgres") && value.to_string().contains("://")
    };
    for kind in Vec::from_iter(error.context().filter(has_url).map(|(kind, _)| kind)) {
        match kind {
            ContextKind::Suggested => error.remove(kind),
            _ => error.insert(kind, ContextValue::String("postgres://…".to_owned())),
        };
    }
    error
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

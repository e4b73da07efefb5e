//! The commands that are not tools: `init`, `backup`, `import` and `completions`.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::{opening, print};
use crate::model::Result;
use crate::model::text::for_terminal;
use crate::project::{DEFAULT_MEMORY, Options};
use crate::store::Scope;
use crate::tools::Reply;
use crate::tools::compat::zpm;
use crate::workspace::Workspace;

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("init").about("Make this folder a project, with memories of its own"),
        Command::new("backup")
            .about("Copy the store to one file, safely while it is in use")
            .arg(Arg::new("file").required(true).value_parser(opening::path_parser()).help("Where the copy goes"))
            .arg(Arg::new("global").long("global").action(ArgAction::SetTrue).help("The store of the global memories")),
        Command::new("import")
            .about("Bring over a ZPM project: memories, snapshots, journals and assumptions")
            .arg(
                Arg::new("folder")
                    .required(true)
                    .value_parser(opening::path_parser())
                    .help("The .zpm folder, which is only read"),
            )
            .arg(Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print the report as JSON")),
        Command::new("version").about("Print the version").hide(true),
        Command::new("completions")
            .about("Print a shell's completion script")
            .arg(Arg::new("shell").required(true).value_parser(value_parser!(Shell))),
    ]
}

pub fn init(matches: &ArgMatches) -> Result<u8> {
    let workspace = Workspace::open(Options::new(opening::chosen_folder(matches).unwrap_or(".".into())))?;
    let home = &workspace.project().home;
    let said = if home.create()? { "Made a project in" } else { "There is a project already in" };
    home.create_memory_folder(DEFAULT_MEMORY)?;
    print(&format!("{said} {}", home.folder.display()));
    Ok(0)
}

pub fn backup(workspace: &Workspace, matches: &ArgMatches) -> Result<u8> {
    let file = matches.get_one::<PathBuf>("file").expect("it is required");
    workspace.back_up(if matches.get_flag("global") { Scope::Global } else { Scope::Project }, file)?;
    print(&for_terminal(&format!("Wrote {}", file.display())));
    Ok(0)
}

/// With no project at or above here, the new one goes beside `.zpm`, and not into the per-user one.
pub fn import(matches: &ArgMatches) -> Result<u8> {
    let folder = matches.get_one::<PathBuf>("folder").expect("it is required");
    let mut options = opening::options(matches, &opening::toolsets(matches)?)?;
    let here = std::env::current_dir().unwrap_or_default();
    if opening::chosen_folder(matches).is_none() && !here.starts_with(&options.project) {
        options.project = here;
    }
    let report = zpm::import::import(&Workspace::open(options)?, folder)?;
    if matches.get_flag("json") {
        print(&Reply::ok(&report).text);
        return Ok(0);
    }
    for memory in &report.memories {
        let state = if memory.mounted { "" } else { ", unmounted" };
        print(&format!("{}: {} clauses added, {} snapshots{state}", memory.name, memory.added, memory.snapshots.len()));
    }
    report.skipped.iter().for_each(|line| print(&for_terminal(&format!("skipped {line}"))));
    report.warnings.iter().for_each(|line| super::remark(&format!("Warning: {line}")));
    Ok(0)
}

pub fn version() -> u8 {
    print(concat!("hornbox ", env!("CARGO_PKG_VERSION")));
    0
}

pub fn completions(mut command: Command, matches: &ArgMatches) -> u8 {
    let shell = *matches.get_one::<Shell>("shell").expect("it is required");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "hornbox", &mut script);
    print(&String::from_utf8_lossy(&script));
    0
}

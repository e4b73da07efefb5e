//! The commands that are not tools: `init`, `export` and `completions`.

use std::io::{BufWriter, Write};

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::{opening, print};
use crate::error::{ErrorKind, Result};
use crate::workspace::{DEFAULT_MEMORY, Options, Workspace};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("init").about("Make this folder a project, with memories of its own"),
        Command::new("export")
            .about("Print a memory as one stable, loadable Prolog file")
            .arg(Arg::new("memory").long("memory").default_value(DEFAULT_MEMORY).help("A mounted memory"))
            .arg(Arg::new("at").long("at").help("As of this revision or snapshot")),
        Command::new("completions")
            .about("Print a shell's completion script")
            .arg(Arg::new("shell").required(true).value_parser(value_parser!(Shell))),
    ]
}

pub fn init(matches: &ArgMatches) -> Result<u8> {
    let workspace = Workspace::open(Options::new(opening::chosen_folder(matches).unwrap_or(".".into())))?;
    let home = workspace.home();
    let said = if home.create()? { "Made a project in" } else { "There is a project already in" };
    home.create_memory_folder(DEFAULT_MEMORY)?;
    print(&format!("{said} {}", home.folder.display()));
    Ok(0)
}

pub fn export(workspace: &Workspace, matches: &ArgMatches) -> Result<u8> {
    let word = |name| matches.get_one::<String>(name).map(String::as_str);
    let mut out = BufWriter::new(std::io::stdout().lock());
    workspace.memory(word("memory").unwrap_or(DEFAULT_MEMORY)).export(word("at"), &mut out)?;
    out.flush().map_err(|error| ErrorKind::Storage.because(format!("Cannot write the export: {error}.")))?;
    Ok(0)
}

pub fn completions(mut command: Command, matches: &ArgMatches) -> u8 {
    let shell = *matches.get_one::<Shell>("shell").expect("it is required");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "hornbox", &mut script);
    print(&String::from_utf8_lossy(&script));
    0
}

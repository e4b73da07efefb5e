//! `hornbox doctor` and `hornbox guest`: what this installation is made of.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command, value_parser};

use super::print;
use crate::model::text::for_terminal;
use crate::model::{ErrorKind, Result};
use crate::sandbox::{GUEST, booted_component, booted_module, cache};
use crate::workspace::{Query, Workspace};

pub fn commands() -> [Command; 2] {
    let file = |name: &'static str, help: &'static str| {
        Arg::new(name).long(name).help(help).value_name("FILE").value_parser(value_parser!(PathBuf))
    };
    [
        Command::new("doctor").about("Print the project, roots, cache and versions, and run a query"),
        Command::new("guest")
            .about("Write out the sandboxed SWI-Prolog, for other WebAssembly hosts")
            .arg(file("module", "Write it as a WASI module"))
            .arg(file("component", "Write it as a WASI component that exports query, explain, decide and check"))
            .arg(
                Arg::new("booted").long("booted").action(ArgAction::SetTrue).help("The module needs no call of boot()"),
            )
            .group(ArgGroup::new("form").args(["module", "component"]).required(true).multiple(true)),
    ]
}

pub fn doctor(workspace: &Workspace) -> Result<u8> {
    let line = |name: &str, value: &str| print(&for_terminal(&format!("{name:<11} {value}")));
    let listed = |folders: Vec<&Path>| {
        folders.iter().map(|folder| folder.display().to_string()).reduce(|all, next| all + ", " + &next)
    };
    line("hornbox", concat!(env!("CARGO_PKG_VERSION"), ", guest ", env!("HORNBOX_GUEST_ID")));
    line("swipl-wasm", env!("HORNBOX_SWIPL_WASM"));
    line("sqlite", crate::store::version());
    line("project", &workspace.project().home.folder.display().to_string());
    line("store", &workspace.project().home.place());
    line("roots", &listed(workspace.project().roots.folders()).unwrap_or("none".to_owned()));
    line("cache", &listed(cache::folder().iter().map(PathBuf::as_path).collect()).unwrap_or("none".to_owned()));
    let mounted = workspace.memories()?.into_iter().filter(|memory| memory.mounted).map(|memory| memory.name);
    line("memories", &mounted.collect::<Vec<_>>().join(", "));
    let found = workspace.query(&Query::new("current_prolog_flag(version_git, Version), X is 6 * 7").json_values())?;
    for answer in &found.answers {
        line("swi-prolog", answer["Version"].as_str().unwrap_or_default());
        line("query", &format!("X is 6 * 7 gives X = {}", answer["X"]));
    }
    Ok(0)
}

pub fn write_guest(matches: &ArgMatches) -> Result<u8> {
    for form in ["module", "component"] {
        let Some(path) = matches.get_one::<PathBuf>(form) else { continue };
        let bytes = match form {
            "component" => booted_component()?,
            _ if matches.get_flag("booted") => booted_module()?,
            _ => GUEST.to_vec(),
        };
        std::fs::write(path, bytes)
            .map_err(|error| ErrorKind::Storage.because(format!("Cannot write {}: {error}.", path.display())))?;
    }
    Ok(0)
}

//! The flags that say which project to open, and how.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};

use crate::error::{Error, Result};
use crate::tools::Toolsets;
use crate::workspace::Options;

/// Their ids start with dashes, so that no tool's parameter can clash with one.
pub fn flags() -> Vec<Arg> {
    let flag = |name: &'static str, help: &'static str| {
        Arg::new(format!("--{name}")).long(name).help(help).global(true).help_heading("Project")
    };
    let path = |flag: Arg| flag.value_name("FOLDER").value_parser(value_parser!(PathBuf));
    let number = |flag: Arg| flag.value_name("N").value_parser(value_parser!(u64));
    vec![
        path(flag("dir", "The project [default: the nearest one at or above here, else the per-user one]"))
            .env("HORNBOX_DIR"),
        path(flag("root", "Another folder that load may read; can be repeated")).action(ArgAction::Append),
        flag("tools", "Toolsets: core, declared, diagnose, swipl-mcp, zpm, or all")
            .value_name("LIST")
            .default_value(Toolsets::DEFAULT),
        flag("read-only", "Refuse every write").action(ArgAction::SetTrue),
        number(flag("max-timeout-ms", "The longest that a goal may ask to run [default: 50000]")),
        number(flag("memory-limit-mb", "The sandbox's memory [default: 1024]")),
    ]
}

pub fn chosen_folder(matches: &ArgMatches) -> Option<PathBuf> {
    matches.try_get_one("--dir").ok().flatten().cloned()
}

pub fn toolsets(matches: &ArgMatches) -> Result<Toolsets> {
    Toolsets::parse(matches.get_one::<String>("--tools").expect("it has a default"))
}

pub fn options(matches: &ArgMatches, toolsets: &Toolsets) -> Result<Options> {
    let working_directory = std::env::current_dir().ok();
    let project = chosen_folder(matches)
        .or_else(|| Options::nearest_project(working_directory.as_deref().unwrap_or("".as_ref())))
        .ok_or_else(|| Error::invalid("There is no project here and no per-user folder. Give --dir FOLDER."))?;
    let mut options = Options::new(project);
    options.working_directory = working_directory;
    options.roots = matches.get_many("--root").unwrap_or_default().cloned().collect();
    options.packs = toolsets.packs();
    options.read_only = matches.get_flag("--read-only");
    options.limits.max_timeout_ms = matches.get_one("--max-timeout-ms").copied();
    options.limits.memory_mb = matches.get_one("--memory-limit-mb").copied();
    Ok(options)
}

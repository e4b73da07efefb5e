//! The flags that say which project to open, and how.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, value_parser};

use crate::model::{Error, ErrorKind, Result, paths};
use crate::project::{Options, check_label};
use crate::store::Address;
use crate::tools::Toolsets;
use crate::workspace::Workspace;

/// Their ids start with dashes, so that no tool's parameter can clash with one.
pub fn flags() -> Vec<Arg> {
    let flag = |name: &'static str, help: &'static str| {
        Arg::new(format!("--{name}")).long(name).help(help).global(true).help_heading("Project")
    };
    let path = |flag: Arg| flag.value_name("FOLDER").value_parser(path_parser());
    let number = |flag: Arg| flag.value_name("N").value_parser(value_parser!(u64));
    vec![
        path(flag("dir", "The project [default: the nearest one at or above here, else the per-user one]"))
            .env("HORNBOX_DIR"),
        flag("beside", "The project is the nearest folder that has this file, such as .mcp.json")
            .value_name("FILE")
            .value_parser(path_parser()),
        flag("store", "A PostgreSQL database to keep the memories in, as postgres://user:password@host/name")
            .value_name("URL")
            .env("HORNBOX_STORE")
            .hide_env_values(true),
        flag("author", "Who writes [default: the user's name, with the MCP client's]")
            .value_name("NAME")
            .env("HORNBOX_AUTHOR"),
        path(flag("root", "Another folder that load may read; can be repeated")).action(ArgAction::Append),
        flag("tools", "Toolsets: core, declared, diagnose, swipl-mcp, zpm, or all")
            .value_name("LIST")
            .default_value(Toolsets::DEFAULT),
        flag("read-only", "Refuse every write").action(ArgAction::SetTrue),
        number(flag("max-timeout-ms", "The longest that a goal may ask to run [default: 50000]")),
        number(flag("memory-limit-mb", "The sandbox's memory [default: 1024]")),
    ]
}

/// For a declared tool that has an argument of a flag's name. Words such as `store` and `author` are too useful to forbid.
pub fn flags_giving_way(arguments: &[&str]) -> Vec<Arg> {
    let renamed = |flag: Arg| {
        let name = flag.get_long().filter(|name| arguments.contains(name))?.to_owned();
        Some(flag.long(format!("hornbox-{name}")))
    };
    flags().into_iter().filter_map(renamed).collect()
}

/// A client's settings reach us through no shell, so nothing has expanded `~`.
pub fn path_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(paths::with_home)
}

pub fn chosen_folder(matches: &ArgMatches) -> Option<PathBuf> {
    matches.try_get_one("--dir").ok().flatten().cloned()
}

/// The project that the command line names, found before that line can be parsed.
pub fn early_workspace() -> Result<Workspace> {
    let words: Vec<OsString> = std::env::args_os().collect();
    let value_of = |flag: &str| {
        words.iter().enumerate().find_map(|(index, word)| match word.to_str()?.strip_prefix(flag)? {
            "" => words.get(index + 1).cloned(),
            joined => joined.strip_prefix('=').map(OsString::from),
        })
    };
    let folder = value_of("--dir").map(paths::with_home).or_else(|| paths::from_variable("HORNBOX_DIR"));
    let folder = or_beside(folder, value_of("--beside").map(PathBuf::from).as_ref())?;
    let store = value_of("--store").or_else(|| std::env::var_os("HORNBOX_STORE"));
    Workspace::open(Options::new(project(
        folder,
        store.is_some_and(|url| url.as_encoded_bytes().starts_with(b"postgres")),
    )?))
}

/// A settings file that is committed can name no folder, since each checkout has another.
fn or_beside(chosen: Option<PathBuf>, file: Option<&PathBuf>) -> Result<Option<PathBuf>> {
    let Some(file) = file.filter(|_| chosen.is_none()) else { return Ok(chosen) };
    let starts = Vec::from_iter(paths::from_variable("CLAUDE_PROJECT_DIR").into_iter().chain(std::env::current_dir()));
    let found = starts.iter().flat_map(|start| start.ancestors()).find(|folder| folder.join(file).is_file());
    found.map(|folder| Some(folder.to_owned())).ok_or_else(|| {
        ErrorKind::NotFound.because(format!(
            "No folder here or above has {}. Start the client in the project, or give --dir FOLDER.",
            file.display()
        ))
    })
}

/// Sources are named from the project's folder. So a shared store needs one that each replica has its own copy of.
fn project(chosen: Option<PathBuf>, is_shared: bool) -> Result<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let usual = || {
        if is_shared {
            Options::enclosing_project(&here).or(Some(here.clone()))
        } else {
            Options::nearest_project(&here)
        }
    };
    if let Some(folder) = chosen.as_ref().filter(|folder| !folder.is_dir()) {
        let shown = folder.display().to_string();
        let advice = match shown.contains(['$', '%']) {
            true => "The program that started Hornbox did not fill in the variable. Give the folder itself".to_owned(),
            false => format!("Check --dir and HORNBOX_DIR. To start a project there, run `hornbox init --dir {shown}`"),
        };
        return Err(ErrorKind::NotFound.because(format!("There is no folder {shown}. {advice}.")));
    }
    chosen
        .or_else(usual)
        .ok_or_else(|| Error::invalid("There is no project here and no per-user folder. Give --dir FOLDER."))
}

/// Where swipl-mcp-server's users keep their files.
fn swipl_mcp_roots() -> impl Iterator<Item = PathBuf> {
    let listed = std::env::var("SWI_MCP_ALLOWED_ROOTS").unwrap_or_default();
    let listed: Vec<PathBuf> = listed.split(',').map(|folder| paths::with_home(folder.trim())).collect();
    let usual = dirs::home_dir().map(|home| home.join(".swipl-mcp-server"));
    listed.into_iter().chain(usual).filter(|folder| folder.is_absolute() && folder.is_dir())
}

pub fn toolsets(matches: &ArgMatches) -> Result<Toolsets> {
    Toolsets::parse(matches.get_one::<String>("--tools").expect("it has a default"))
}

pub fn options(matches: &ArgMatches, toolsets: &Toolsets) -> Result<Options> {
    let word = |name| matches.get_one::<String>(name).filter(|word| !word.is_empty());
    let folder = or_beside(chosen_folder(matches), matches.get_one("--beside"))?;
    let mut options = Options::new(project(folder, word("--store").is_some())?);
    options.working_directory = std::env::current_dir().ok();
    options.has_only_named_roots = matches.try_get_one::<String>("http").is_ok_and(|address| address.is_some());
    options.roots = matches.get_many("--root").unwrap_or_default().cloned().collect();
    if toolsets.has("swipl-mcp") {
        options.roots.extend(swipl_mcp_roots());
    }
    options.store = word("--store").map(|url| Address::parse(url)).transpose()?;
    options.author = word("--author").map(|name| check_label("--author", name).map(|()| name.clone())).transpose()?;
    options.private_files.extend(matches.try_get_one::<PathBuf>("audit").ok().flatten().cloned());
    options.packs = toolsets.packs();
    options.keeps_going = toolsets.has("zpm") || toolsets.has("swipl-mcp");
    options.read_only = matches.get_flag("--read-only");
    options.limits.max_timeout_ms = matches.get_one("--max-timeout-ms").copied().or_else(|| {
        let asked = std::env::var("SWI_MCP_QUERY_TIMEOUT_MS").ok()?.parse().ok();
        asked.filter(|&milliseconds| toolsets.has("swipl-mcp") && milliseconds > 50_000)
    });
    options.limits.memory_mb = matches.get_one("--memory-limit-mb").copied();
    Ok(options)
}

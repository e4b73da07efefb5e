//! `hornbox setup`: adds this project to the settings of an MCP client.

mod settings;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use settings::{Entry, Format, Settings};

use super::{opening, print, remark};
use crate::model::text::for_terminal;
use crate::model::{Error, ErrorKind, Result, paths};
use crate::project::{Options, replace_file, resolved};

const NAME: &str = "hornbox";

pub fn command() -> Command {
    let clients = ["claude-code", "claude-desktop", "codex", "cursor", "vscode"];
    let launcher = Arg::new("command").long("command").value_name("WORD").num_args(1..).allow_hyphen_values(true);
    Command::new("setup")
        .about("Add this project to the settings of an MCP client")
        .arg(Arg::new("client").required(true).value_name("CLIENT").value_parser(clients))
        .arg(Arg::new("print").long("print").action(ArgAction::SetTrue).help("Print the entry, and change nothing"))
        .arg(launcher.help("How the client starts Hornbox, such as: uvx hornbox. It comes last [default: this file]"))
}

struct Client {
    file: PathBuf,
    format: Format,
    /// How its settings name the project.
    folder: String,
    /// Its file is the project's, and not the user's.
    is_in_project: bool,
}

impl Client {
    fn named(name: &str, project: &Path) -> Result<Self> {
        let (usual, folder) = (Format::Json { servers: "mcpServers" }, project.display().to_string());
        let in_project = |file, format, folder: &str| {
            Some(Self { file: project.join(file), format, folder: folder.to_owned(), is_in_project: true })
        };
        let of_user = |file, format| Self { file, format, folder: folder.clone(), is_in_project: false };
        let codex = || paths::from_variable("CODEX_HOME").or_else(|| Some(dirs::home_dir()?.join(".codex")));
        let client = match name {
            "claude-code" => in_project(".mcp.json", usual, &folder),
            "cursor" => in_project(".cursor/mcp.json", usual, "${workspaceFolder}"),
            "vscode" => in_project(".vscode/mcp.json", Format::Json { servers: "servers" }, "${workspaceFolder}"),
            "codex" => codex().map(|home| of_user(home.join("config.toml"), Format::Toml)),
            _ => dirs::config_dir().map(|all| of_user(all.join("Claude").join("claude_desktop_config.json"), usual)),
        };
        client.ok_or_else(|| Error::invalid("This user has no home folder, where that client keeps its settings."))
    }

    /// The entry that this project has already, or a free name, since one file may list several projects.
    fn place_in(&self, settings: &Settings, project: &Path) -> (String, Option<Entry>) {
        let is_ours = |(name, entry): &(String, Entry)| {
            let is_here = |folder: &str| {
                folder == self.folder || resolved(&project.join(paths::with_home(folder))).is_ok_and(|it| it == project)
            };
            name.starts_with(NAME)
                && entry.args.iter().any(|word| word == "serve")
                && entry.folder().map_or(self.is_in_project, is_here)
        };
        let entries = settings.entries();
        if let Some((name, entry)) = entries.iter().find(|entry| is_ours(entry)) {
            return (name.clone(), Some(entry.clone()));
        }
        let label = project.file_name().unwrap_or_default().to_string_lossy();
        let label = label.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
        let numbered = (2..).map(|number| format!("{NAME}-{label:.20}-{number}"));
        let mut names = [NAME.to_owned(), format!("{NAME}-{label:.20}")].into_iter().chain(numbered);
        (names.find(|name| entries.iter().all(|(taken, _)| taken != name)).expect("there are more names"), None)
    }
}

/// A client does not have the PATH of a shell, so it gets the whole path.
fn launcher(matches: &ArgMatches) -> Result<Vec<String>> {
    if let Some(words) = matches.get_many::<String>("command") {
        return Ok(words.cloned().collect());
    }
    let own = env::current_exe().map_err(|error| Error::invalid(format!("{error}. Give --command.")))?;
    if own.iter().any(|name| name == "_npx" || name.to_string_lossy().starts_with("archive-v")) {
        remark(
            "Warning: This binary is in the cache of npx or uvx, which may be cleared. Install it, or give --command.",
        );
    }
    Ok(vec![dunce::simplified(&own).display().to_string()])
}

/// Those of this command line that say how to open the project are meant for its server.
fn given_flags(matches: &ArgMatches) -> Vec<String> {
    let is_given = |flag: &&str| matches.value_source(flag) == Some(ValueSource::CommandLine);
    let mut words = Vec::from_iter(Some("--read-only").filter(is_given).map(str::to_owned));
    for flag in ["--tools", "--author", "--root", "--max-timeout-ms", "--memory-limit-mb"].into_iter().filter(is_given)
    {
        for value in matches.get_raw(flag).unwrap_or_default() {
            let folder = (flag == "--root").then(|| resolved(&paths::with_home(value)).ok()).flatten();
            words.extend([flag.to_owned(), folder.as_deref().map_or(value, Path::as_os_str).display().to_string()]);
        }
    }
    words
}

pub fn run(matches: &ArgMatches) -> Result<u8> {
    let here = env::current_dir().unwrap_or_default();
    let project = opening::chosen_folder(matches).or_else(|| Options::enclosing_project(&here)).unwrap_or(here);
    let project = resolved(&project).ok().filter(|folder| folder.is_dir()).ok_or_else(|| {
        ErrorKind::NotFound.because(format!("There is no folder {}. Nothing was changed.", project.display()))
    })?;
    let name = matches.get_one::<String>("client").expect("it is required");
    let (client, mut launcher) = (Client::named(name, &project)?, launcher(matches)?);
    let problem = |why: &dyn std::fmt::Display| {
        Error::invalid(format!("Cannot add to {}: {why}. Nothing was changed.", client.file.display()))
    };
    let is_shown = matches.get_flag("print");
    // The user's own file may be a link into their dotfiles. One that came with a project must stay inside it.
    let file = resolved(&client.file).map_err(|error| problem(&error))?;
    if client.is_in_project && !file.starts_with(&project) && !is_shown {
        return Err(problem(&"a link leads out of the project"));
    }
    let text = match fs::read_to_string(&file) {
        Ok(text) if !is_shown => text,
        Err(error) if error.kind() != io::ErrorKind::NotFound && !is_shown => return Err(problem(&error)),
        _ => String::new(),
    };
    let mut settings = Settings::parse(client.format, &text).map_err(|why| problem(&why))?;
    let (key, old) = client.place_in(&settings, &project);
    let flags = given_flags(matches);
    let usual = [&["serve", "--dir", &client.folder].map(str::to_owned)[..], &flags].concat();
    let words = match &old {
        None => &usual[..],
        Some(_) if !flags.is_empty() => {
            return Err(problem(&format!("it has this project as {key}; add the flags there")));
        }
        Some(old) => {
            old.own_words().ok_or_else(|| problem(&format!("it starts this project's {key} in another way")))?
        }
    };
    let command = launcher.remove(0);
    launcher.extend_from_slice(words);
    settings.set(&key, old.as_ref(), &Entry { command, args: launcher, folder_variable: None });

    let (changed, place) = (settings.to_text(), client.file.display());
    if is_shown {
        remark(&format!("This goes in {place}:"));
        print(&changed);
    } else if changed == text {
        print(&for_terminal(&format!("{place} has this project already, as {key}.")));
    } else {
        file.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| problem(&error))?;
        replace_file(&file, &mut changed.as_bytes())?;
        print(&for_terminal(&format!("{place} now has this project, as {key}. Restart the client to use it.")));
    }
    if matches.get_one::<String>("--store").is_some_and(|url| !url.is_empty()) {
        remark("Warning: The store's URL is a secret, and was left out. Give it to the server as HORNBOX_STORE.");
    }
    Ok(0)
}

//! `hornbox setup`: adds this project to the settings of an MCP client.

mod hooks;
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
    let clients = ["claude-code", "claude-desktop", "codex", "cursor", "gemini", "vscode"];
    let launcher = Arg::new("command").long("command").value_name("WORD").num_args(1..).allow_hyphen_values(true);
    Command::new("setup")
        .about("Add this project to the settings of an MCP client")
        .arg(Arg::new("client").required(true).value_name("CLIENT").value_parser(clients))
        .arg(Arg::new("print").long("print").action(ArgAction::SetTrue).help("Print the entry, and change nothing"))
        .arg(
            Arg::new("gate")
                .long("gate")
                .action(ArgAction::SetTrue)
                .help("Add the gate's hook and a first policy, and no server"),
        )
        .arg(launcher.help("How the client starts Hornbox, such as: uvx hornbox. It comes last [default: hornbox]"))
}

struct Client {
    file: PathBuf,
    format: Format,
    /// The flag and the value by which its settings name the project.
    naming: [String; 2],
    /// Its file is the project's, and so may be committed.
    is_in_project: bool,
}

/// Claude Desktop from the Microsoft Store keeps its settings inside its package.
fn claude_desktop_folder(packages: Option<PathBuf>) -> Option<PathBuf> {
    let installed = packages.and_then(|all| fs::read_dir(all).ok()).into_iter().flatten().flatten();
    let mut own = installed.filter(|package| package.file_name().as_encoded_bytes().starts_with(b"Claude_"));
    let roaming = own.next().map(|package| package.path().join("LocalCache").join("Roaming"));
    Some(roaming.or_else(dirs::config_dir)?.join("Claude"))
}

impl Client {
    fn named(name: &str, project: &Path) -> Result<Self> {
        let (usual, workspace) = (Format::Json { servers: "mcpServers" }, Some("${workspaceFolder}"));
        let in_project = |file: &str, format, folder: Option<&str>| {
            let naming = folder.map_or(["--beside", file], |folder| ["--dir", folder]).map(str::to_owned);
            Some(Self { file: project.join(file), format, naming, is_in_project: true })
        };
        let client = match name {
            "claude-code" => in_project(".mcp.json", usual, None),
            "cursor" => in_project(".cursor/mcp.json", usual, workspace),
            "vscode" => in_project(".vscode/mcp.json", Format::Json { servers: "servers" }, workspace),
            "gemini" => in_project(".gemini/settings.json", usual, None),
            "codex" => in_project(".codex/config.toml", Format::Toml, None),
            _ => claude_desktop_folder(paths::from_variable("LOCALAPPDATA").map(|it| it.join("Packages"))).map(
                |folder| {
                    let naming = ["--dir".to_owned(), project.display().to_string()];
                    Self {
                        file: folder.join("claude_desktop_config.json"),
                        format: usual,
                        naming,
                        is_in_project: false,
                    }
                },
            ),
        };
        client.ok_or_else(|| Error::invalid("This user has no home folder, where that client keeps its settings."))
    }

    /// An earlier entry's words, with no folder of this machine in a file that may be committed.
    fn portable(&self, words: &[String]) -> Vec<String> {
        let mut words = words.to_vec();
        let is_own = |pair: &[String]| pair[0] == "--dir" && Path::new(&pair[1]).is_absolute() && self.is_in_project;
        if let Some(start) = words.windows(2).position(is_own) {
            words[start..start + 2].clone_from_slice(&self.naming);
        }
        words
    }

    /// The entry that this project has already, or a free name, since one file may list several projects.
    fn place_in(&self, settings: &Settings, project: &Path) -> (String, Option<Entry>) {
        let is_ours = |(name, entry): &(String, Entry)| {
            let is_here = |folder: &str| {
                folder == self.naming[1]
                    || resolved(&project.join(paths::with_home(folder))).is_ok_and(|it| it == project)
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

/// A desktop program does not have the PATH of a shell, so the user's own file gets the whole path.
fn launcher(matches: &ArgMatches, client: &Client, old: Option<&Entry>) -> Result<Vec<String>> {
    if let Some(words) = matches.get_many::<String>("command") {
        return Ok(words.cloned().collect());
    }
    if let Some(words) = old.and_then(Entry::launcher).filter(|words| !Path::new(&words[0]).is_absolute()) {
        return Ok(words);
    }
    if client.is_in_project {
        let file = format!("{NAME}{}", env::consts::EXE_SUFFIX);
        if !env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file()) {
            remark("Warning: The entry starts `hornbox`, which is not on the PATH. Put it there, or give --command.");
        }
        return Ok(vec![NAME.to_owned()]);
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
    let client = Client::named(name, &project)?;
    let problem = |why: &dyn std::fmt::Display| {
        Error::invalid(format!("Cannot add to {}: {why}. Nothing was changed.", client.file.display()))
    };
    let is_shown = matches.get_flag("print");
    if matches.get_flag("gate") {
        return hooks::install(name, &project, &launcher(matches, &client, None)?, is_shown);
    }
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
    let usual = [&["serve".to_owned()][..], &client.naming, &flags].concat();
    let words = match &old {
        None => &usual[..],
        Some(_) if !flags.is_empty() => {
            return Err(problem(&format!("it has this project as {key}; add the flags there")));
        }
        Some(old) => {
            old.own_words().ok_or_else(|| problem(&format!("it starts this project's {key} in another way")))?
        }
    };
    let mut launcher = launcher(matches, &client, old.as_ref())?;
    let command = launcher.remove(0);
    launcher.extend(client.portable(words));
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

//! `token`, `grant` and `copy`. They are commands and no tools, so that no model can call them.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::{print, remark};
use crate::model::text::for_terminal;
use crate::model::{Error, Result, paths};
use crate::project::{DEFAULT_MEMORY, EVERY_MEMORY, Home, Project};
use crate::store::{Access, Address, Grant};

pub fn commands() -> [Command; 3] {
    let name = |help: &'static str| Arg::new("name").value_name("NAME").required(true).help(help);
    let admin = Arg::new("admin").long("admin").action(ArgAction::SetTrue);
    let create = Command::new("create")
        .about("Make a token, and print it this once")
        .arg(name("Who it is for. Their writes have this author"))
        .arg(admin.help("It may create, mount and unmount memories, and write to any that no grant keeps from it"));
    [
        Command::new("token")
            .about("Make, list and revoke the tokens of HTTP clients")
            .subcommand_required(true)
            .subcommands([
                create,
                Command::new("list").about("List the tokens and the grants"),
                Command::new("revoke").about("End a token, from the next call on").arg(name("Whose")),
            ]),
        Command::new("grant")
            .about("Say what a name may do with a memory")
            .arg(name("A token's name, or a value of the OAuth claim"))
            .arg(
                Arg::new("memory")
                    .value_name("MEMORY")
                    .required(true)
                    .help("A memory, or '*' for all that have no grant of their own"),
            )
            .arg(Arg::new("access").required(true).value_parser(["none", "read", "write"]).help("write includes read")),
        Command::new("copy").about("Copy this project, with its whole history, into an empty store").arg(
            Arg::new("to")
                .long("to")
                .value_name("STORE")
                .required(true)
                .help("A postgres:// URL, or a project's folder"),
        ),
    ]
}

fn word<'a>(matches: &'a ArgMatches, name: &str) -> &'a str {
    matches.get_one::<String>(name).expect("it is required")
}

pub fn token(project: &Project, matches: &ArgMatches) -> Result<u8> {
    match matches.subcommand().expect("one is required") {
        ("create", matches) => {
            print(&project.create_token(word(matches, "name"), matches.get_flag("admin"))?);
            remark("This is the only time that the token is shown. From now on, every HTTP call needs one.");
        }
        ("revoke", matches) => {
            project.revoke_token(word(matches, "name"))?;
            print(&for_terminal(&format!("Revoked the token of {}.", word(matches, "name"))));
        }
        _ => print(&for_terminal(&members(project)?)),
    }
    Ok(0)
}

fn members(project: &Project) -> Result<String> {
    let (tokens, grants) = project.home.read(|reader| Ok((reader.tokens()?, reader.grants(None)?)))?;
    let names = tokens.iter().map(|token| &token.name).chain(grants.iter().map(|grant| &grant.name));
    let names = std::collections::BTreeSet::from_iter(names);
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or_default();
    let line = |name: &String| {
        let token = tokens.iter().find(|token| token.name == *name);
        let state = token.map_or("no token", |token| if token.is_revoked { "revoked" } else { &token.time });
        let admin = token.filter(|token| token.is_admin && !token.is_revoked).map(|_| "admin".to_owned());
        let own = grants.iter().filter(|grant| grant.name == *name);
        let rights =
            Vec::from_iter(admin.into_iter().chain(own.map(|it| format!("{} {}", it.access.word(), it.memory))));
        format!(
            "{name:width$}  {state:20}  {}\n",
            if rights.is_empty() { "no grants".to_owned() } else { rights.join(", ") }
        )
    };
    Ok(names.into_iter().map(line).reduce(|all, line| all + &line).unwrap_or("There are no tokens.".to_owned()))
}

pub fn grant(project: &Project, matches: &ArgMatches) -> Result<u8> {
    let [name, memory, access] = ["name", "memory", "access"].map(|name| word(matches, name));
    project.grant(&Grant { name: name.to_owned(), memory: memory.to_owned(), access: Access::from_word(access) })?;
    print(&for_terminal(&format!("{name}: {access} {memory}")));
    if !project.home.read(|reader| reader.tokens())?.iter().any(|token| token.name == name && !token.is_revoked) {
        remark(&format!("Warning: No token is named {name}. The grant counts once one is, or for that OAuth claim."));
    }
    if ![EVERY_MEMORY, DEFAULT_MEMORY].contains(&memory) && project.memories()?.iter().all(|known| known.name != memory)
    {
        remark(&format!("Warning: There is no memory named {memory} yet."));
    }
    Ok(0)
}

pub fn copy(project: &Project, matches: &ArgMatches) -> Result<u8> {
    let target = match word(matches, "to") {
        url if url.contains("://") || url.contains("password=") => {
            Home::at(&project.home.folder, Some(Address::parse(url)?))?
        }
        path => Home::at(&paths::with_home(project_folder(Path::new(path))?), None)?,
    };
    let copied = project.copy_to(&target)?;
    print(&for_terminal(&format!("Copied the project, up to revision {}, to {}", copied.revision, target.place())));
    copied.warnings.iter().for_each(|warning| remark(&format!("Warning: {warning}")));
    Ok(0)
}

fn project_folder(path: &Path) -> Result<&Path> {
    let is_store = |inside: &Path| inside.ends_with(".hornbox/store.db") || inside.ends_with(".hornbox");
    let folder = path.ancestors().find(|folder| !is_store(folder)).filter(|folder| !folder.as_os_str().is_empty());
    match folder.unwrap_or(Path::new(".")) {
        file if file.is_file() || file.extension().is_some_and(|it| it == "db" || it == "sqlite") => {
            Err(Error::invalid(
                "--to takes a project's folder, and the copy is then its .hornbox/store.db. For one file, use `hornbox backup`.",
            ))
        }
        folder => Ok(folder),
    }
}

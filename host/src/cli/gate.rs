//! `hornbox gate`. A client runs a call if its hook ends in any way but 0 or 2, so nothing here may crash or hang.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, panic, process, thread};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use serde_json::json;

use super::{ERROR, opening, print, remark};
use crate::gate::{CLIENTS, Client, Gate, Judged, LARGEST_EVENT, Log, stand_before, weakening};
use crate::guest::Ruling;
use crate::model::text::{for_terminal, shortened};
use crate::model::{Error, ErrorKind, Result};
use crate::paging::Query;
use crate::project::GATE_MEMORY;
use crate::workspace::Workspace;

/// Half of the shortest time that a client gives a hook.
const DEADLINE: Duration = Duration::from_secs(30);
pub const POLICY_FILE: &str = ".hornbox/memories/gate/knowledge.pl";

pub fn command() -> Command {
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    let log_only = switch("log-only", "Record each verdict, and block nothing");
    let json = switch("json", "Print JSON");
    let file = |name: &'static str| Arg::new(name).value_name("FILE").value_parser(opening::path_parser());
    let hooks = CLIENTS.map(|(name, _)| {
        let replay =
            file("replay").long("replay").help("Judge the events of this file, one on each line, and store nothing");
        Command::new(name).about("Judge the hook event on standard input").args([
            log_only.clone(),
            replay,
            json.clone().requires("replay"),
        ])
    });
    let proxy = Command::new("mcp").about("Stand in front of a stdio MCP server").args([
        Arg::new("name").long("name").required(true).value_name("NAME").help("The server's name in the rules"),
        log_only,
        Arg::new("server").required(true).num_args(1..).last(true).value_name("COMMAND"),
    ]);
    let limit = Arg::new("limit").long("limit").value_name("N").value_parser(value_parser!(u32)).default_value("20");
    let log = Command::new("log")
        .about("Show the latest verdicts, and what today's policy would change")
        .args([limit, json.clone()]);
    let earlier = file("earlier").help("An earlier version of the policy [default: that of the last commit]");
    let diff = Command::new("diff").about("Say whether the policy lets anything new through").args([earlier, json]);
    Command::new("gate")
        .about("Judge an agent's tool calls by the rules of the memory gate")
        .subcommand_required(true)
        .subcommands(hooks)
        .subcommands([proxy, log, diff])
}

pub fn run(matches: &ArgMatches) -> Result<u8> {
    let (name, matches) = matches.subcommand().expect("one is required");
    let client = Client::named(name);
    match (name, client) {
        (_, Some(client)) if let Some(file) = matches.get_one::<PathBuf>("replay") => replay(client, file, matches),
        (_, Some(client)) => Ok(hook(client, matches)),
        ("mcp", _) => {
            let (workspace, words) = (
                workspace(matches)?,
                Vec::from_iter(matches.get_many::<String>("server").unwrap_or_default().cloned()),
            );
            let server = matches.get_one::<String>("name").expect("it is required");
            stand_before(
                Gate::new(&workspace, Log::open(workspace.project())?),
                (server, &words),
                matches.get_flag("log-only"),
            )
        }
        ("log", _) => log(matches),
        _ => diff(matches),
    }
}

/// An agent may have gone into a folder that is a project of its own. A policy in git counts even beside a shared store.
fn workspace(matches: &ArgMatches) -> Result<Workspace> {
    let mut options = opening::options(matches, &opening::toolsets(matches)?)?;
    let is_named = opening::chosen_folder(matches).is_some() || matches.contains_id("--beside");
    let here = std::env::current_dir().unwrap_or_default();
    if let Some(folder) = here.ancestors().find(|folder| !is_named && folder.join(POLICY_FILE).exists()) {
        options.project = folder.to_owned();
    }
    if options.project.join(POLICY_FILE).exists() {
        options.store = None;
    }
    Workspace::open(options)
}

fn hook(client: Client, matches: &ArgMatches) -> u8 {
    let is_log_only = matches.get_flag("log-only");
    let give_up = move |why: &dyn std::fmt::Display| {
        let outcome = if is_log_only { "logged" } else { "judged, and so it is denied" };
        remark(&format!("Hornbox gate: The call could not be {outcome}. {why}"));
        if is_log_only { 0 } else { ERROR }
    };
    panic::set_hook(Box::new(move |panic| {
        process::exit(give_up(&format!("This is a bug in Hornbox: {panic}")).into())
    }));
    thread::spawn(move || {
        thread::sleep(DEADLINE);
        process::exit(give_up(&"It took too long. `hornbox check --memory gate` prepares the policy.").into());
    });
    let judge = || {
        let mut text = Vec::new();
        io::stdin().take(LARGEST_EVENT).read_to_end(&mut text).map_err(|error| Error::invalid(error.to_string()))?;
        let (event, workspace) = (client.event(&text)?, workspace(matches)?);
        let passing = if is_log_only { Ruling::Deny } else { passing(client) };
        Gate::new(&workspace, Log::open(workspace.project())?).take(&event, passing)
    };
    match judge() {
        Ok(judgement) => {
            client.reply(&judgement).filter(|_| !is_log_only).iter().for_each(|reply| print(&reply.to_string()))
        }
        Err(error) => return give_up(&error),
    }
    0
}

/// The user may agree to a call that they are asked about, and no event tells if they do not.
fn passing(client: Client) -> Ruling {
    if client.can_ask() { Ruling::Ask } else { Ruling::Pass }
}

fn unreadable(file: &Path, error: io::Error) -> Error {
    ErrorKind::NotFound.because(format!("Cannot read {}: {error}.", file.display()))
}

fn replay(client: Client, file: &Path, matches: &ArgMatches) -> Result<u8> {
    let gate = Gate::new(&workspace(matches)?, Log::passing()?);
    gate.warm_up()?;
    let (mut objections, mut stopped, mut count) = (Vec::new(), HashSet::new(), 0);
    let lines = BufReader::new(fs::File::open(file).map_err(|error| unreadable(file, error))?).split(b'\n');
    for (number, line) in (1..).zip(lines) {
        let line = line.map_err(|error| unreadable(file, error))?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        let event =
            client.event(&line).map_err(|error| Error::invalid(format!("{}:{number}: {error}", file.display())))?;
        // A call that is stopped would not have run, though the file has its end.
        let key = (event.conversation.clone(), event.id.clone());
        if event.ending.is_some() && stopped.contains(&key) {
            continue;
        }
        let judgement = gate.take(&event, passing(client))?;
        if judgement.ruling > passing(client) {
            stopped.insert(key)
        } else {
            stopped.remove(&key)
        };
        count += usize::from(event.ending.is_none());
        objections.extend((judgement.ruling != Ruling::Pass).then_some((number, event.id, judgement)));
    }
    if matches.get_flag("json") {
        let listed = objections.iter().map(|(line, id, it)| {
            json!({"id": id, "line": line, "verdict": it.ruling, "reason": it.reason, "source": it.source})
        });
        print(&json!({"calls": count, "objections": Vec::from_iter(listed)}).to_string());
    } else {
        objections.iter().for_each(|(line, _, it)| {
            print(&for_terminal(&format!("line {line}: {}: {}", it.ruling.word(), it.cited())))
        });
        print(&format!("{} of {count} calls got an objection.", objections.len()));
    }
    Ok(0)
}

fn log(matches: &ArgMatches) -> Result<u8> {
    let (workspace, most) = (workspace(matches)?, *matches.get_one::<u32>("limit").expect("it has a default"));
    let log = Log::existing(workspace.project())?;
    let judged = log.map_or(Ok(Vec::new()), |log| Gate::new(&workspace, log).judged(most as usize))?;
    let time = |seconds| chrono::DateTime::from_timestamp(seconds, 0).unwrap_or_default().naive_utc().to_string();
    if matches.get_flag("json") {
        let listed = judged.iter().map(|Judged { entry, today }| {
            let mut fields = json!(entry.judgement);
            (fields["time"], fields["conversation"]) = (json!(time(entry.time)), json!(entry.conversation));
            (fields["call"], fields["today"]) = (json!(entry.call.summary()), json!(today.ruling));
            fields
        });
        print(&json!({"calls": Vec::from_iter(listed)}).to_string());
        return Ok(0);
    }
    for Judged { entry, today } in &judged {
        let (then, summary) = (&entry.judgement, shortened(&entry.call.summary().replace('\n', " "), 200));
        let change = (today.ruling != then.ruling)
            .then(|| format!("Today's policy would say {}. {}", today.ruling.word(), today.cited()));
        let details = [then.cited(), then.proof.clone()].into_iter().chain(change);
        let details = String::from_iter(
            details.flat_map(|text| Vec::from_iter(text.lines().map(|line| format!("\n    {}", line.trim_end())))),
        );
        print(&for_terminal(&format!("{}  {:4}  {summary}{details}", time(entry.time), then.ruling.word())));
    }
    let changed = judged.iter().filter(|it| it.today.ruling != it.entry.judgement.ruling).count();
    print(&format!("Of these {} calls, today's policy would change the verdict of {changed}.", judged.len()));
    Ok(0)
}

/// Exits with 1 unless nothing new gets through.
fn diff(matches: &ArgMatches) -> Result<u8> {
    let later = workspace(matches)?;
    let text = match matches.get_one::<PathBuf>("earlier") {
        Some(file) => fs::read(file).map_err(|error| unreadable(file, error))?,
        None => {
            let shown = process::Command::new("git")
                .args(["show", &format!("HEAD:./{POLICY_FILE}")])
                .current_dir(&later.project().home.folder)
                .output();
            let shown = shown.ok().filter(|shown| shown.status.success());
            shown
                .ok_or_else(|| Error::invalid("The last commit has no policy. Name a file with the earlier version."))?
                .stdout
        }
    };
    let earlier =
        Query::default().program(String::from_utf8_lossy(&text)).without(every_clause(&later.memory(GATE_MEMORY))?);
    let found = weakening([(&later, &earlier), (&later, &Query::default())])?;
    print(&if matches.get_flag("json") { json!(found).to_string() } else { for_terminal(&found.lines().join("\n")) });
    Ok(u8::from(!found.is_none()))
}

/// As patterns.
fn every_clause(memory: &Workspace) -> Result<String> {
    let (mut patterns, mut page) = (String::new(), memory.schema(None, None)?);
    loop {
        for predicate in page.predicates.iter().filter(|predicate| predicate.module.is_none()) {
            let arguments = format!("({})", vec!["_"; predicate.arity as usize].join(", ")).replace("()", "");
            let name = predicate.name.replace('\\', r"\\").replace('\'', r"\'");
            patterns += &format!("'{name}'{arguments} :- _.\n");
        }
        let Some(cursor) = page.cursor else { return Ok(patterns) };
        page = memory.schema(None, Some(&cursor))?;
    }
}

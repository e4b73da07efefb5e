//! A command for each tool, made from its declaration.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value};

use super::{answers, interview, opening, print, remark};
use crate::model::{ErrorKind, Result};
use crate::model::{paths, progress, text};
use crate::project::replace_file;
use crate::sandbox::Cancel;
use crate::tools::{
    Arguments, Call, Kind, OnCommandLine, Parameter, Reply, Tool, Toolsets, addressed, junit, question, tested_reply,
};
use crate::workspace::Workspace;

/// More than a call may carry in any encoding, so that an endless input is refused too.
const MOST_READ: u64 = 32 << 20;

pub fn name(tool: &Tool) -> String {
    tool.name.replace('_', "-")
}

pub fn command(tool: &Tool, toolset: &Toolsets) -> Command {
    let summary = tool.description.split_inclusive(". ").next().unwrap_or_default();
    let zpm_format = Arg::new("--format")
        .long("format")
        .value_parser(["text", "json"])
        .help("json prints an array of the result texts");
    let junit = Arg::new("--junit").long("junit").value_name("FILE").value_parser(opening::path_parser());
    let junit = junit.help("Write the results as JUnit XML too");
    Command::new(name(tool))
        .aliases(Some(tool.name.clone()).filter(|name| name.contains('_')))
        .hide(toolset.has("zpm") || toolset.has("diagnose"))
        .args(toolset.has("zpm").then_some(zpm_format))
        .about(summary.trim_end_matches([' ', '.']).to_owned())
        .long_about(tool.description.clone())
        .args(offered(tool).map(argument))
        .args(opening::flags_giving_way(&Vec::from_iter(offered(tool).map(|parameter| &*parameter.name))))
        .args(answers::flags().into_iter().filter(|_| toolset.has("core") && tool.name == "query"))
        .args((toolset.has("core") && tool.name == "test").then_some(junit))
        .args((toolset.has("core") && tool.name == "decide").then(interview::flag))
        .arg(
            Arg::new("--json").long("json").action(ArgAction::SetTrue).help("Print the reply as an MCP client gets it"),
        )
}

const MEMORY_COMMANDS: [(&str, &str); 4] =
    [("create", "create-memory"), ("mount", "mount-memory"), ("unmount", "unmount-memory"), ("list", "list-memories")];

/// ZPM's `memory create` and its siblings.
pub fn memory_command(tools: &[(Toolsets, Tool)]) -> Command {
    let commands = MEMORY_COMMANDS.into_iter().filter_map(|(verb, long)| {
        let (toolset, tool) = tools.iter().find(|(_, tool)| name(tool) == long)?;
        Some(command(tool, toolset).name(verb).hide(false))
    });
    Command::new("memory").hide(true).subcommand_required(true).subcommands(commands)
}

pub fn chosen(matches: &ArgMatches) -> (String, &ArgMatches) {
    let (name, matches) = matches.subcommand().expect("a command is required");
    let nested = matches.subcommand().filter(|_| name == "memory").and_then(|(verb, matches)| {
        MEMORY_COMMANDS.into_iter().find(|(known, _)| *known == verb).map(|(_, long)| (long, matches))
    });
    let (name, matches) = nested.unwrap_or((name, matches));
    (name.to_owned(), matches)
}

fn offered(tool: &Tool) -> impl Iterator<Item = &Parameter> {
    let parameters = tool.parameters.iter();
    parameters.filter(|parameter| parameter.on_command_line != OnCommandLine::Absent)
}

fn argument(parameter: &Parameter) -> Arg {
    let argument = Arg::new(parameter.name.clone())
        .help(parameter.description.clone())
        .required(parameter.required)
        .value_name(match &parameter.kind {
            Kind::OneOf(choices) => choices.join("|"),
            _ => parameter.name.to_uppercase(),
        });
    let flag = parameter.name.replace('_', "-");
    match parameter.on_command_line {
        OnCommandLine::Positional => argument,
        OnCommandLine::File => {
            argument.long(flag).value_name("FILE").help(format!("{} (- is standard input)", parameter.description))
        }
        OnCommandLine::Switch => argument.long(flag).num_args(0..=1).require_equals(true).default_missing_value("true"),
        _ => argument
            .long(flag)
            .aliases(Some(parameter.name.clone()).filter(|name| name.contains('_')))
            .allow_negative_numbers(true),
    }
}

pub fn run(tool: &Tool, workspace: &Workspace, matches: &ArgMatches) -> Result<u8> {
    let as_json = matches.get_flag("--json");
    let bar = progress_bar();
    let shown = bar.clone();
    let progress = Some(progress::paced(move |percent| shown.set_position(percent.into())));
    let call = Call {
        workspace: workspace.observed(Cancel::default(), progress),
        on_command_line: true,
        for_terminal: !as_json,
        has_view: false,
        file: named_file(tool, matches),
    };
    let reply = match arguments(tool, matches) {
        Ok(arguments) if answers::are_wanted(matches) => {
            tool.call_with(&call, arguments, |call, arguments| answers::write(call, arguments, matches))
        }
        Ok(arguments) if let Ok(Some(file)) = matches.try_get_one::<PathBuf>("--junit") => {
            tool.call_with(&call, arguments, |call, arguments| test_into(call, arguments, file))
        }
        Ok(arguments) if let Ok(Some(true)) = matches.try_get_one(interview::FLAG) => {
            tool.call_with(&call, arguments, interview::run)
        }
        Ok(arguments) => tool.call(&call, arguments),
        Err(error) => Reply::from_error(error),
    };
    bar.finish_and_clear();
    if matches.try_get_one::<String>("--format").is_ok_and(|format| format.is_some_and(|format| format == "json")) {
        print(&Value::from_iter([reply.text].into_iter().chain(reply.notes)).to_string());
    } else if as_json {
        print(&reply.text);
    } else {
        show(&reply);
    }
    Ok(reply.exit_code)
}

/// For a person. Returns the exit code.
pub fn show(reply: &Reply) -> u8 {
    print(&text::for_terminal(reply.printed.as_ref().unwrap_or(&reply.text)));
    reply.remarks.iter().for_each(|text| remark(text));
    reply.exit_code
}

fn test_into(call: &Call, arguments: &Arguments, file: &Path) -> Result<Reply> {
    let tested = crate::gate::tested(&addressed(call, arguments), &question(call, arguments), arguments.text("name"))?;
    replace_file(file, &mut junit(&tested).as_bytes())?;
    Ok(tested_reply(&tested))
}

/// It is drawn only on a terminal, and only once there is progress to show.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("Storing… {bar:40} {percent}%").expect("the template is valid");
    ProgressBar::new(100).with_style(style)
}

fn arguments(tool: &Tool, matches: &ArgMatches) -> Result<Map<String, Value>> {
    let mut arguments = Map::new();
    for parameter in offered(tool) {
        let Some(word) = matches.get_one::<String>(&parameter.name) else {
            continue;
        };
        let value = match (parameter.on_command_line, &parameter.kind) {
            (OnCommandLine::File, _) => read_file(word, MOST_READ)?.into(),
            // A shell has only text, so an untyped argument that spells a number is one.
            (_, Kind::Data) => word.parse().map_or_else(|_| word.clone().into(), Value::Number),
            _ => word.clone().into(),
        };
        arguments.insert(parameter.name.clone(), value);
    }
    Ok(arguments)
}

/// Standard input, or a pipe that a shell names, has no folder.
fn named_file(tool: &Tool, matches: &ArgMatches) -> Option<PathBuf> {
    let parameter = offered(tool).find(|parameter| parameter.on_command_line == OnCommandLine::File)?;
    let word = matches.get_one::<String>(&parameter.name).filter(|word| *word != "-")?;
    dunce::canonicalize(paths::with_home(word)).ok().filter(|path| path.is_file())
}

pub fn read_file(path: &str, most: u64) -> Result<String> {
    let mut bytes = Vec::new();
    let read = match path {
        "-" => std::io::stdin().take(most + 1).read_to_end(&mut bytes),
        _ => std::fs::File::open(paths::with_home(path)).and_then(|file| file.take(most + 1).read_to_end(&mut bytes)),
    };
    read.map_err(|error| ErrorKind::NotFound.because(format!("Cannot read {path:.200}: {error}.")))?;
    if bytes.len() as u64 > most {
        return Err(ErrorKind::SizeLimit
            .because(format!("{path:.200} is over the limit of {} MiB. Nothing was changed.", most >> 20)));
    }
    text::decode(path, &bytes)
}

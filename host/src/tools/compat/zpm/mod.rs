//! The `zpm` toolset: ZPM's 29 tools, with its names, arguments and result texts.

mod facts;
pub mod import;
mod overview;
mod reasoning;
mod recovery;
mod refactor;
mod snapshots;

use crate::model::{Code, Error, ErrorKind, Result};
use crate::project::is_name;
use crate::tools::core::{addressed, memory};
use crate::tools::{Arguments, Call, Effect, Parameter, Reply, Tool};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    let echo =
        unaddressed("echo", Effect::Reads, "Return the message.", [text("message", "Any text")], |_, arguments| {
            Ok(Reply::plain(arguments.required("message")))
        });
    [vec![echo], facts::tools(), reasoning::tools(), overview::tools(), snapshots::tools()]
        .into_iter()
        .flatten()
        .collect()
}

fn text(name: &str, description: &str) -> Parameter {
    Parameter::text(name, description).required()
}

type Run = fn(&Workspace, &Arguments) -> Result<Reply>;

/// A tool that takes `memory`.
fn tool(
    name: &str,
    effect: Effect,
    description: &str,
    parameters: impl IntoIterator<Item = Parameter>,
    run: Run,
) -> Tool {
    let parameters = parameters.into_iter().chain([memory()]);
    let run = move |call: &Call, arguments: &Arguments| {
        let workspace = addressed(call, arguments);
        let name = arguments.text("memory").unwrap_or_default();
        let mount = workspace
            .addressed()
            .map_err(|error| reworded(error, ErrorKind::NotFound, &format!("Memory not mounted: {name}")));
        match mount.map(|mount| mount.mode) {
            Ok(crate::store::Mode::ReadOnly) if effect != Effect::Reads && arguments.flag("dry_run") != Some(true) => {
                Err(ErrorKind::Permission.because("Memory is read-only"))
            }
            Err(error) if name != "__all__" => Err(error),
            _ => run(&workspace, arguments),
        }
    };
    Tool::new(name, effect, description, parameters, run).refusing_with(refusal)
}

fn unaddressed(
    name: &str,
    effect: Effect,
    description: &str,
    parameters: impl IntoIterator<Item = Parameter>,
    run: Run,
) -> Tool {
    let run = move |call: &Call, arguments: &Arguments| run(&call.workspace, arguments);
    Tool::new(name, effect, description, parameters, run).refusing_with(refusal)
}

fn refusal(error: Error) -> Reply {
    let is_generic = matches!(error.code, Some(Code::BadArgument | Code::MissingArgument));
    let text = if is_generic { format!("InvalidArguments\n{error}") } else { error.message };
    Reply::plain(&text).printed(format!("ERROR: {text}")).hinting(&error.partial.hints).failed(1)
}

/// ZPM's own words, for an error of that kind.
fn reworded(error: Error, kind: ErrorKind, words: &str) -> Error {
    if error.kind == kind { kind.because(words) } else { error }
}

/// ZPM's words first, for scripts that look for them, and then the cause, which it never gives.
fn because(words: String) -> impl FnOnce(Error) -> Error {
    move |error| {
        let (code, message) = (error.code.filter(|code| *code == Code::NotAFact), format!("{words}\n{error}"));
        Error { code, message, ..error }
    }
}

fn filled<'a>(arguments: &'a Arguments, name: &str, complaint: &str) -> Result<&'a str> {
    Some(arguments.required(name)).filter(|text| !text.trim().is_empty()).ok_or_else(|| Error::invalid(complaint))
}

/// Where ZPM has no words of its own for an empty text.
fn not_empty<'a>(arguments: &'a Arguments, name: &str) -> Result<&'a str> {
    filled(arguments, name, &format!("`{name}` must not be empty.")).map_err(|error| error.coded(Code::BadArgument))
}

fn name<'a>(arguments: &'a Arguments, name: &str) -> Result<&'a str> {
    let complaint = || Error::bad_argument(format!("`{name}` must be a lower-case letter, then letters, digits or _."));
    Some(arguments.required(name)).filter(|text| is_name(text)).ok_or_else(complaint)
}

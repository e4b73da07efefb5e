//! The `query` tool, and its answers as a Prolog toplevel prints them.

use serde_json::Value;

use super::{addressed, cursor, now, question, what_if};
use crate::guest::{Dialect, Values};
use crate::model::{Answer, Error, Result, Truth};
use crate::tools::{Arguments, Call, Effect, Kind, OnCommandLine, Parameter, Reply, Tool};
use crate::workspace::{Answers, Query};

pub fn tool() -> Tool {
    let goal = Parameter::text("goal", "One goal, such as: parent(X, bob), age(X, A), A > 40");
    let paging = [
        Parameter::new("limit", Kind::Count, "Most answers to return (default 20)"),
        Parameter::new("values", Kind::OneOf(&["text", "json"]), "Values as Prolog text (default) or JSON"),
        cursor().on_command_line(OnCommandLine::Absent),
    ];
    let parameters = [goal.positional().optional()].into_iter().chain(what_if()).chain([now()]).chain(paging);
    let description = "Run a goal in SWI-Prolog and get its answers. Status false means no proof \
        exists; mistakes and limits are errors. Changes nothing: asserts end with the call.";
    Tool::new("query", Effect::Reads, description, parameters, run)
}

fn run(call: &Call, arguments: &Arguments) -> Result<Reply> {
    let query = Query {
        limit: arguments.count("limit"),
        values: match arguments.text("values") {
            Some("json") => Values::Json,
            _ if call.for_terminal => Values::Toplevel,
            _ => Values::Text,
        },
        ..question(call, arguments)
    };
    let workspace = addressed(call, arguments);
    let page = match arguments.text("cursor") {
        Some(cursor) => workspace.next_page_with(cursor, &query),
        None if query.goal.is_empty() => Err(Error::invalid(
            "`query` needs a `goal`, such as member(X, [a,b]), or the `cursor` of an earlier reply.",
        )),
        None if call.on_command_line => workspace.answers_up_to_limit(&query, &Dialect::default()),
        None => workspace.query(&query),
    };
    Ok(match page {
        Ok(page) => Reply::structured(&page).printed(toplevel(&page)).exit_code(exit_code(page.status)),
        Err(error) => {
            let found = error.answers().iter().map(|answer| bindings(answer) + " ;\n");
            let printed = ended_line(&error.partial.output) + &found.collect::<String>();
            Reply::from_error(error).printed(printed)
        }
    })
}

pub fn exit_code(truth: Truth) -> u8 {
    match truth {
        Truth::True => 0,
        Truth::False => 1,
        Truth::Undefined => 3,
    }
}

fn toplevel(page: &Answers) -> String {
    let answers: Vec<String> = page.answers.iter().map(bindings).collect();
    let ending = match (answers.is_empty(), page.more) {
        (true, _) => "false.",
        (false, false) => ".",
        (false, true) => " ;\n% There may be more answers; raise --limit to see them.",
    };
    ended_line(&page.output) + &answers.join(" ;\n") + ending
}

pub fn bindings(answer: &Answer) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let lines: Vec<String> = answer
        .iter()
        .flat_map(|(name, value)| match (name.as_str(), value) {
            ("_constraints", Value::Array(goals)) => goals.iter().map(text).collect(),
            ("_truth", _) => vec![text(value)],
            _ => vec![format!("{name} = {}", text(value))],
        })
        .collect();
    if lines.is_empty() { "true".to_owned() } else { lines.join(",\n") }
}

pub fn ended_line(output: &str) -> String {
    match output.is_empty() || output.ends_with('\n') {
        true => output.to_owned(),
        false => format!("{output}\n"),
    }
}

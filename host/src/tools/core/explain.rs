//! The `explain` and `check` tools.

use serde_json::json;

use super::query::{ended_line, exit_code};
use super::{addressed, memory, now, program, question, what_if};
use crate::tools::{Effect, Kind, Parameter, Reply, Tool};
use crate::workspace::{Checked, Explain, Format};

pub fn explain() -> Tool {
    let goal = Parameter::text("goal", "The goal to explain, true or false").positional();
    let layout = [
        Parameter::new("depth", Kind::Count, "Levels shown before folding (default 12)"),
        Parameter::new("format", Kind::OneOf(&["text", "words", "json", "mermaid"]), "Default: text"),
        Parameter::text("open", "A folded step's reference: shows that step of the same call"),
    ];
    let parameters = [goal].into_iter().chain(what_if()).chain([now()]).chain(layout);
    let description = "Say why a goal is true, with a proof down to facts and their sources, or why not, \
        with the goal that failed and the nearest facts.";
    Tool::new("explain", Effect::Reads, description, parameters, |call, arguments| {
        let how = Explain {
            depth: arguments.count("depth"),
            open: arguments.owned("open"),
            with_view: call.has_view,
            ..Explain::new(match arguments.text("format") {
                Some("words") => Format::Words,
                Some("json") => Format::Json,
                Some("mermaid") => Format::Mermaid,
                None if call.for_terminal => Format::Tree,
                _ => Format::Text,
            })
        };
        let found = addressed(call, arguments).explain(&question(call, arguments), &how)?;
        let shown = found.explanation.clone().unwrap_or_else(|| format!("{:#}", json!(found.tree)));
        let reply = Reply::structured(&found).printed(ended_line(&found.output) + &shown);
        Ok(Reply { view: found.view, ..reply.exit_code(exit_code(found.status)) })
    })
    .shown_in_view()
}

pub fn check() -> Tool {
    let description = "Check a memory: each solution of integrity_violation/1 with its reason, and problems \
        in the rules, such as undefined calls and left recursion.";
    Tool::new("check", Effect::Reads, description, [program(), memory()], |call, arguments| {
        Ok(match addressed(call, arguments).check_under(question(call, arguments)) {
            Ok(checked) => {
                let mut reply = Reply::ok(&checked).printed(printed(&checked)).exit_code(u8::from(!checked.passed()));
                // The hints are printed among the problems.
                reply.remarks.truncate(checked.warnings.len());
                reply
            }
            Err(error) => Reply::from_error(error).exit_code(1),
        })
    })
}

fn printed(checked: &Checked) -> String {
    let violations = checked
        .violations
        .iter()
        .map(|found| format!("violation: {}\n    {}\n", found.violation, found.explanation.replace('\n', "\n    ")));
    let problems = checked.problems.iter().map(|problem| {
        let place = problem.source.as_ref().map(|source| format!("{source}: ")).unwrap_or_default();
        format!("{}: {place}{}\n", problem.severity, problem.message)
    });
    violations.chain(problems).reduce(|all, next| all + &next).unwrap_or("No violations and no problems.".to_owned())
}

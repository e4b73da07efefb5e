//! The `decide` tool.

use serde_json::{Value, json};

use super::query::bindings;
use super::{addressed, now, question, what_if};
use crate::guest::{Decision, Edits, Outcome, Remark};
use crate::model::Error;
use crate::tools::{Effect, Kind, OnCommandLine, Parameter, Reply, Tool};
use crate::workspace::Decided;

pub fn tool() -> Tool {
    let goal = Parameter::text("goal", "The goal to decide").positional();
    let description = "Decide a goal while askable facts are missing: yes, no or open. Gives the questions to ask, \
        every reason in words, and the smallest changes.";
    let answers =
        Parameter::new("answers", Kind::Texts, "For this call only: a question's goal, its answer, and so on");
    let parameters = [goal].into_iter().chain(what_if()).chain([now(), answers.on_command_line(OnCommandLine::Absent)]);
    Tool::new("decide", Effect::Reads, description, parameters, |call, arguments| {
        let answers = arguments.texts("answers");
        let (pairs, []) = answers.as_chunks() else {
            return Err(Error::invalid(r#"`answers` has each goal and then its answer: ["age(al, _)", "19"]."#));
        };
        let typed = Vec::from_iter(pairs.iter().map(|&[goal, answer]| (goal.to_owned(), answer.to_owned())));
        Ok(decided_reply(&addressed(call, arguments).decide_given(&question(call, arguments), &typed)?))
    })
    .shown_in_view()
}

pub fn decided_reply(decided: &Decided) -> Reply {
    let mut fields = json!(decided);
    drop_empty(&mut fields);
    let exit_code = match decided.decision.outcome {
        Outcome::Yes => 0,
        Outcome::No => 1,
        Outcome::Open => 3,
    };
    Reply::ok(&fields).printed(printed(&decided.decision)).exit_code(exit_code)
}

pub fn drop_empty(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty),
        Value::Object(fields) => {
            fields.values_mut().for_each(drop_empty);
            fields.retain(|_, field| !field.is_null() && *field != "" && *field != json!([]));
        }
        _ => {}
    }
}

fn printed(decision: &Decision) -> String {
    let mut lines = vec![match decision.outcome {
        Outcome::Yes => "Yes.".to_owned(),
        Outcome::No => "No.".to_owned(),
        Outcome::Open => "It depends.".to_owned(),
    }];
    lines.extend(decision.answers.iter().map(|answer| bindings(answer).replace('\n', " ")));
    lines.extend(decision.reasons.iter().map(reason));
    lines.extend(decision.ask.iter().map(|question| format!("? {}  {}", asked(question), question.goal)));
    lines.extend(decision.unsure.iter().map(doubt));
    for scenarios in decision.scenarios.iter() {
        lines.extend(scenarios.yes.iter().map(|edits| format!("Yes if {}.", edits.words)));
        lines.extend(scenarios.no.iter().map(|edits| format!("No if {}.", edits.words)));
    }
    lines.extend(decision.changes.iter().map(|edits| format!("It would be yes if {}.", edits.words)));
    lines.extend(
        decision
            .now
            .iter()
            .map(|now| format!("It read the clock at {now} UTC. With that as `now`, you get the same again.")),
    );
    lines.extend(decision.gathered.iter().map(gathered));
    lines.join("\n")
}

fn reason(reason: &Remark) -> String {
    let because = if reason.because.is_empty() { String::new() } else { format!(" ({})", reason.because) };
    match reason.comment.as_str() {
        "" => format!("- {}{because}{}", reason.words, cited(reason)),
        comment => format!("- {}{because}\n    {comment}{}", reason.words, cited(reason)),
    }
}

pub fn doubt(doubt: &Remark) -> String {
    let subject = if doubt.goal.is_empty() { String::new() } else { format!(" of {}", doubt.goal) };
    format!("Not sure{subject}: {}{}", doubt.why, cited(doubt))
}

fn cited(remark: &Remark) -> String {
    if remark.source.is_empty() { String::new() } else { format!("  [{}]", remark.source) }
}

pub fn asked(question: &Remark) -> String {
    match [&question.allowed, &question.r#type].into_iter().find(|bound| !bound.is_empty()) {
        Some(bound) => format!("{} ({bound})", question.words),
        None => question.words.clone(),
    }
}

fn gathered(Edits { program, without, .. }: &Edits) -> String {
    let replaced = if without.is_empty() { String::new() } else { format!("\nThey replace: {without}") };
    format!("The facts that you gave: {program}{replaced}")
}

//! The `diff` tool.

use serde_json::{Map, Value, json};

use super::decide::{doubt, drop_empty};
use super::query::bindings;
use super::{addressed, cursor, memory, program, question, timeout, without};
use crate::gate::weakening;
use crate::guest::{Cases, Values};
use crate::model::Example;
use crate::project::GATE_MEMORY;
use crate::tools::{Effect, Kind, OnCommandLine, Parameter, Reply, Tool};
use crate::workspace::{Diff, Difference, Query};

pub fn tool() -> Tool {
    let parameters = [
        Parameter::text("from", "A revision or snapshot"),
        Parameter::text("to", "Default: now"),
        Parameter::text("goal", "Compare this goal's answers, not clauses"),
        program(),
        without(),
        Parameter::new("limit", Kind::Count, "Default 20"),
        memory(),
        timeout(),
        cursor().on_command_line(OnCommandLine::Absent),
    ];
    let description = "List the clauses added and removed since a revision, or a goal's answers gained and lost, also \
        in all cases of askable facts. program and without are a proposal.";
    Tool::new("diff", Effect::Reads, description, parameters, |call, arguments| {
        let values = if call.for_terminal { Values::Toplevel } else { Values::Text };
        let query = Query { limit: arguments.count("limit"), values, ..question(call, arguments) };
        let diff = Diff {
            from: arguments.owned("from"),
            to: arguments.owned("to"),
            query,
            is_unbounded: call.on_command_line,
        };
        let workspace = addressed(call, arguments);
        let difference = arguments
            .text("cursor")
            .map_or_else(|| workspace.diff(&diff), |cursor| workspace.next_diff_page(cursor))?;
        let (mut fields, mut printed) = (fields(&difference, !call.on_command_line), printed(&difference));
        if workspace.memory_name() == GATE_MEMORY && !difference.is_of_answers && arguments.text("cursor").is_none() {
            let earlier = Query { at: diff.from.or(diff.to.clone()), ..Query::default() };
            let found = weakening([(&workspace, &earlier), (&workspace, &Query { at: diff.to, ..diff.query })])?;
            printed += &format!("\n{}", found.lines().join("\n"));
            fields.insert("gate".to_owned(), json!(found));
        }
        Ok(Reply::ok(&fields).printed(printed))
    })
}

fn names(difference: &Difference) -> [&'static str; 2] {
    if difference.is_of_answers { ["lost", "gained"] } else { ["removed", "added"] }
}

fn fields(difference: &Difference, has_cursors: bool) -> Map<String, Value> {
    let (names, mut fields) = (names(difference), Map::new());
    fields.extend([1, 0].map(|side| (format!("{}_count", names[side]), json!(difference.counts[side]))));
    fields.extend([1, 0].map(|side| (names[side].to_owned(), json!(difference.items[side]))));
    let mut cases = json!(difference.cases);
    drop_empty(&mut cases);
    fields.extend(cases.as_object().into_iter().flat_map(Map::clone).filter(|(_, value)| *value != false));
    fields.insert("authors".to_owned(), json!(difference.authors));
    fields.insert("more".to_owned(), difference.cursor.is_some().into());
    fields.extend(difference.cursor.iter().filter(|_| has_cursors).map(|cursor| ("cursor".to_owned(), json!(cursor))));
    fields.extend([("warnings".to_owned(), json!(difference.warnings)), ("hints".to_owned(), json!(difference.hints))]);
    fields.retain(|_, value| *value != json!([]));
    fields
}

fn printed(difference: &Difference) -> String {
    let shown = |item: &Value| match item.as_object().filter(|_| difference.is_of_answers) {
        Some(answer) => bindings(answer).replace('\n', " "),
        None => {
            let listed = |field: &str| item[field].as_array().into_iter().flatten().filter_map(Value::as_str);
            let authors = listed("authors").map(|name| format!("by {name}"));
            let sources = Vec::from_iter(listed("sources").map(str::to_owned).chain(authors));
            let remark = if sources.is_empty() { String::new() } else { format!("  % {}", sources.join(", ")) };
            item["text"].as_str().unwrap_or_default().replace('\n', "\n  ") + &remark
        }
    };
    let lines =
        difference.items.iter().zip(['-', '+']).flat_map(|(items, sign)| items.iter().map(move |item| (sign, item)));
    let ([lost, gained], counts) = (names(difference), difference.counts);
    let more = if difference.cursor.is_some() { " Raise --limit to see them all." } else { "" };
    let authors = Some(difference.authors.join(", ")).filter(|names| !names.is_empty());
    let authors = authors.map(|names| format!(" Changed by {names}.")).unwrap_or_default();
    let summary = format!("{} {gained}, {} {lost}.{authors}{more}", counts[1], counts[0]);
    let cases = difference.cases.iter().flat_map(case_lines).map(|line| format!("\n{line}"));
    lines.map(|(sign, item)| format!("{sign} {}\n", shown(item))).chain([summary]).chain(cases).collect()
}

fn case_lines(cases: &Cases) -> Vec<String> {
    let line = |verb: &str, Example { words, goal, before, after, .. }: &Example| {
        let asked = if goal.is_empty() || words.contains(goal) { String::new() } else { format!(" for {goal}") };
        format!("It could {verb} an answer if {words}: {before} before, {after} after{asked}.")
    };
    let (gain, loss) = (cases.could_gain.iter(), cases.could_lose.iter());
    let found = gain.map(|case| line("gain", case)).chain(loss.map(|case| line("lose", case)));
    let proof = cases.proved_same.then(|| "The two are proved the same in every case.".to_owned());
    found.chain(cases.unsure.iter().map(doubt)).chain(proof).collect()
}

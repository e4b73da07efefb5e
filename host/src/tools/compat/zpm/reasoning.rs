//! ZPM's tools that run goals.

use serde_json::{Value, json};

use super::{because, filled, name, not_empty, text, tool};
use crate::guest::{Dialect, Values};
use crate::model::{Answer, Error, Result, Term, Truth, WarningCode};
use crate::tools::compat::values::plain;
use crate::tools::{Effect, Kind, Parameter, Reply, Tool};
use crate::workspace::{Answers, DEEPEST_EXPLANATION, Explain, Format, Query, Workspace};

/// ZPM stops at 100 and does not say so.
const MOST_SOLUTIONS: u64 = 1000;

fn solve(memory: &Workspace, query: Query, goal_data: Option<Term>) -> Result<Answers> {
    let query = Query { limit: Some(MOST_SOLUTIONS + 1), ..query };
    let mut found = memory
        .answers_up_to_limit(&query, &Dialect { goal_data, ..Dialect::default() })
        .map_err(because("Query execution failed".to_owned()))?;
    if found.answers.len() as u64 > MOST_SOLUTIONS {
        found.answers.pop();
        found.warnings.push(
            WarningCode::Cut
                .saying(format!("Cut off: these are the first {MOST_SOLUTIONS} solutions, and there are more.")),
        );
    }
    if found.status == Truth::Undefined {
        found
            .warnings
            .push(WarningCode::Advice.saying("These solutions are undefined: they rest on a loop through negation."));
    }
    Ok(found)
}

fn has_predicate(memory: &Workspace, name: &str, arity: u32) -> Result<bool> {
    Ok(memory.predicates(0)?.iter().any(|predicate| predicate.name == name && predicate.arity == arity))
}

pub fn tools() -> Vec<Tool> {
    vec![
        tool(
            "query_logic",
            Effect::Reads,
            "Run a goal, and get a JSON list of its solutions.",
            [text("goal", "Such as likes(X, bob)")],
            query_logic,
        ),
        tool(
            "explain_why",
            Effect::Reads,
            "Give the proof tree of a fact.",
            [text("fact", "The goal to prove"), Parameter::new("max_depth", Kind::Integer, "Levels to show")],
            |memory, arguments| {
                let fact = not_empty(arguments, "fact")?;
                let depth = arguments.count("max_depth").unwrap_or(u64::MAX);
                let how = Explain {
                    notation: Some("functional"),
                    ..Explain::new(Format::Json).depth(depth.min(DEEPEST_EXPLANATION))
                };
                let explained =
                    memory.explain(&Query::new(fact), &how).map_err(because("ExecutionFailed".to_owned()))?;
                let mut root = match (explained.status, explained.tree) {
                    (Truth::True, Some(tree)) => proof_node(&tree, depth),
                    _ => json!({"goal": fact, "proven": false, "children": []}),
                };
                root["goal"] = fact.into();
                Ok(Reply::json_text(&root))
            },
        ),
        tool(
            "trace_dependency",
            Effect::Reads,
            "List each X for which path(X, start_node) holds.",
            [text("start_node", "An atom")],
            |memory, arguments| {
                let start = filled(arguments, "start_node", "start_node must not be empty")?;
                if !crate::project::is_name(&start.replacen('_', "a", 1)) {
                    return Err(Error::invalid("start_node must be a valid Prolog atom"));
                }
                if !has_predicate(memory, "path", 2)? {
                    return Ok(Reply::json_text(&json!([])));
                }
                // Tabled for this call, path/2 ends even when it is left-recursive or follows a cycle.
                let query = Query { program: Some(TRACING.to_owned()), values: Values::Json, ..Query::default() };
                let found = solve(
                    memory,
                    query,
                    Some(Term::call("hornbox_tracing", [Term::atom(start), Term::variable("X")])),
                )?;
                Ok(Reply::json_text(&found.answers.iter().map(|answer| plain(&answer["X"])).collect())
                    .noting(found.warnings))
            },
        ),
        tool(
            "verify_consistency",
            Effect::Reads,
            "List the solutions of integrity_violation/1.",
            [Parameter::text("scope", "Check integrity_violation_SCOPE/1 instead")],
            |memory, arguments| {
                let predicate = match arguments.text("scope") {
                    Some(_) => format!("integrity_violation_{}", name(arguments, "scope")?),
                    None => "integrity_violation".to_owned(),
                };
                if !has_predicate(memory, &predicate, 1)? {
                    let unchecked = format!("Nothing was checked: this memory has no {predicate}/1.");
                    return Ok(Reply::json_text(&json!({"violations": []})).noting(vec![unchecked]));
                }
                let goal_data = Some(Term::call(&predicate, [Term::variable("X")]));
                let found = solve(memory, Query { values: Values::EveryJson, ..Query::default() }, goal_data)?;
                let violations: Vec<String> =
                    found.answers.iter().map(|answer| unquoted(&plain(&answer["X"]))).collect();
                Ok(Reply::json_text(&json!({"violations": violations})).noting(found.warnings))
            },
        ),
    ]
}

const TRACING: &str = "
:- predicate_property(path(_, _), tabled) -> true ; table(path/2).
hornbox_tracing(Start, X) :- setof(Node, (path(Node, Start), atomic(Node)), Nodes), lists:member(X, Nodes).";

fn query_logic(memory: &Workspace, arguments: &crate::tools::Arguments) -> Result<Reply> {
    let goal = filled(arguments, "goal", "Goal must not be empty")?;
    // In ZPM, `name:` before a goal sends all of it to that memory.
    let prefixed = goal.split_once(':').filter(|(_, rest)| !rest.starts_with('-') && !rest.contains(':'));
    let other = prefixed.filter(|_| arguments.text("memory").is_none_or(|name| name == "default"));
    let other =
        other.map(|(name, rest)| (memory.memory(name.trim()), rest)).filter(|(other, _)| other.addressed().is_ok());
    let ask =
        |memory: &Workspace, goal: &str| solve(memory, Query { values: Values::EveryJson, ..Query::new(goal) }, None);
    let found = match other {
        Some((other, rest)) => ask(&other, rest).or_else(|error| match error.kind {
            crate::model::ErrorKind::UnknownPredicate => ask(memory, goal),
            _ => Err(error),
        }),
        None => ask(memory, goal),
    }?;
    let solution =
        |answer: &Answer| -> Value { answer.iter().map(|(name, value)| (name.clone(), plain(value))).collect() };
    Ok(Reply::json_text(&found.answers.iter().map(solution).collect()).noting(found.warnings).hinting(&found.hints))
}

fn proof_node(node: &Value, depth: u64) -> Value {
    let children = node["children"].as_array().into_iter().flatten().filter(|_| node["kind"] != "built_in");
    let children: Value = match depth == 0 || node["kind"] == "folded" || node["kind"] == "more" {
        true => "truncated".into(),
        false => children.map(|child| proof_node(child, depth - 1)).collect(),
    };
    json!({"goal": node["goal"], "proven": true, "children": children})
}

fn unquoted(term: &Value) -> String {
    let listed = |items: &Value| items.as_array().into_iter().flatten().map(unquoted).collect::<Vec<_>>().join(",");
    match term {
        Value::String(text) => text.clone(),
        Value::Array(_) => format!("[{}]", listed(term)),
        Value::Object(compound) if compound.contains_key("functor") => {
            format!("{}({})", unquoted(&term["functor"]), listed(&term["args"]))
        }
        other => other.to_string(),
    }
}

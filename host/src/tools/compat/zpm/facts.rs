//! ZPM's tools that add and remove clauses, and its truth maintenance.

use serde_json::json;

use super::{because, filled, name, not_empty, reworded, text, tool};
use crate::model::{Code, Error, ErrorKind, Result};
use crate::tools::compat::edits::{Append, Matching};
use crate::tools::{Effect, Reply, Tool};
use crate::workspace::{Forget, Written};

const REMEMBERED: &str = "interactive";

fn said(words: String, written: Written) -> Reply {
    Reply::plain(&words).noting(written.warnings).hinting(&written.hints)
}

fn facts_only(complaint: &str) -> impl FnOnce(Error) -> Error {
    move |error| if error.code == Some(Code::NotAFact) { Error::invalid(complaint) } else { error }
}

pub fn tools() -> Vec<Tool> {
    let fact = || text("fact", "A fact, such as likes(alice, bob)");
    let assumption = || text("assumption", "The assumption's name");
    vec![
        tool("remember_fact", Effect::Adds, "Store a fact.", [fact()], |memory, arguments| {
            let clause = filled(arguments, "fact", "Fact must not be empty")?;
            let written = memory.append(&Append { clause, source: Some(REMEMBERED), ..Append::default() });
            Ok(said(format!("Asserted: {clause}"), written.map_err(because(format!("Failed to assert: {clause}")))?))
        }),
        tool(
            "define_rule",
            Effect::Adds,
            "Store the rule head :- body.",
            [text("head", "Such as friend(X, Y)").positional(), text("body", "Such as likes(X, Y), likes(Y, X)")],
            |memory, arguments| {
                let head = filled(arguments, "head", "Head must not be empty")?;
                let clause = &format!("{head} :- {}", filled(arguments, "body", "Body must not be empty")?);
                let written = memory.append(&Append { clause, ..Append::default() });
                Ok(said(
                    format!("Asserted: {clause}"),
                    written.map_err(because(format!("Failed to assert: {clause}")))?,
                ))
            },
        ),
        tool("forget_fact", Effect::Removes, "Remove the first clause that unifies.", [fact()], |memory, arguments| {
            let fact = filled(arguments, "fact", "Fact must not be empty")?;
            match memory.retract(Matching::First(fact))?.removed {
                0 => Err(ErrorKind::NotFound.because(format!("No matching clause for: {fact}"))),
                _ => Ok(Reply::plain(&format!("Retracted: {fact}"))),
            }
        }),
        tool(
            "clear_context",
            Effect::Removes,
            "Remove all facts and rules whose head matches.",
            [text("category", "A head pattern, such as task(_, _)")],
            |memory, arguments| {
                let category = filled(arguments, "category", "Category must not be empty")?;
                memory.retract(Matching::Head(category))?;
                Ok(Reply::plain(&format!("Cleared: {category}")))
            },
        ),
        tool(
            "update_fact",
            Effect::Removes,
            "Replace the first matching fact with a new one, in one transaction.",
            [text("old_fact", "The fact to remove"), text("new_fact", "The fact to add")],
            |memory, arguments| {
                let old = filled(arguments, "old_fact", "old_fact must not be empty")?;
                let clause = filled(arguments, "new_fact", "new_fact must not be empty")?;
                let written = memory
                    .append(&Append {
                        clause,
                        facts_only: true,
                        replacing: Some(Matching::First(old)),
                        ..Append::default()
                    })
                    .map_err(|error| reworded(error, ErrorKind::NotFound, &format!("No matching clause for: {old}")))
                    .map_err(facts_only("new_fact must not contain rule syntax"))?;
                Ok(said(format!("Updated: {clause}"), written))
            },
        ),
        tool(
            "upsert_fact",
            Effect::Removes,
            "Store a fact in place of those with the same name, arity and first argument.",
            [fact()],
            |memory, arguments| {
                let clause = filled(arguments, "fact", "fact must not be empty")?;
                let append =
                    Append { clause, facts_only: true, replacing: Some(Matching::Key(clause)), ..Append::default() };
                let written = memory.append(&append).map_err(facts_only("fact must not contain rule syntax"))?;
                Ok(said(format!("Upserted: {clause}"), written))
            },
        ),
        tool(
            "assume_fact",
            Effect::Adds,
            "Store a fact that holds while an assumption does.",
            [fact().positional(), assumption()],
            |memory, arguments| {
                let clause = filled(arguments, "fact", "assume_fact: fact must not be empty")?;
                let assumption = name(arguments, "assumption")?;
                let written = memory
                    .append(&Append { clause, facts_only: true, assumption: Some(assumption), ..Append::default() })
                    .map_err(because(format!("assume_fact: failed to assert fact: {clause}")))
                    .map_err(facts_only("assume_fact: fact must not contain rule syntax"))?;
                Ok(said(format!("Assumed: {clause} under assumption '{assumption}'"), written))
            },
        ),
        tool(
            "retract_assumption",
            Effect::Removes,
            "Withdraw an assumption, and the facts that only it supports.",
            [assumption()],
            |memory, arguments| {
                let assumption = name(arguments, "assumption")?;
                let written = memory.forget(&Forget::Assumption(assumption.to_owned()));
                let written = written.map_err(|error| {
                    reworded(error, ErrorKind::NotFound, &format!("Unknown assumption '{assumption}'"))
                })?;
                Ok(Reply::plain(&format!("Retracted assumption '{assumption}': {} fact(s) removed", written.removed)))
            },
        ),
        tool(
            "retract_assumptions",
            Effect::Removes,
            "Withdraw every assumption whose name matches.",
            [text("pattern", "A name, with * and ? as wildcards")],
            |memory, arguments| {
                let pattern = wildcard_pattern(arguments.required("pattern"))?;
                let count =
                    memory.forget_assumptions(&format!("assumptions {pattern}"), |name| matches(pattern, name))?;
                Ok(Reply::plain(&format!("Retracted pattern '{pattern}': {count} assumption(s) removed")))
            },
        ),
        tool(
            "get_belief_status",
            Effect::Reads,
            "Say which assumptions support a fact.",
            [fact()],
            |memory, arguments| {
                let supports = memory.supports_of(not_empty(arguments, "fact")?)?;
                let mut names: Vec<&str> = Vec::new();
                for name in supports.iter().filter_map(|support| support.assumption.as_deref()) {
                    names.extend((!names.contains(&name)).then_some(name));
                }
                let source = supports.iter().find_map(|support| support.source.as_deref()).unwrap_or("unknown");
                let status = if names.is_empty() { "out" } else { "in" };
                Ok(Reply::json_text(&json!({"status": status, "justifications": names, "source": source})))
            },
        ),
        tool(
            "get_justification",
            Effect::Reads,
            "List the facts that an assumption supports.",
            [assumption()],
            |memory, arguments| {
                let facts = memory.assumed(name(arguments, "assumption")?)?.into_iter().map(|(_, text)| text);
                Ok(Reply::json_text(&facts.collect()))
            },
        ),
        tool("list_assumptions", Effect::Reads, "List the assumptions, in order of first use.", [], |memory, _| {
            Ok(Reply::json_text(&memory.assumptions()?.into()))
        }),
    ]
}

fn wildcard_pattern(pattern: &str) -> Result<&str> {
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || "_*?".contains(character);
    let valid = Some(pattern).filter(|pattern| (1..=500).contains(&pattern.len()) && pattern.chars().all(is_allowed));
    valid.ok_or_else(|| Error::bad_argument("`pattern` may have letters, digits, _, * and ?."))
}

/// `reached[n]` says whether the pattern so far matches the first n characters of the name.
fn matches(pattern: &str, name: &str) -> bool {
    let name: Vec<char> = name.chars().collect();
    let mut reached: Vec<bool> = (0..=name.len()).map(|length| length == 0).collect();
    for symbol in pattern.chars() {
        let step = |length: usize| match symbol {
            '*' => reached[..=length].contains(&true),
            _ => length > 0 && reached[length - 1] && (symbol == '?' || symbol == name[length - 1]),
        };
        reached = (0..=name.len()).map(step).collect();
    }
    reached[name.len()]
}

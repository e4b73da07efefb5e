//! swipl-mcp-server's tools for its one knowledge base.

use serde_json::json;

use super::{coded, filled, said, timed};
use crate::model::{Code, Error, ErrorKind, Result, Warning};
use crate::project::Located;
use crate::tools::compat::edits::{Append, Matching};
use crate::tools::{Arguments, Effect, Kind, Parameter, Reply, Tool};
use crate::workspace::Load;
use crate::workspace::Workspace;

const LONGEST_DUMP: usize = 256 << 10;

/// `Ok` has warnings, and `Err` is what stands after `Result: `.
type Outcome = std::result::Result<Vec<Warning>, String>;
type Edit = fn(&Workspace, &str) -> Outcome;

fn assert(workspace: &Workspace, clause: &str) -> Outcome {
    let written = workspace.append(&Append { clause, ..Append::default() });
    written.map(|written| written.warnings).map_err(|error| format!("error({error})"))
}

fn retract(workspace: &Workspace, clause: &str) -> Outcome {
    match workspace.retract(Matching::First(clause)) {
        Ok(written) if written.removed == 0 => Err("error(nothing_to_retract)".to_owned()),
        Ok(_) => Ok(Vec::new()),
        Err(error) => Err(format!("error({error})")),
    }
}

/// Without its full stop, and a rule in parentheses.
fn echoed(clause: &str) -> String {
    let clause = clause.trim();
    let clause = clause.strip_suffix('.').unwrap_or(clause).trim_end();
    if clause.contains(":-") && !clause.starts_with('(') { format!("({clause})") } else { clause.to_owned() }
}

fn one(workspace: &Workspace, arguments: &Arguments, verb: &str, edit: Edit) -> Result<Reply> {
    let clause = filled(arguments, "fact")?;
    let outcome = edit(workspace, clause);
    let (fact, result) = (echoed(clause), outcome.as_ref().err().map_or("ok", String::as_str));
    let reply = said(format!("{verb} fact: {fact}\nResult: {result}"), json!({"fact": fact, "result": result}));
    Ok(match outcome {
        Ok(warnings) => reply.noting(warnings),
        Err(_) => reply.failed(1),
    })
}

fn many(workspace: &Workspace, arguments: &Arguments, verb: &str, edit: Edit) -> Result<Reply> {
    let clauses = arguments.texts("facts");
    if clauses.is_empty() {
        return Ok(said("Error: at least one fact is required", json!({"error": "no_facts_provided"})).failed(1));
    }
    let line = |clause: &&str| match edit(workspace, clause) {
        Ok(_) => format!("✓ {}: ok", echoed(clause)),
        Err(error) => format!("✗ {}: {error}", echoed(clause)),
    };
    let details: Vec<String> = clauses.iter().map(line).collect();
    let (success, total) = (details.iter().filter(|line| line.starts_with('✓')).count(), details.len());
    let text = format!("{verb} {success}/{total} clauses successfully\n\nDetails:\n{}", details.join("\n"));
    let reply = said(text, json!({"success": success, "total": total, "details": details}));
    Ok(if success == total { reply } else { reply.failed(1) })
}

pub fn indicators(workspace: &Workspace) -> Result<Vec<String>> {
    let predicates = workspace.predicates(0)?.into_iter().filter(|predicate| predicate.count > 0);
    Ok(predicates.map(|predicate| format!("{}/{}", predicate.name, predicate.arity)).collect())
}

/// Loadable Prolog, and a comment where it is cut.
pub fn dump(workspace: &Workspace) -> Result<String> {
    let mut buffer = vec![0; LONGEST_DUMP];
    let mut room = &mut buffer[..];
    let outcome = workspace.export(None, &mut room);
    let (length, is_cut) = (LONGEST_DUMP - room.len(), room.is_empty());
    if !is_cut {
        outcome?;
    }
    let text = String::from_utf8_lossy(&buffer[..length]);
    let text = text.split_once('\n').unwrap_or_default().1.trim();
    Ok(match text {
        "" => "% No clauses in knowledge base".to_owned(),
        _ if is_cut => format!(
            "{}\n% Cut here; `hornbox export` prints all.",
            text.rsplit_once(".\n").unwrap_or_default().0.to_owned() + "."
        ),
        _ => text.to_owned(),
    })
}

pub fn tools() -> Vec<Tool> {
    let fact = || [Parameter::text("fact", "A fact or a rule").required()];
    let facts = || [Parameter::new("facts", Kind::Texts, "Facts and rules").required()];
    let file = [Parameter::text("filename", "A .pl file in the project or an allowed root").required()];
    vec![
        timed(
            "knowledge_base_load",
            Effect::Removes,
            "Load a Prolog file. Loading it again replaces its clauses.",
            file,
            |call, arguments| {
                let file = filled(arguments, "filename")?;
                let path: std::path::PathBuf =
                    file.strip_prefix("~/").zip(dirs::home_dir()).map_or(file.into(), |(rest, home)| home.join(rest));
                // swipl-mcp-server takes no folder and no glob.
                let checked = call.workspace.project().roots.locate(&path).and_then(|located| match located {
                    Located::File(_) => Ok(()),
                    Located::Folder(_) => {
                        Err(Error::invalid(format!("{file} is a folder, not a file.")).coded(Code::NotAFile))
                    }
                });
                Ok(
                    match checked
                        .and_then(|()| call.workspace.load_with(&Load { keep_going: true, ..Load::new(&path) }))
                    {
                        Ok(written) => said(
                            format!("Successfully consulted file: {file}\nResult: ok"),
                            json!({"file": file, "result": "ok"}),
                        )
                        .noting(written.warnings),
                        Err(error) if error.line.is_some() => coded(&error.message, "file_error"),
                        Err(error) if error.kind == ErrorKind::NotFound => {
                            coded(&format!("Error: File '{file}' does not exist"), "file_not_found")
                        }
                        Err(error) if error.code == Some(Code::OutsideRoots) => {
                            let mut reply = coded(
                                &format!("Security Error: Files can only be loaded from the allowed folders. {error}"),
                                "file_path_violation",
                            );
                            reply.structured.iter_mut().for_each(|structure| structure["blocked_path"] = file.into());
                            reply
                        }
                        Err(error) if error.kind == ErrorKind::Permission => coded(&error.message, "permission_denied"),
                        Err(error) if error.code == Some(Code::NotAFile) => coded(&error.message, "is_directory"),
                        Err(error) => coded(&error.message, "file_error"),
                    },
                )
            },
        ),
        timed("knowledge_base_assert", Effect::Adds, "Add a fact or a rule, durably.", fact(), |call, arguments| {
            one(&call.workspace, arguments, "Asserted", assert)
        }),
        timed(
            "knowledge_base_assert_many",
            Effect::Adds,
            "Add several facts or rules, each by itself.",
            facts(),
            |call, arguments| many(&call.workspace, arguments, "Asserted", assert),
        ),
        timed(
            "knowledge_base_retract",
            Effect::Removes,
            "Remove the first clause that unifies.",
            fact(),
            |call, arguments| one(&call.workspace, arguments, "Retracted", retract),
        ),
        timed(
            "knowledge_base_retract_many",
            Effect::Removes,
            "Remove several clauses, each by itself.",
            facts(),
            |call, arguments| many(&call.workspace, arguments, "Retracted", retract),
        ),
        timed("knowledge_base_clear", Effect::Removes, "Remove all stored facts and rules.", [], |call, _| {
            let before = indicators(&call.workspace)?.len();
            call.workspace.restore("0")?;
            let cleared = before.saturating_sub(indicators(&call.workspace)?.len());
            let text = format!("Removed all facts and rules from knowledge base\nPredicates cleared: {cleared}");
            Ok(said(text, json!({"predicates_removed": cleared})))
        }),
        timed("knowledge_base_dump", Effect::Reads, "Show all clauses as Prolog text.", [], |call, _| {
            let dump = dump(&call.workspace)?;
            Ok(said(format!("Knowledge base dump:\n\n{dump}\n"), json!({"dump": dump})))
        }),
        timed("symbols_list", Effect::Reads, "List the predicates that have clauses.", [], |call, _| {
            let predicates = indicators(&call.workspace)?;
            let raw = format!("[{}]", predicates.join(","));
            Ok(said(format!("Available predicates:\n{raw}"), json!({"predicates": predicates, "raw": raw})))
        }),
    ]
}

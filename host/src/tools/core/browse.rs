//! The tools that show what a memory holds, and what it held.

use std::fmt::Write;

use serde::Serialize;
use serde_json::json;

use super::{addressed, cursor, memory};
use crate::model::Error;
use crate::tools::{Effect, Parameter, Reply, Tool};
use crate::workspace::{History, Schema};

fn page(fields: &impl Serialize, cursor: Option<&str>, mut printed: String) -> Reply {
    let mut fields = json!(fields);
    fields["more"] = cursor.is_some().into();
    if let Some(cursor) = cursor {
        let _ = writeln!(printed, "% There is more: add --cursor '{}'", cursor.replace('\'', r"'\''"));
    }
    Reply::ok(&fields).printed(printed)
}

pub fn schema() -> Tool {
    let parameters = [
        Parameter::text("predicate", "List this one's clauses and sources: parent or parent/2").positional().optional(),
        Parameter::text("search", "Find clauses and rows by these words, best first"),
        memory(),
        cursor(),
    ];
    let description =
        "List a memory's predicates, with counts, docs and examples. Call it first, and reuse the names that you find.";
    Tool::new("schema", Effect::Reads, description, parameters, |call, arguments| {
        let (workspace, predicate, cursor) =
            (addressed(call, arguments), arguments.text("predicate"), arguments.text("cursor"));
        let schema = match arguments.text("search").filter(|_| cursor.is_none()) {
            Some(_) if predicate.is_some() => {
                return Err(Error::invalid(
                    "Give `predicate` or `search`. A predicate's name can be one of the words.",
                ));
            }
            Some(words) => workspace.search(words)?,
            None => workspace.schema(predicate, cursor)?,
        };
        if arguments.text("search").is_some() && schema.clauses.is_empty() {
            return Ok(page(&json!({"clauses": []}), None, "No clause has any of these words.".to_owned()));
        }
        Ok(page(&schema, schema.cursor.as_deref(), printed_schema(&schema)))
    })
}

pub fn printed_schema(schema: &Schema) -> String {
    let mut lines: Vec<String> = schema.declarations.iter().map(|directive| format!(":- {directive}.")).collect();
    let indented = |text: &str| format!("    {}", text.replace('\n', "\n    "));
    for predicate in &schema.predicates {
        let noun = if predicate.kind == "both" { "clause" } else { &predicate.kind };
        let plural = if predicate.count == 1 { "" } else { "s" };
        let module = predicate.module.as_ref().map(|module| format!("{module}:")).unwrap_or_default();
        lines.push(format!("{module}{}/{}: {} {noun}{plural}", predicate.name, predicate.arity, predicate.count));
        lines.extend(predicate.doc.iter().map(|doc| indented(&format!("% {doc}"))));
        lines.extend(predicate.examples.iter().map(|example| indented(example)));
    }
    for clause in &schema.clauses {
        let assumed = clause.assumptions.iter().map(|name| format!("assuming {name}"));
        let authors = clause.authors.iter().map(|name| format!("by {name}"));
        let supports =
            clause.sources.iter().cloned().chain(assumed).chain(authors).reduce(|all, next| all + ", " + &next);
        lines.push(indented(&clause.text) + &supports.map(|all| format!("  % {all}")).unwrap_or_default());
    }
    for (title, names) in [("Sources", &schema.sources), ("Assumptions", &schema.assumptions)] {
        lines.extend((!names.is_empty()).then(|| format!("{title}: {}", names.join(", "))));
    }
    if lines.is_empty() { "This memory is empty.\n".to_owned() } else { lines.join("\n") + "\n" }
}

pub fn history() -> Tool {
    let parameters = [Parameter::text("since", "Only what came after this revision or snapshot"), memory(), cursor()];
    let description = "List a memory's revisions, newest first, and its snapshots.";
    Tool::new("history", Effect::Reads, description, parameters, |call, arguments| {
        let history = addressed(call, arguments).history(arguments.text("since"), arguments.text("cursor"))?;
        Ok(page(&history, history.cursor.as_deref(), printed_history(&history)))
    })
}

fn printed_history(history: &History) -> String {
    let revisions = history.revisions.iter().map(|entry| {
        let counts = format!("+{} -{}", entry.added, entry.removed);
        let author = entry.author.as_ref().map(|name| format!("  (by {name})")).unwrap_or_default();
        format!("{:>5}  {}  {counts:<10} {} {}{author}\n", entry.revision, entry.time, entry.action, entry.detail)
    });
    let snapshots = history.snapshots.iter();
    let snapshots = snapshots.map(|snapshot| format!("snapshot {} is revision {}\n", snapshot.name, snapshot.revision));
    revisions.chain(snapshots).reduce(|all, line| all + &line).unwrap_or("There are no revisions.\n".to_owned())
}

//! The tools that change a memory.

use serde_json::{Value, json};

use super::query::ended_line;
use super::{addressed, memory};
use crate::ingest::TableOptions;
use crate::model::Error;
use crate::tools::{Effect, Kind, Parameter, Reply, Tool};
use crate::workspace::{Forget, Remember, Written};

/// `counts` are always given; the others only when they are not zero.
fn reply(written: &Written, counts: &[&str]) -> Reply {
    let Value::Object(mut fields) = json!(written) else { unreachable!("a struct is an object") };
    fields.retain(|name, value| {
        name == "revision" || counts.contains(&name.as_str()) || (*value != 0 && *value != json!([]))
    });
    let counted = fields.iter().filter(|(name, value)| *name != "revision" && value.is_u64());
    let counted = counted.map(|(name, count)| format!("{count} {}", name.replace("already", "already there")));
    let summary = counted.reduce(|all, next| all + ", " + &next).map(|all| format!(": {all}"));
    let mut printed =
        format!("{}Revision {}{}.", ended_line(&written.output), written.revision, summary.unwrap_or_default());
    for predicate in &written.predicates {
        let columns =
            Vec::from_iter(predicate.columns.iter().map(|column| format!("{}: {}", column.name, column.kind)));
        printed += &format!("\n{}{{{}}}", predicate.name, columns.join(", "));
    }
    Reply::ok(&fields).printed(printed)
}

pub fn remember() -> Tool {
    let parameters = [
        Parameter::text(
            "clauses",
            "Facts, rules and declarations, each ending in a full stop. A % comment above a predicate becomes its doc",
        )
        .positional(),
        Parameter::text("replace", "Patterns to remove first, such as age(bob, _)"),
        Parameter::text("source", "Where this came from; explanations cite it"),
        Parameter::text("assumption", "Hold the clauses only until this name is forgotten"),
        memory(),
    ];
    let description = "Store facts and rules durably, all or none. Clauses that are already there are skipped.";
    Tool::new("remember", Effect::Removes, description, parameters, |call, arguments| {
        let remember = Remember {
            clauses: arguments.required("clauses").to_owned(),
            replace: arguments.owned("replace"),
            source: arguments.owned("source"),
            assumption: arguments.owned("assumption"),
        };
        Ok(reply(&addressed(call, arguments).remember(&remember)?, &["added", "already", "removed"]))
    })
}

pub fn forget() -> Tool {
    let parameters = [
        Parameter::text("pattern", "age(bob, _) matches facts; age(_, _) :- _ matches rules too")
            .positional()
            .optional(),
        Parameter::text("source", "A source label, or a loaded path"),
        Parameter::text("assumption", "An assumption's name"),
        memory(),
    ];
    let description = "Remove clauses by one of pattern, source or assumption. restore can undo it.";
    Tool::new("forget", Effect::Removes, description, parameters, |call, arguments| {
        let what = match ["pattern", "source", "assumption"].map(|name| arguments.owned(name)) {
            [Some(pattern), None, None] => Forget::Pattern(pattern),
            [None, Some(source), None] => Forget::Source(source),
            [None, None, Some(assumption)] => Forget::Assumption(assumption),
            _ => return Err(Error::invalid("`forget` needs exactly one of `pattern`, `source` and `assumption`.")),
        };
        Ok(reply(&addressed(call, arguments).forget(&what)?, &["removed"]))
    })
}

pub fn load() -> Tool {
    let parameters = [
        Parameter::text(
            "path",
            "A file, folder or glob in the project: Prolog, CSV, TSV, JSON, JSONL, xlsx, xls, ods, Parquet or SQLite",
        )
        .positional(),
        Parameter::text("predicate", "Name for a table's facts (default: that of the table or file)"),
        Parameter::text("table", "Which sheet, SQLite table or JSON key"),
        Parameter::text(
            "columns",
            "Types, such as id:text, amount:decimal, day:date(dmy). Also integer, number, boolean, any",
        ),
        Parameter::new("header", Kind::Boolean, "Whether the first row names the columns"),
        Parameter::text("lines", "Where the table is, with its header, such as 4-120"),
        Parameter::text("encoding", "Such as windows-1252 (default utf-8)"),
        memory(),
    ];
    let description = "Store Prolog files, with their modules and directives, or tables as one fact per row. \
        Ask a table by column name, as in staff{id: Id, city: 'York'}. Loading a path again replaces its clauses.";
    Tool::new("load", Effect::Removes, description, parameters, |call, arguments| {
        let [predicate, table, columns, lines, encoding] =
            ["predicate", "table", "columns", "lines", "encoding"].map(|name| arguments.text(name));
        let options = TableOptions { predicate, table, header: arguments.flag("header"), columns, lines, encoding };
        let written = addressed(call, arguments).load_with(arguments.required("path").as_ref(), options)?;
        Ok(reply(&written, &["added", "removed"]))
    })
}

pub fn snapshot() -> Tool {
    let parameters = [Parameter::text("name", "Any name but a number").positional(), memory()];
    let description = "Name a memory's present state, for restore and for at.";
    Tool::new("snapshot", Effect::Adds, description, parameters, |call, arguments| {
        Ok(reply(&addressed(call, arguments).snapshot(arguments.required("name"))?, &[]))
    })
}

pub fn restore() -> Tool {
    let parameters = [Parameter::text("to", "A revision or snapshot; 0 is empty").positional(), memory()];
    let description = "Return a memory to an earlier state. This is a new revision, so it can be undone.";
    Tool::new("restore", Effect::Removes, description, parameters, |call, arguments| {
        Ok(reply(&addressed(call, arguments).restore(arguments.required("to"))?, &["added", "removed"]))
    })
}

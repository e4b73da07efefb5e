//! The tools that change a memory.

use serde_json::{Value, json};

use super::query::ended_line;
use super::{addressed, memory};
use crate::model::{Error, Hit, Result, Totals};
use crate::tools::{Arguments, Call, Effect, Kind, OnCommandLine, Parameter, Reply, Tool};
use crate::workspace::{Forget, Load, Remember, Terms, Workspace, Written};

/// What every tool that changes clauses takes last.
fn terms() -> [Parameter; 3] {
    [
        Parameter::text("only_if", "Write only if this goal holds"),
        Parameter::new("dry_run", Kind::Boolean, "Change nothing").on_command_line(OnCommandLine::Switch),
        memory(),
    ]
}

fn write(
    call: &Call,
    arguments: &Arguments,
    counts: &[&str],
    work: impl FnOnce(Workspace) -> Result<Written>,
) -> Result<Reply> {
    let terms =
        Terms { only_if: arguments.owned("only_if"), is_dry_run: arguments.flag("dry_run").unwrap_or_default() };
    let is_dry_run = terms.is_dry_run;
    Ok(written_reply(&work(addressed(call, arguments).on_terms(terms))?, counts, is_dry_run))
}

/// `counts` are always given; the others only when they are not zero.
pub fn written_reply(written: &Written, counts: &[&str], is_dry_run: bool) -> Reply {
    let Value::Object(mut fields) = json!(written) else { unreachable!("a struct is an object") };
    fields.retain(|name, value| {
        name == "revision" || counts.contains(&name.as_str()) || (*value != 0 && *value != json!([]))
    });
    let counted = fields.iter().filter(|(name, value)| *name != "revision" && value.is_u64());
    let counted = counted.map(|(name, count)| format!("{count} {}", name.replace("already", "already there")));
    let summary = counted.reduce(|all, next| all + ", " + &next).map(|all| format!(": {all}"));
    let what = if is_dry_run {
        "A dry run, which changed nothing".to_owned()
    } else {
        format!("Revision {}", written.revision)
    };
    let mut printed = format!("{}{what}{}.", ended_line(&written.output), summary.unwrap_or_default());
    written.removed_clauses.iter().for_each(|clause| printed += &format!("\n- {}", clause.replace('\n', "\n  ")));
    fields.extend(is_dry_run.then(|| ("dry_run".to_owned(), true.into())));
    for predicate in &written.predicates {
        let columns =
            Vec::from_iter(predicate.columns.iter().map(|column| format!("{}: {}", column.key(), column.kind)));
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
    ];
    let description = "Store facts and rules durably, all or none. Clauses that are already there are skipped.";
    Tool::new("remember", Effect::Removes, description, parameters.into_iter().chain(terms()), |call, arguments| {
        let remember = Remember {
            clauses: arguments.required("clauses").to_owned(),
            replace: arguments.owned("replace"),
            source: arguments.owned("source"),
            assumption: arguments.owned("assumption"),
        };
        write(call, arguments, &["added", "already", "removed"], |workspace| workspace.remember(&remember))
    })
}

pub fn forget() -> Tool {
    let parameters = [
        Parameter::text("pattern", "age(bob, _) matches facts; age(_, _) :- _ matches rules too")
            .positional()
            .optional(),
        Parameter::text("source", "A source label, or a loaded path"),
        Parameter::text("assumption", "An assumption's name"),
    ];
    let description = "Remove clauses by one of pattern, source or assumption. restore can undo it.";
    Tool::new("forget", Effect::Removes, description, parameters.into_iter().chain(terms()), |call, arguments| {
        let what = match ["pattern", "source", "assumption"].map(|name| arguments.owned(name)) {
            [Some(pattern), None, None] => Forget::Pattern(pattern),
            [None, Some(source), None] => Forget::Source(source),
            [None, None, Some(assumption)] => Forget::Assumption(assumption),
            _ => return Err(Error::invalid("`forget` needs exactly one of `pattern`, `source` and `assumption`.")),
        };
        write(call, arguments, &["removed"], |workspace| workspace.forget(&what))
    })
}

pub fn load() -> Tool {
    let parameters = [
        Parameter::text("path", "A file, folder or glob: Prolog, CSV, JSON, xlsx, xls, ods, Parquet, SQLite or DMN")
            .positional(),
        Parameter::text("predicate", "Name for a table's facts (default: the file's)"),
        Parameter::text("table", "Which sheet, SQLite table or JSON key; * for all"),
        Parameter::text(
            "columns",
            "Types, such as id:text, amount:decimal, day:date(dmy). Also integer, number, boolean, any",
        ),
        Parameter::new("header", Kind::Boolean, "Whether the first row names the columns"),
        Parameter::new("header_rows", Kind::Count, "How many rows do"),
        Parameter::text("lines", "Where the table is, with its header: 4-120, or 1,3-9,11-"),
        Parameter::new("totals", Kind::OneOf(&["skip", "keep"]), "Rows that look like totals"),
        Parameter::text("separator", "Such as ; or tab"),
        Parameter::text("encoding", "Such as windows-1252 (default utf-8)"),
        Parameter::text("file_column", "Name for a column with each row's file"),
        Parameter::text("decides", "Output columns. The rows are then rules, with tests such as >= 18"),
        Parameter::new("hit", Kind::OneOf(&Hit::WORDS), "Which rules count; default unique"),
        Parameter::new("keep_going", Kind::Boolean, "Even if a directive fails"),
    ];
    let description = "Store Prolog files, or tables as one fact per row. \
        Ask a table by column name, as in staff{id: Id, city: 'York'}. Loading a path again replaces its clauses.";
    Tool::new("load", Effect::Removes, description, parameters.into_iter().chain(terms()), |call, arguments| {
        let load = Load {
            path: arguments.required("path").into(),
            predicate: arguments.owned("predicate"),
            table: arguments.owned("table"),
            columns: arguments.owned("columns"),
            header: arguments.flag("header"),
            header_rows: arguments.count("header_rows"),
            lines: arguments.owned("lines"),
            totals: arguments.text("totals").map(|word| if word == "skip" { Totals::Skip } else { Totals::Keep }),
            separator: arguments.owned("separator"),
            encoding: arguments.owned("encoding"),
            file_column: arguments.owned("file_column"),
            decides: arguments.owned("decides"),
            hit: arguments.text("hit").and_then(Hit::named),
            keep_going: arguments.flag("keep_going") == Some(true),
        };
        write(call, arguments, &["added", "removed"], |workspace| workspace.load_with(&load))
    })
}

pub fn snapshot() -> Tool {
    let parameters = [Parameter::text("name", "Any name but a number").positional(), memory()];
    let description = "Name a memory's present state, for restore and for at.";
    Tool::new("snapshot", Effect::Adds, description, parameters, |call, arguments| {
        Ok(written_reply(&addressed(call, arguments).snapshot(arguments.required("name"))?, &[], false))
    })
}

pub fn restore() -> Tool {
    let parameters = [
        Parameter::text("to", "A revision or snapshot; 0 is empty").positional().optional(),
        Parameter::text("undo", "Instead, take back only this revision"),
    ];
    let description = "Return a memory to an earlier state. This is a new revision, so it can be undone.";
    Tool::new("restore", Effect::Removes, description, parameters.into_iter().chain(terms()), |call, arguments| {
        write(call, arguments, &["added", "removed"], |workspace| {
            match (arguments.text("to"), arguments.text("undo")) {
                (Some(to), None) => workspace.restore(to),
                (None, Some(revision)) => workspace.undo(revision),
                (None, None) => Err(Error::missing_argument("restore", "to")),
                _ => Err(Error::invalid("`restore` takes `to` or `undo`, and not both.")),
            }
        })
    })
}

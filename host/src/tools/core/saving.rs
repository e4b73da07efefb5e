//! The `save_answers` tool.

use super::{addressed, question, what_if};
use crate::tools::core::query::ended_line;
use crate::tools::{Effect, Parameter, Reply, Tool};
use crate::workspace::Saved;

pub fn tool() -> Tool {
    let parameters = [
        Parameter::text("goal", "Each variable becomes a column, unless its name starts with _").positional(),
        Parameter::text("name", "A file name: .csv, .jsonl, .xlsx or .parquet").positional(),
    ];
    let what_if = what_if().map(|parameter| match &*parameter.name {
        "timeout_ms" => Parameter { description: "For all the answers; default 50000".to_owned(), ..parameter },
        _ => parameter,
    });
    let description = "Save all the answers of a goal as a file in .hornbox/answers, replacing one of that name.";
    Tool::new(
        "save_answers",
        Effect::WritesFile,
        description,
        parameters.into_iter().chain(what_if),
        |call, arguments| {
            Ok(saved_reply(
                &addressed(call, arguments).save_answers(&question(call, arguments), arguments.required("name"))?,
            ))
        },
    )
}

pub fn saved_reply(saved: &Saved) -> Reply {
    let path = saved.path.as_deref().unwrap_or_default();
    Reply::ok(saved).printed(format!("{}Wrote {} rows to {path}", ended_line(&saved.output), saved.rows))
}

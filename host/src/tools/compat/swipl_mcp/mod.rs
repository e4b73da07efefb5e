//! The `swipl-mcp` toolset: the 15 tools of swipl-mcp-server 2.x, over the default memory.

mod about;
mod knowledge_base;
mod stepping;

use std::time::Instant;

pub use about::{capabilities, help};
pub use knowledge_base::{dump, indicators};
use serde_json::{Value, json};

use crate::model::{Code, Error, Result};
use crate::tools::{Arguments, Call, Effect, Parameter, Reply, Tool};

pub fn tools() -> Vec<Tool> {
    [knowledge_base::tools(), stepping::tools(), about::tools()].into_iter().flatten().collect()
}

fn said(text: impl Into<String>, structure: Value) -> Reply {
    Reply { structured: Some(structure), ..Reply::plain(&text.into()) }
}

fn refusal(error: Error) -> Reply {
    match (&error.partial.argument, error.code) {
        (Some(name), _) => coded(&format!("{name} parameter is required and must be a string"), "invalid_input"),
        (None, Some(Code::BadArgument)) => coded(&error.message, "invalid_input"),
        _ => said(format!("Error: {error}"), json!({"error": error.message})).failed(1),
    }
}

fn coded(message: &str, code: &str) -> Reply {
    said(format!("Error: {message}"), json!({"error": message, "error_code": code})).failed(1)
}

/// Most results end with the time that they took.
fn timed(
    name: &str,
    effect: Effect,
    description: &str,
    parameters: impl IntoIterator<Item = Parameter>,
    run: impl Fn(&Call, &Arguments) -> Result<Reply> + Send + Sync + 'static,
) -> Tool {
    let run = move |call: &Call, arguments: &Arguments| {
        let began = Instant::now();
        let mut reply = run(call, arguments).unwrap_or_else(refusal);
        let milliseconds = began.elapsed().as_millis() as u64;
        // Some clients show a model only the structure, and others only the text.
        let warnings = std::mem::take(&mut reply.notes);
        reply.text.extend(warnings.iter().map(|warning| format!("\nWarning: {warning}")));
        reply.text += &format!("\nProcessing time: {milliseconds}ms");
        if let Some(structure) = &mut reply.structured {
            structure["processing_time_ms"] = milliseconds.into();
            if !warnings.is_empty() {
                structure["warnings"] = warnings.into();
            }
        }
        Ok(reply)
    };
    Tool::new(name, effect, description, parameters, run).refusing_with(refusal)
}

fn filled<'a>(arguments: &'a Arguments, name: &str) -> Result<&'a str> {
    let text = Some(arguments.required(name).trim()).filter(|text| !text.is_empty());
    text.ok_or_else(|| Error::missing_argument("this tool", name))
}

//! The `core` toolset.

mod browse;
mod decide;
mod diff;
mod explain;
mod memories;
pub mod query;
mod saving;
mod testing;
mod write;

use std::time::Duration;

pub use browse::printed_schema;
pub use decide::{asked, decided_reply};
pub use saving::saved_reply;
pub use testing::{junit, tested_reply};
pub use write::written_reply;

use super::{Arguments, Call, Kind, OnCommandLine, Parameter, Tool};
use crate::workspace::{ProgramFile, Query, Workspace};

pub fn tools() -> Vec<Tool> {
    vec![
        query::tool(),
        explain::explain(),
        decide::tool(),
        write::remember(),
        write::forget(),
        write::load(),
        browse::schema(),
        explain::check(),
        testing::tool(),
        diff::tool(),
        browse::history(),
        write::snapshot(),
        write::restore(),
        memories::tool(),
        saving::tool(),
    ]
}

pub fn memory() -> Parameter {
    Parameter::text("memory", "If not default")
}

pub fn addressed(call: &Call, arguments: &Arguments) -> Workspace {
    match arguments.text("memory") {
        Some(name) => call.workspace.memory(name),
        None => call.workspace.clone(),
    }
}

fn program() -> Parameter {
    Parameter::text("program", "Prolog text for this call only").on_command_line(OnCommandLine::File)
}

fn without() -> Parameter {
    Parameter::text("without", "Patterns to hide for this call")
}

fn timeout() -> Parameter {
    Parameter::new("timeout_ms", Kind::Count, "Default 10000, at most 50000")
}

/// What `query` and `explain` both take after the goal.
fn what_if() -> [Parameter; 5] {
    [program(), without(), Parameter::text("at", "As of a revision or snapshot"), memory(), timeout()]
}

pub fn question(call: &Call, arguments: &Arguments) -> Query {
    Query {
        goal: arguments.owned("goal").unwrap_or_default(),
        program: arguments.owned("program"),
        program_file: call.file.clone().map(|path| ProgramFile {
            path,
            label: "program".to_owned(),
            is_confined: false,
        }),
        without: arguments.owned("without"),
        at: arguments.owned("at"),
        now: arguments.owned("now"),
        timeout: arguments.count("timeout_ms").map(Duration::from_millis),
        ..Query::default()
    }
}

fn now() -> Parameter {
    Parameter::text("now", "Sets the clock: 2026-03-31 09:00")
}

fn cursor() -> Parameter {
    Parameter::text("cursor", "From a reply; send it alone")
}

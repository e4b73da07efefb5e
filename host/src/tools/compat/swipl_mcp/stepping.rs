//! The one implicit query, a solution at a time. Each step resumes a paused view.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;

use super::{filled, said, timed};
use crate::guest::{Dialect, Values};
use crate::model::{Answer, Error, ErrorKind, Result};
use crate::tools::{Arguments, Call, Effect, Parameter, Reply, Tool};
use crate::workspace::Query;

const TIMEOUT_VARIABLE: &str = "SWI_MCP_QUERY_TIMEOUT_MS";

struct Session {
    is_engine: bool,
    /// `None` once the search has ended.
    cursor: Option<String>,
    /// The caller has not yet been told that it ended.
    is_open: bool,
}

type Slot = Mutex<Option<Session>>;

pub fn tools() -> Vec<Tool> {
    let slot = Arc::new(Slot::default());
    let query = || vec![Parameter::text("query", "A goal, such as member(X, [a, b])").required()];
    let tool = |name,
                description,
                parameters: Vec<Parameter>,
                run: fn(&mut Option<Session>, &Call, &Arguments) -> Result<Reply>| {
        let slot = slot.clone();
        timed(name, Effect::Reads, description, parameters, move |call, arguments| {
            run(&mut slot.lock(), call, arguments)
        })
    };
    vec![
        tool(
            "query_start",
            "Open a query; query_next then gives its solutions.",
            query(),
            |session, call, arguments| start(session, call, arguments, false),
        ),
        tool("query_startEngine", "The same as query_start.", query(), |session, call, arguments| {
            start(session, call, arguments, true)
        }),
        tool("query_next", "Get the open query's next solution.", Vec::new(), next),
        tool("query_close", "Close the open query.", Vec::new(), |session, call, _| {
            Ok(match session.take() {
                Some(closed) => {
                    closed.cursor.iter().for_each(|cursor| call.workspace.close_cursor(cursor));
                    said("Session closed", json!({"status": "closed"}))
                }
                None => said("No active session to close", json!({"status": "no_active_session"})),
            })
        }),
    ]
}

fn timeout(call: &Call) -> Duration {
    let milliseconds =
        std::env::var(TIMEOUT_VARIABLE).ok().and_then(|text| text.parse().ok()).filter(|&number| number > 0);
    Duration::from_millis(milliseconds.unwrap_or(30_000)).min(call.workspace.project().limits.longest_time)
}

fn start(session: &mut Option<Session>, call: &Call, arguments: &Arguments, is_engine: bool) -> Result<Reply> {
    if let Some(open) = session.as_ref().filter(|session| session.is_open) {
        return Err(Error::invalid(match (is_engine, open.is_engine) {
            (false, false) => "A query is already active. Close the current query first.",
            (false, true) => "An engine session is already active. Close the engine first.",
            (true, false) => "A query session is already active. Close the query first.",
            (true, true) => "An engine is already active. Close the current engine first.",
        }));
    }
    let goal = filled(arguments, "query")?;
    let query = Query { values: Values::EveryText, ..Query::new(goal).limit(1).timeout(timeout(call)) };
    let dialect = Dialect { paused: true, lenient: true, ..Dialect::default() };
    let page = call.workspace.query_in(&query, &dialect).map_err(|error| match error.kind {
        ErrorKind::Syntax => error.kind.because(format!("Syntax Error: Invalid Prolog syntax\n{error}")),
        _ => error,
    })?;
    *session = Some(Session { is_engine, cursor: page.cursor, is_open: true });
    let reply = match is_engine {
        true => said(
            format!("Engine started: {goal}\nStatus: ready\nEngine ready: true"),
            json!({"query": goal, "status": "ready", "engine_ready": true}),
        ),
        false => said(
            format!("Query started: {goal}\nStatus: ready\nSolutions available: true"),
            json!({"query": goal, "status": "ready", "solutions_available": true}),
        ),
    };
    Ok(reply.noting(page.warnings).hinting(&page.hints))
}

fn next(session: &mut Option<Session>, call: &Call, _: &Arguments) -> Result<Reply> {
    let open = session.as_mut().ok_or_else(|| Error::invalid("No active query session"))?;
    let page = match open.cursor.take().map(|cursor| call.workspace.next_page(&cursor)).transpose() {
        Ok(page) => page,
        Err(error) => {
            *session = None;
            return Err(match error.kind {
                ErrorKind::TimeLimit => error.kind.because(format!(
                    "Query timed out after {}ms. Try increasing {TIMEOUT_VARIABLE} environment variable.\n{error}",
                    timeout(call).as_millis()
                )),
                _ => error,
            });
        }
    };
    let (solution, output, warnings, hints) = match page {
        Some(page) => {
            open.cursor = page.cursor;
            (page.answers.first().map(solution_text), page.output, page.warnings, page.hints)
        }
        None => Default::default(),
    };
    open.is_open = solution.is_some();
    let mut text = solution
        .as_ref()
        .map_or("No more solutions available".to_owned(), |found| format!("Solution: {found}\nMore solutions: true"));
    let mut structure = json!({"solution": solution, "more_solutions": open.is_open});
    if !output.is_empty() {
        text += &format!("\nOutput: {output}");
        structure["output"] = output.into();
    }
    Ok(said(text, structure).noting(warnings).hinting(&hints))
}

fn solution_text(answer: &Answer) -> String {
    let bindings = answer.iter().map(|(name, value)| format!("{name}={}", value.as_str().unwrap_or_default()));
    bindings.reduce(|all, next| all + "," + &next).map_or("true".to_owned(), |all| format!("[{all}]"))
}

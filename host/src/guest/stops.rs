//! How a run that did not end by itself is told to the caller.

use std::time::Duration;

use super::event::Position;
use crate::model::{Error, ErrorKind};

/// Deeper than this at the memory limit, the cause is a recursion and not the data.
const RUNAWAY_DEPTH: u64 = 100_000;

pub fn explain(kind: ErrorKind, time: Option<Duration>, memory: usize, at: Option<Position>, unplanned: &str) -> Error {
    let deep = at.as_ref().is_some_and(|at| at.depth > RUNAWAY_DEPTH);
    let megabytes = memory >> 20;
    let (kind, what, advice) = match kind {
        ErrorKind::TimeLimit => (
            kind,
            format!("The goal did not finish in {} ms.", time.unwrap_or_default().as_millis()),
            "Look for an endless loop, narrow the search, or raise timeout_ms.",
        ),
        ErrorKind::MemoryLimit if deep => {
            (ErrorKind::DepthLimit, format!("A recursion filled the sandbox's {megabytes} MiB of memory."), "")
        }
        ErrorKind::MemoryLimit => (
            kind,
            format!("The call needs more than the sandbox's {megabytes} MiB of memory."),
            "Look for a list or a search that never ends, or work on less data at once.",
        ),
        ErrorKind::DepthLimit => (
            kind,
            "A term, or a chain of built-ins calling back into Prolog, is nested too deeply \
             for the sandbox. A nesting of 10,000 always works."
                .to_owned(),
            "Use a list or a flatter term.",
        ),
        _ => (ErrorKind::Cancelled, "The call was cancelled.".to_owned(), ""),
    };
    let is_too_much = matches!(kind, ErrorKind::TimeLimit | ErrorKind::MemoryLimit);
    let advice = if is_too_much && !unplanned.is_empty() { unplanned } else { advice };
    let place = at.map(|at| at.text).unwrap_or_default();
    let sentences = [&what, &place, advice, "Nothing was lost."];
    let said: Vec<&str> = sentences.into_iter().filter(|sentence| !sentence.is_empty()).collect();
    kind.because(said.join(" "))
}

pub fn crash(cause: &str) -> Error {
    ErrorKind::Exception.because(format!(
        "The Prolog engine crashed inside the sandbox ({cause}). Nothing was lost; try the goal another way."
    ))
}

/// Only a program that runs with no memory cannot be loaded again in another image.
pub fn late_decimals() -> Error {
    Error::invalid(
        "A file that the program loads changes how decimals are read. Start the program itself with \
         `:- decimals(exact).` or `:- decimals(float).`",
    )
}

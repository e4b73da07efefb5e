//! `hornbox decide --interview`: one question at a time, until the outcome is settled.

use std::io::{self, Write};

use clap::{Arg, ArgAction};

use super::remark;
use crate::model::text::for_terminal;
use crate::model::{ErrorKind, Result};
use crate::tools::{Arguments, Call, Reply, addressed, asked, decided_reply, question};

pub const FLAG: &str = "--interview";

pub fn flag() -> Arg {
    Arg::new(FLAG).long("interview").action(ArgAction::SetTrue).help("Ask the open questions, one at a time")
}

/// The questions go to standard error, so that standard output has only the decision.
pub fn run(call: &Call, arguments: &Arguments) -> Result<Reply> {
    ask_with(call, arguments, |question| {
        let _ = write!(io::stderr(), "{question}");
        io::stdin().lines().next()?.ok()
    })
}

pub fn ask_with(call: &Call, arguments: &Arguments, mut ask: impl FnMut(&str) -> Option<String>) -> Result<Reply> {
    let (workspace, query) = (addressed(call, arguments), question(call, arguments));
    let (mut typed, mut passed) = (Vec::new(), Vec::new());
    let mut decided = workspace.decide_given(&query, &typed)?;
    if !decided.decision.ask.is_empty() {
        remark("Answer each question. An empty line passes over one, and `none` says that it has no answer.");
    }
    while let Some(next) = decided.decision.ask.iter().find(|question| !passed.contains(&question.goal)) {
        let Some(answer) = ask(&format!("{} ", for_terminal(&asked(next)))) else { break };
        if answer.trim().is_empty() {
            passed.push(next.goal.clone());
            continue;
        }
        typed.push((next.goal.clone(), answer));
        match workspace.decide_given(&query, &typed) {
            Ok(later) => decided = later,
            Err(error) if matches!(error.kind, ErrorKind::InvalidArgument | ErrorKind::Exception) => {
                remark(&error.message);
                typed.pop();
            }
            Err(error) => return Err(error),
        }
    }
    Ok(decided_reply(&decided))
}

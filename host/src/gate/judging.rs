//! Putting a call to the policy.

use std::time::Duration;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::call::Call;
use super::clients::{Ending, Event};
use super::files::Places;
use super::log::{Entry, Log};
use super::protection::own_change;
use super::values::{UsedPath, result_leaves};
use crate::asking::Workspace;
use crate::guest::{GateReply, GateStep, Judgement, Reply, Request, Ruling};
use crate::model::{Error, ErrorKind, Result, WarningCode};
use crate::paging::Query;
use crate::project::GATE_MEMORY;
use crate::sandbox::garbled;

const TIME_FOR_RULES: Duration = Duration::from_secs(5);

pub struct Gate {
    pub(super) workspace: Workspace,
    /// What is laid over the policy.
    pub(super) query: Query,
    pub(super) log: Log,
}

/// A call of the log, and what today's policy says of it.
pub struct Judged {
    pub entry: Entry,
    pub today: Judgement,
}

impl Gate {
    pub fn new(workspace: &Workspace, log: Log) -> Self {
        let time = TIME_FOR_RULES.min(workspace.project().limits.longest_time);
        Self { workspace: workspace.memory(GATE_MEMORY), query: Query::new("true").timeout(time), log }
    }

    /// Loads the policy, so that the next call need not.
    pub fn warm_up(&self) -> Result<()> {
        self.ask(GateStep::Paths).map(drop)
    }

    /// An event after a call gets no objection. A call counts as let through up to the ruling `passing`.
    pub fn take(&self, event: &Event, passing: Ruling) -> Result<Judgement> {
        let id = event.id.clone().unwrap_or_else(|| {
            let digest = Sha256::digest(json!([event.tool, event.input]).to_string());
            digest[..12].iter().map(|byte| format!("{byte:02x}")).collect()
        });
        let key = (event.conversation.as_str(), id.as_str());
        let taken = match &event.ending {
            Some(ending) => self.end(key, ending, event).map(|()| Judgement::default()),
            None => self.begin(key, event, passing),
        };
        self.log.release().and(taken)
    }

    fn call_of(&self, event: &Event) -> Result<Call> {
        let project = self.workspace.project().home.folder.clone();
        let folder = event.folder.as_ref().map_or(project.clone(), |folder| project.join(folder));
        Call::of(event.tool.clone(), &event.input, &Places { project, folder })
    }

    fn begin(&self, key: (&str, &str), event: &Event, passing: Ruling) -> Result<Judgement> {
        let call = self.call_of(event)?;
        if event.id.is_some() {
            self.log.withdraw(key.0, key.1)?;
        }
        let judgement = self.judge(&call, (key.0, i64::MAX));
        self.log.add(key, &call, &judgement, judgement.ruling <= passing)?;
        Ok(judgement)
    }

    fn end(&self, key: (&str, &str), ending: &Ending, event: &Event) -> Result<()> {
        let paths = self.ask(GateStep::Paths).map(|reply| reply.paths).unwrap_or_default();
        let paths: Vec<UsedPath> = serde_json::from_value(paths).unwrap_or_default();
        let result = result_leaves(&ending.response, &paths);
        // It ran with no event before it, as when the hook was set up meanwhile.
        if !self.log.end(key, ending.has_failed, &result)? && event.id.is_some() && !self.log.has(key)? {
            self.log.add(key, &self.call_of(event)?, &Judgement::default(), true)?;
            self.log.end(key, ending.has_failed, &result)?;
        }
        Ok(())
    }

    /// Whatever goes wrong is a denial. `before` is a conversation, and the number at which its earlier calls end.
    fn judge(&self, call: &Call, before: (&str, i64)) -> Judgement {
        let judgement = self.by_rules(&json!(call), before).unwrap_or_else(|error| Judgement::of_failure(&error));
        match own_change(call) {
            Some(what) if judgement.ruling != Ruling::Deny => {
                let reason =
                    format!("This call may change {what}, which the gate's own rules rest on. {}", judgement.reason);
                Judgement { ruling: Ruling::Ask, reason: reason.trim_end().to_owned(), ..judgement }
            }
            _ => judgement,
        }
    }

    /// The log is held from when it is read, so that two calls cannot both spend what is left of a budget.
    fn by_rules(&self, call: &Value, before: (&str, i64)) -> Result<Judgement> {
        let reply = self.converse(&|ask| {
            let first = ask(GateStep::Judge { call, earlier: None })?;
            let Some(marks) = first.gate.as_ref().and_then(|reply| reply.wants.as_ref()) else { return Ok(first) };
            self.log.hold()?;
            let earlier = self.log.earlier(before, marks)?;
            Ok(ask(GateStep::Judge { call, earlier: Some(&earlier) })?.after(first))
        })?;
        reply.judgement.ok_or_else(|| garbled("it has no verdict"))
    }

    pub(super) fn ask(&self, step: GateStep) -> Result<GateReply> {
        self.converse(&|ask| ask(step))
    }

    fn converse(&self, talk: &Conversation) -> Result<GateReply> {
        if self.workspace.project().mount_of(GATE_MEMORY).is_err() {
            return Err(ErrorKind::NotFound.because(format!(
                "{} has no policy. Write .hornbox/memories/gate/knowledge.pl, or run `hornbox setup CLIENT --gate`.",
                self.workspace.project().home.folder.display()
            )));
        }
        let (opened, first, last) = self.workspace.ask_with_citations(&self.query, &|question, _, ask| {
            talk(&mut |step| ask(&Request::Gate { question, step }))
        })?;
        if let Some(skipped) = first.warnings.iter().find(|warning| warning.code == WarningCode::Skipped) {
            return Err(Error::invalid(skipped.message.clone()));
        }
        let reply = *last.unwrap_or(first).gate.ok_or_else(|| garbled("it says nothing of the gate"))?;
        let is_safe = |name: &String| {
            name == GATE_MEMORY || reply.trusts.contains(name) || self.workspace.project().is_listed_read_only(name)
        };
        match opened.held.parts.iter().find(|part| !is_safe(&part.name)) {
            Some(part) => Err(ErrorKind::Permission.because(format!(
                "Its rules read the memory {0}, which the agent can write to. List that under `read_only` in hornbox.toml, \
                 or say `:- trusts({0}).` in the policy.",
                part.name
            ))),
            None => Ok(reply),
        }
    }

    /// The latest calls, oldest first.
    pub fn judged(&self, most: usize) -> Result<Vec<Judged>> {
        let again = |entry: Entry| {
            let today = self.judge(&entry.call, (&entry.conversation, entry.number));
            self.log.release().map(|()| Judged { entry, today })
        };
        self.log.entries(most)?.into_iter().rev().map(again).collect()
    }
}

type Conversation<'a> = dyn Fn(&mut dyn FnMut(GateStep) -> Result<Reply>) -> Result<Reply> + 'a;

impl Judgement {
    pub fn of_failure(error: &Error) -> Self {
        let reason = format!("The policy cannot be applied, so the call is denied until the user mends that. {error}");
        Self { ruling: Ruling::Deny, reason, ..Self::default() }
    }
}

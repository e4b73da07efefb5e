//! Trying a policy out: on its example calls, and against an earlier version of it.

use serde_json::Value;

use super::call::{Tool, Word};
use super::clients::{Ending, Event};
use super::judging::Gate;
use super::log::Log;
use crate::asking::Workspace;
use crate::guest::{GateExample, GateStep, Judgement, Ruling, TestOutcome, Verdict, Weakening};
use crate::model::{Error, Result, WarningCode};
use crate::paging::Query;
use crate::project::GATE_MEMORY;
use crate::sandbox::garbled;
use crate::workspace::{Case, Tested};

const UNIT: &str = "example";

fn trial(workspace: &Workspace, query: &Query) -> Result<Gate> {
    let gate = Gate::new(workspace, Log::passing()?);
    Ok(Gate { query: Query { goal: gate.query.goal.clone(), timeout: gate.query.timeout, ..query.clone() }, ..gate })
}

/// A memory's tests, and for the gate's also its example calls.
pub fn tested(workspace: &Workspace, query: &Query, filter: Option<&str>) -> Result<Tested> {
    let mut tested = workspace.test(query, filter)?;
    if workspace.memory_name() != GATE_MEMORY {
        return Ok(tested);
    }
    let (gate, has_tests) = (trial(workspace, query)?, !tested.cases.is_empty());
    let is_chosen =
        |example: &&GateExample| filter.is_none_or(|part| format!("{UNIT}:{}", example.text).contains(part));
    for (number, example) in gate.ask(GateStep::Examples)?.examples.iter().filter(is_chosen).enumerate() {
        let judgement = last_judgement(&gate, example, number)?;
        let outcome = TestOutcome {
            verdict: if judgement.ruling == example.verdict { Verdict::Passed } else { Verdict::Failed },
            case: None,
            expected: example.verdict.word().to_owned(),
            got: format!("{} {}", judgement.ruling.word(), judgement.reason).trim_end().to_owned(),
            why: Some(judgement.proof).filter(|proof| !proof.is_empty()),
        };
        tested.cases.push(Case {
            unit: UNIT.to_owned(),
            name: example.text.clone(),
            place: example.place.clone(),
            outcome,
        });
    }
    if !has_tests && !tested.cases.is_empty() {
        tested.warnings.retain(|warning| warning.code != WarningCode::Skipped);
    }
    Ok(tested)
}

/// The calls before the last count as let through.
fn last_judgement(gate: &Gate, example: &GateExample, number: usize) -> Result<Judgement> {
    let mut last = Judgement::default();
    for (position, (tool, input, result)) in example.calls.iter().enumerate() {
        let tool = match serde_json::from_value::<(String, String)>(tool.clone()) {
            Ok((server, name)) => Tool::Mcp { server: Word::Known(server), name },
            Err(_) => Tool::Named(tool.as_str().unwrap_or_default().to_owned()),
        };
        let not_json = |error| Error::invalid(format!("{}: the arguments are no JSON: {error}.", example.place));
        let input = input.as_str().map_or(Ok(input.clone()), serde_json::from_str).map_err(not_json)?;
        let mut event = Event {
            conversation: number.to_string(),
            id: Some(position.to_string()),
            folder: None,
            tool,
            input,
            ending: None,
        };
        last = gate.take(&event, Ruling::Deny)?;
        event.ending = Some(Ending::of(result.clone().map_or(Value::Null, Value::String), false));
        gate.take(&event, Ruling::Deny)?;
    }
    Ok(last)
}

/// What the later policy lets through, that the earlier one did not.
pub fn weakening([earlier, later]: [(&Workspace, &Query); 2]) -> Result<Weakening> {
    let carried = &trial(earlier.0, earlier.1)?.ask(GateStep::Outline)?.carried;
    trial(later.0, later.1)?.ask(GateStep::Weaken { carried })?.weakening.ok_or_else(|| garbled("it has no comparison"))
}

impl Weakening {
    pub fn is_none(&self) -> bool {
        self.lets_through.is_empty() && self.unsure.is_empty()
    }

    pub fn lines(&self) -> Vec<String> {
        let cases = self.lets_through.iter().map(|case| format!("It lets through {case}"));
        let doubts =
            self.unsure.iter().map(|rule| format!("Not sure that it still stops all that this rule did: {rule}"));
        cases.chain(doubts).chain(self.is_none().then(|| "It lets nothing new through.".to_owned())).collect()
    }
}

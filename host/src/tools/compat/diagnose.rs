//! The `diagnose` toolset: prolog-debug-mcp's tools, over the rule pack in `prolog/compat`.

use serde_json::{Value, json};

use super::values::plain;
use crate::guest::{Dialect, Values};
use crate::model::{Answer, Error, Result, Term};
use crate::tools::{Arguments, Call, Effect, Kind, Parameter, Reply, Tool, core};
use crate::workspace::Query;

const GRAPH: &str = "hornbox_dependency_graph";
const DEFAULT_LIMIT: u64 = 200;

fn name(name: &str, description: &str) -> Parameter {
    Parameter::text(name, description).positional()
}

fn service() -> Parameter {
    name("service", "A service's name")
}

fn limit() -> Parameter {
    Parameter::new("limit", Kind::Count, "Most entries in a list (default 200)")
}

fn picture() -> Parameter {
    Parameter::new("format", Kind::OneOf(&["json", "mermaid"]), "mermaid adds a picture, with the causes marked")
}

fn asked_service(arguments: &Arguments) -> Term {
    Term::atom(arguments.required("service"))
}

pub fn tools() -> Vec<Tool> {
    let edge = || [service(), name("depends_on", "The service that it needs")];
    let symptom = || name("symptom", "What was seen, such as 500_error");
    let reads = |name, description, parameters: Vec<Parameter>, fill: fn(&mut Report, &Arguments) -> Result<()>| {
        Tool::new(name, Effect::Reads, description, parameters, move |call, arguments| {
            let mut report = Report::new(call, arguments);
            fill(&mut report, arguments)?;
            Ok(Reply::structured(&report.fields))
        })
    };
    vec![
        Tool::new(
            "assert_dependency",
            Effect::Adds,
            "Record that a service depends on another.",
            edge(),
            |call, arguments| record(call, arguments, "depends", "depends_on"),
        ),
        Tool::new(
            "assert_error",
            Effect::Adds,
            "Record a symptom seen on a service.",
            [service(), symptom()],
            |call, arguments| record(call, arguments, "error", "symptom"),
        ),
        Tool::new("retract_dependency", Effect::Removes, "Remove one dependency.", edge(), |call, arguments| {
            remove(call, arguments, "depends", "depends_on")
        }),
        Tool::new(
            "resolve_error",
            Effect::Removes,
            "Remove one symptom of a service, or all of them.",
            [service(), symptom().optional()],
            |call, arguments| remove(call, arguments, "error", "symptom"),
        ),
        reads(
            "find_root_causes",
            "Find the deepest failures among a service and its dependencies, each with a shortest path.",
            vec![service(), limit(), picture()],
            |report, arguments| {
                let goal = Term::call(
                    "root_cause",
                    [asked_service(arguments), Term::variable("symptom"), Term::variable("path")],
                );
                report.list("root_causes", goal)?;
                report.draw(asked_service(arguments))
            },
        ),
        reads(
            "suggest_checks",
            "List the dependencies worth inspecting: nearest first, and failing ones before healthy ones.",
            vec![service(), limit()],
            |report, arguments| report.list("suggested_checks", search("worth_checking", arguments)),
        ),
        reads(
            "impact_analysis",
            "List every service that is affected if this one fails, nearest first.",
            vec![service(), limit()],
            |report, arguments| report.list("affected", search("affected", arguments)),
        ),
        reads(
            "check_cycles",
            "Find the dependency cycles through a service.",
            vec![service(), limit()],
            |report, arguments| {
                report.fields["has_cycle"] = Value::Null;
                report.list("cycles", search("cycle", arguments))?;
                report.fields["has_cycle"] = (report.fields["cycles"] != json!([])).into();
                Ok(())
            },
        ),
        reads("get_status", "List all services, dependencies and errors.", vec![limit(), picture()], |report, _| {
            let pair = |name, second| Term::call(name, [Term::variable("service"), Term::variable(second)]);
            report.list("services", Term::call("service", [Term::variable("X")]).in_module(GRAPH))?;
            report.list("dependencies", pair("depends", "depends_on"))?;
            report.list("errors", pair("error", "symptom"))?;
            report.draw(Term::variable("_"))
        }),
        Tool::new(
            "clear_session",
            Effect::Removes,
            "Remove all recorded dependencies and errors. Other knowledge stays.",
            [],
            |call, _| {
                let all = |name| Term::call(name, [Term::variable("_"), Term::variable("_")]);
                call.workspace.forget_facts("depends(_, _). error(_, _).", &[all("depends"), all("error")])?;
                Ok(Reply::ok(&json!({})))
            },
        ),
    ]
}

/// Core's own, which here takes `query` as another name for `goal`.
pub fn query() -> Tool {
    core::query::tool().with_alias("query", "goal")
}

fn search(name: &str, arguments: &Arguments) -> Term {
    Term::call(name, [asked_service(arguments), Term::variable("X")]).in_module(GRAPH)
}

fn record(call: &Call, arguments: &Arguments, predicate: &str, second: &str) -> Result<Reply> {
    let names = [arguments.required("service"), arguments.required(second)];
    if names.iter().any(|name| name.trim().is_empty() || name.len() > 2000) {
        return Err(Error::invalid(format!("`service` and `{second}` must each have 1 to 2000 bytes.")));
    }
    call.workspace.remember_fact(predicate, &names)?;
    Ok(Reply::ok(&json!({"service": names[0], second: names[1]})))
}

fn remove(call: &Call, arguments: &Arguments, predicate: &str, second: &str) -> Result<Reply> {
    let (service, given) = (arguments.required("service"), arguments.text(second));
    let pattern = Term::call(predicate, [Term::atom(service), given.map_or(Term::variable("_"), Term::atom)]);
    let detail = format!("{predicate}({service}, {})", given.unwrap_or("_"));
    let removed = call.workspace.forget_facts(&detail, &[pattern])?.removed;
    Ok(Reply::ok(&json!({"service": service, "removed": removed})))
}

struct Report<'a> {
    call: &'a Call,
    fields: Value,
    limit: u64,
    wants_picture: bool,
}

impl<'a> Report<'a> {
    fn new(call: &'a Call, arguments: &Arguments) -> Self {
        Self {
            call,
            fields: arguments.text("service").map_or(json!({}), |service| json!({"service": service})),
            limit: arguments.count("limit").unwrap_or(DEFAULT_LIMIT),
            wants_picture: arguments.text("format") == Some("mermaid"),
        }
    }

    /// An entry is the value of `X`, or else an object of the goal's variables.
    fn entries(&self, goal: Term, most: u64) -> Result<Vec<Value>> {
        let query = Query { values: Values::Json, limit: Some(most), ..Query::default() };
        let answers = self
            .call
            .workspace
            .answers_up_to_limit(&query, &Dialect { goal_data: Some(goal), ..Dialect::default() })?
            .answers
            .into_iter();
        let entry = |answer: Answer| match answer.get("X") {
            Some(value) => plain(value),
            None => answer.iter().map(|(name, value)| (name.clone(), plain(value))).collect(),
        };
        Ok(answers.map(entry).collect())
    }

    fn list(&mut self, name: &str, goal: Term) -> Result<()> {
        let mut entries = self.entries(goal, self.limit.saturating_add(1))?;
        let is_cut = entries.len() as u64 > self.limit;
        entries.truncate(self.limit as usize);
        self.fields[name] = entries.into();
        if is_cut {
            self.fields["truncated"] = true.into();
        }
        Ok(())
    }

    fn draw(&mut self, service: Term) -> Result<()> {
        if self.wants_picture {
            let goal = Term::call("picture", [service, Term::variable("X")]).in_module(GRAPH);
            self.fields["mermaid"] = self.entries(goal, 1)?.pop().into();
        }
        Ok(())
    }
}

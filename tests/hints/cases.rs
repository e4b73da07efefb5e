//! The cases of the `.toml` files beside this one. A case with no `code` must get no hint.

use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Project, repository};

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    remember: Option<String>,
    #[serde(default)]
    program: String,
    goal: String,
    code: Option<String>,
    place: Option<String>,
    fix: Option<String>,
    /// The first answer once the fix is put in its place, which must then get no hint.
    then: Option<String>,
}

/// The goal and the program, as a caller would send them again.
fn retried(case: &Case, hint: &Value) -> (String, String) {
    let (fix, place) = (hint["fix"].as_str().unwrap(), hint["place"].as_str().unwrap());
    if ["needs_tabling", "missing_import"].contains(&hint["code"].as_str().unwrap()) {
        return (case.goal.clone(), format!("{fix}\n{}", case.program));
    }
    let placed: Option<Vec<(&str, &str)>> = fix.lines().map(|line| line.rsplit_once("  % ")).collect();
    let (mut goal, mut lines) = (&*case.goal, Vec::from_iter(case.program.lines()));
    for (text, place) in placed.unwrap_or(vec![(fix, place)]) {
        match place.strip_prefix("program:").map(|line| line.parse::<usize>().unwrap() - 1) {
            Some(first) => drop(lines.splice(first..first + text.lines().count(), text.lines())),
            None => goal = text,
        }
    }
    (goal.to_owned(), lines.join("\n"))
}

fn first_answer(reply: &Value) -> String {
    let bindings = reply["answers"][0].as_object().into_iter().flatten();
    let bindings = bindings.map(|(name, value)| format!("{name} = {}", value.as_str().unwrap()));
    bindings.reduce(|all, next| all + ", " + &next).unwrap_or(reply["status"].as_str().unwrap().to_owned())
}

fn run(file: &str) {
    let cases: Cases =
        toml::from_str(&fs::read_to_string(repository(&format!("tests/hints/{file}.toml"))).unwrap()).unwrap();
    let mut server = Project::new().serve();
    for (number, case) in cases.case.iter().enumerate() {
        let memory = format!("case_{number}");
        server.call("memories", json!({"action": "create", "name": memory}));
        if let Some(clauses) = &case.remember {
            server.call("remember", json!({"clauses": clauses, "memory": memory}));
        }
        let mut ask = |goal: &str, program: &str| {
            let arguments = json!({"goal": goal, "program": program, "memory": memory, "timeout_ms": 1500});
            server.raw("query", arguments)["structuredContent"].take()
        };
        let reply = ask(&case.goal, &case.program);
        let (hint, about) = (&reply["hints"][0], format!("{}\n?- {}\n{reply}", case.program, case.goal));
        assert_eq!(
            (hint["code"].as_str(), hint["place"].as_str()),
            (case.code.as_deref(), case.place.as_deref()),
            "{about}"
        );
        case.fix.iter().for_each(|fix| assert_eq!(hint["fix"], *fix, "{about}"));
        if let Some(expected) = &case.then {
            let (goal, program) = retried(case, hint);
            let again = ask(&goal, &program);
            assert_eq!((&first_answer(&again), &again["hints"]), (expected, &Value::Null), "{about}");
        }
    }
}

#[test]
fn near_misses() {
    run("near_misses");
}

#[test]
fn syntax() {
    run("syntax");
}

#[test]
fn programs_that_mislead() {
    run("misleading");
}

#[test]
fn advice() {
    run("advice");
}

#[test]
fn correct_calls() {
    run("correct");
}

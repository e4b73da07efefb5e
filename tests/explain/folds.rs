//! A folded step opens by its reference, and is never run as the text that shows it.

use serde_json::{Value, json};

use crate::support::{Client, Project, assert_has, repository};

fn folds(tree: &Value) -> Vec<&Value> {
    let below = tree["children"].as_array().into_iter().flatten().flat_map(folds);
    tree.get("open").map(|_| tree).into_iter().chain(below).collect()
}

/// Opens the last fold until there is none, and returns each opened step.
fn open_to_the_end(server: &mut Client, mut call: Value) -> Vec<Value> {
    call["format"] = "json".into();
    let (whole, mut opened) = (server.call("explain", call.clone()), Vec::<Value>::new());
    while let Some(fold) = folds(opened.last().unwrap_or(&whole["tree"])).last().map(|fold| (*fold).clone()) {
        call["open"] = fold["open"].clone();
        let mut reply = server.call("explain", call.clone());
        assert_eq!(
            [&reply["status"], &reply["tree"]["goal"], &reply["tree"]["status"]],
            [&whole["status"], &fold["goal"], &fold["status"]]
        );
        assert!(opened.len() < 50 && reply["tree"]["kind"] != "folded", "{reply}");
        opened.push(reply["tree"].take());
    }
    opened
}

#[test]
fn folds_open_down_to_the_end_of_a_proof_and_of_a_failure() {
    let mut server = Project::new().serve();
    let program = "long(L) :- numlist(1, 500, L).\nends([_]).\nends([_|T]) :- length(T, N), N > 490, ends(T).\nends(L) :- length(L, 491).
                   down(0, _) :- base.\ndown(N, L) :- N > 0, M is N - 1, down(M, L).\n:- dynamic base/0.
                   :- table path/1.\npath(0).\npath(N) :- between(1, 9, N), M is N - 1, path(M).";
    for (goal, last) in
        [("long(L), ends(L)", "491"), ("long(L), down(9, L)", "it has no clauses"), ("path(9)", "path(0)")]
    {
        let opened = open_to_the_end(&mut server, json!({"goal": goal, "program": program, "depth": 2}));
        assert!(opened.len() > 1, "{goal}: {opened:?}");
        assert!(opened.iter().any(|step| step.to_string().contains(last)), "{goal}: {opened:?}");
    }
}

#[test]
fn a_reference_from_the_text_works_in_any_format_until_the_facts_change() {
    let mut server = Project::new().serve();
    server.remember(&std::fs::read_to_string(repository("examples/eligibility.pl")).unwrap());
    let text = server.call("explain", json!({"goal": "eligible(chen)"}))["explanation"].take();
    let reference = text.as_str().unwrap().split("open: ").nth(1).unwrap().lines().next().unwrap();
    let call = json!({"goal": "eligible(chen)", "open": reference, "format": "json", "depth": 3});
    assert_has(
        server.call("explain", call.clone()),
        &[r#"{"status":"false","tree":{"goal":"low_income(chen)","status":"true""#, "income(chen, "],
    );
    server.call("forget", json!({"pattern": "age(chen, _)"}));
    assert_eq!(server.refused("explain", call).kind, "conflict");
    assert_eq!(server.refused("explain", json!({"goal": "true", "open": "low_income(chen)"})).kind, "invalid_argument");
}

#[test]
fn a_step_that_cannot_run_by_itself_keeps_its_outcome() {
    let program = "fresh(X) :- var(X), X = 1.\ng :- fresh(X), X > 1.";
    let opened = open_to_the_end(&mut Project::new().serve(), json!({"goal": "g", "program": program}));
    assert_has(&opened[0], &["fresh(1)", "it held here"]);
}

#[test]
fn a_step_that_held_in_another_memory_opens_too() {
    let mut server = Project::new().serve();
    server.call("memories", json!({"action": "create", "name": "hr"}));
    server.call("remember", json!({"memory": "hr", "clauses": "a(X) :- b(X). b(1)."}));
    assert_has(&open_to_the_end(&mut server, json!({"goal": "hr:a(X), X > 4"}))[0], &["hr:b(1)"]);
}

#[test]
fn a_goal_that_holds_in_two_ways_shows_both() {
    let mut server = Project::new().serve();
    let program = "pay(A) :- due(A). due(A) :- bonus(A). due(A) :- wage(A). bonus(9). wage(9).";
    let mut call = json!({"goal": "aggregate_all(sum(A), pay(A), S)", "program": program, "format": "json"});
    assert_has(server.call("explain", call.clone()), &["bonus(9)", "wage(9)"]);
    call["depth"] = 1.into();
    let whole = server.call("explain", call.clone());
    call["depth"] = 5.into();
    assert_eq!(folds(&whole["tree"]).len(), 2);
    for (fold, fact) in folds(&whole["tree"]).into_iter().zip(["bonus(9)", "wage(9)"]) {
        call["open"] = fold["open"].clone();
        assert_has(server.call("explain", call.clone()), &[fact]);
    }
}

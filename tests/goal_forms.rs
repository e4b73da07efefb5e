//! One table of ways to call a goal. Every feature that reads rules must see `mark/1` in each, as `query` does.

use serde_json::{Value, json};

use crate::support::{Client, Project};

const HELPERS: &str = ":- meta_predicate surely(0). surely(Goal) :- Goal. marked(X) --> [X], {mark(X)}.";

/// Each holds just when `mark(X)` does.
const FORMS: [&str; 24] = [
    "mark(X)",
    "(fail ; mark(X))",
    "(mark(X) -> true)",
    "(mark(X) -> true ; fail)",
    "(mark(X) *-> true)",
    "(fail -> fail ; mark(X))",
    "user:mark(X)",
    "once(mark(X))",
    "call(mark, X)",
    "call((mark(X), !))",
    "catch(mark(X), oops, fail)",
    "\\+ \\+ mark(X)",
    "forall(member(Y, [X]), mark(Y))",
    "maplist(mark, [X])",
    "maplist([Y]>>mark(Y), [X])",
    "call([Y]>>mark(Y), X)",
    "findall(X, mark(X), [_])",
    "setof(X, Y^(mark(X), Y = 1), _)",
    "aggregate_all(count, mark(X), 1)",
    "aggregate(count, Y^(mark(X), Y = 1), 1)",
    "limit(1, mark(X))",
    "phrase(marked(X), [X])",
    "phrase(([X], {mark(X)}), [X])",
    "surely(mark(X))",
];

fn each_form(mut check: impl FnMut(&mut Client, &dyn Fn(&str, &str) -> Value) -> bool) {
    let project = Project::new();
    let mut server = project.serve();
    let wrong = FORMS.into_iter().filter(|form| {
        let asking = |goal: &str, more: &str| {
            json!({"goal": goal, "program": format!("{HELPERS} item(a). item(b). holds(X) :- item(X), {form}. {more}")})
        };
        !check(&mut server, &asking)
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

#[test]
fn query_and_explain_agree() {
    each_form(|server, asking| {
        let [proof, failure] = ["holds(a)", "holds(b)"].map(|goal| server.call("explain", asking(goal, "mark(a).")));
        server.values_of(asking("holds(X)", "mark(a).")) == ["a"]
            && (&proof["status"], &failure["status"]) == (&json!("true"), &json!("false"))
    });
}

#[test]
fn decide_asks_for_what_the_answer_rests_on() {
    each_form(|server, asking| {
        let [known, open] =
            ["holds(a)", "holds(b)"].map(|goal| server.call("decide", asking(goal, ":- askable(mark(+)). mark(a).")));
        known["outcome"] != "no" && open["outcome"] == "open" && open["ask"][0]["goal"] == "mark(b)"
    });
}

#[test]
fn check_finds_a_call_of_an_unknown_predicate() {
    each_form(|server, asking| {
        let program = asking("", "")["program"].as_str().unwrap().replace("[X], {mark(X)}.", "[X], {marc(X)}.");
        let problems = server.raw("check", json!({"program": program}))["structuredContent"]["problems"].to_string();
        problems.contains("mark/1") || program.contains("marked(X), [X]") && problems.contains("marc/1")
    });
}

#[test]
fn an_error_names_the_rule_that_calls_an_unknown_predicate() {
    each_form(|server, asking| {
        let reply = server.raw("query", asking("holds(a)", "marks(a)."))["structuredContent"].clone();
        reply["error"]["kind"] == "unknown_predicate" && reply["hints"][0]["fix"].to_string().contains("marks")
    });
}

#[test]
fn a_constraint_sees_the_write_that_makes_it_hold() {
    each_form(|server, asking| {
        let rules = asking("", ":- dynamic mark/1. :- enforce(integrity). integrity_violation(X) :- holds(X).");
        let before = server.call("snapshot", json!({"name": "empty"}))["revision"].to_string();
        server.remember(rules["program"].as_str().unwrap());
        server.remember("mark(elsewhere).");
        let refusal =
            server.raw("remember", json!({"clauses": "mark(b)."}))["structuredContent"]["error"]["kind"].clone();
        server.call("restore", json!({"to": before}));
        refusal == "integrity"
    });
}

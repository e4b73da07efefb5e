//! A mistake is an error that says what is wrong, where, and what to do. It is never `false`.

use serde_json::json;

use crate::support::{Project, assert_has};

#[test]
fn a_syntax_error_has_a_position_and_a_caret() {
    let arguments = json!({"goal": "ok(X)", "program": "ok(1).\nok(X) :- a(X) b(X).\nok(3)."});
    let error = Project::new().serve().refused("query", arguments);
    assert_eq!(error.kind, "syntax");
    assert_eq!((&error.reply["error"]["line"], &error.reply["error"]["column"]), (&json!(2), &json!(15)));
    assert!(error.message.ends_with("ok(X) :- a(X) b(X).\n              ^"), "{}", error.message);
}

#[test]
fn each_mistake_has_its_kind_and_its_advice() {
    let mut server = Project::new().serve();
    for (goal, program, kind, advice) in [
        ("X #= 1", "", "syntax", "use_module(library(clpfd))"),
        ("true", ":- chr_constraint a/1.", "syntax", "use_module(library(chr))"),
        ("1 <= 2", "", "syntax", "=<"),
        ("p(X", "", "syntax", "never closed"),
        ("A = 1. B = 2.", "", "syntax", "Join goals with commas"),
        ("true", ":- if(true).", "syntax", "endif"),
        ("label([_])", "", "unknown_predicate", "use_module(library(clpfd))"),
        ("grandparnet(a, _)", "grandparent(a, b).", "unknown_predicate", "Did you mean grandparent/2"),
        ("p(a)", "p(a, b).", "unknown_predicate", "Did you mean p/2"),
        ("lenght([], _)", "", "unknown_predicate", "length/2"),
        ("zz(1)", "", "unknown_predicate", ":- dynamic zz/1"),
        ("thread_create(true, _)", "", "unknown_predicate", "no threads"),
        ("p(_)", "p(X) :- q(X), true.\nq(X) :- X > 1, true.", "exception", "q/1 (program:2), called from p/1"),
        ("X = file(report.txt)", "", "exception", "single quotes"),
        ("throw(oops(1))", "", "exception", "oops(1)"),
        ("true", "a.\n:- atom_length(_, _).", "exception", "program:2"),
        ("true", "length(_, 0) :- true.\natom_length(_, 0).", "permission", "ISO built-in"),
        ("true", "a, b.", "permission", "full stop"),
        ("true", ":- use_module(library(socket)).", "not_found", "not part of this build"),
        ("p :- q", "", "invalid_argument", "rule, not a goal"),
        ("% nothing", "", "invalid_argument", "empty"),
        ("true", "42.", "invalid_argument", "cannot be a clause"),
    ] {
        let error = server.refused("query", json!({"goal": goal, "program": program}));
        assert_eq!(error.kind, kind, "{goal} / {program}: {}", error.message);
        assert_eq!(error.reply["status"], "error");
        assert_has(error.message, &[advice]);
    }
}

#[test]
fn an_error_keeps_the_answers_and_output_before_it() {
    let goal = "member(X, [1, a]), write(X), X > 0";
    let error = Project::new().serve().refused("query", json!({"goal": goal}));
    assert_eq!(error.reply["answers"], json!([{"X": "1"}]));
    assert_eq!(error.reply["output"], "1a");
}

#[test]
fn arguments_are_checked_but_loosely_typed_ones_are_understood() {
    let mut server = Project::new().serve();
    let loose = json!({"goal": "between(1, 9, X)", "limit": "2", "program": null, "cursor": "", "values": "TEXT"});
    assert_eq!(server.values_of(loose), ["1", "2"]);
    for (arguments, advice) in [
        (json!({}), "needs a `goal`"),
        (json!({"goal": "true", "programme": "a."}), "no argument `programme`"),
        (json!({"goal": "true", "limit": -1}), "whole number"),
        (json!({"goal": "true", "limit": 0}), "at least 1"),
        (json!({"goal": ["true"]}), "one string"),
        (json!({"goal": "true", "values": "xml"}), "one of text, json"),
    ] {
        let error = server.refused("query", arguments);
        assert_eq!(error.kind, "invalid_argument");
        assert_has(error.message, &[advice]);
    }
}

//! `:- table p/2 as shared` keeps its tables between calls.

use serde_json::json;

use crate::support::{Project, assert_has};

/// Each completion of `drawn/2` gives another number, so an equal one shows that its table was kept.
const RULES: &str = ":- table (drawn/2, path/2) as shared. :- table own/1. :- table best(_, max) as shared.
    drawn(Key, X) :- edge(Key, _), hornbox_shim:entropy(X).
    own(X) :- hornbox_shim:entropy(X).
    path(X, Y) :- edge(X, Y).  path(X, Z) :- path(X, Y), edge(Y, Z).
    best(Key, X) :- edge(Key, _), hornbox_shim:entropy(X).
    edge(a, b). edge(b, c).";

#[test]
fn a_shared_table_is_kept_until_a_write() {
    let project = Project::new();
    let mut server = project.serve();
    server.remember(RULES);
    server.call("query", json!({"goal": "between(1, 9, X)", "limit": 1}));
    server.remember("edge(c, d).");
    for (goal, is_kept) in [("drawn(a, X)", true), ("best(a, X)", true), ("own(X)", false)] {
        assert_eq!(server.values(goal) == server.values(goal), is_kept, "{goal}");
    }
    let before = server.values("drawn(a, X)");
    server.remember("unrelated.");
    assert_ne!(server.values("drawn(a, X)"), before);
}

#[test]
fn no_answer_comes_from_a_table_that_is_out_of_date() {
    let project = Project::new();
    let mut server = project.serve();
    server.remember(RULES);
    let reached = "setof(_Y, path(a, _Y), X)";
    for (arguments, expected) in [
        (json!({"goal": reached, "program": "edge(c, p)."}), "[b,c,p]"),
        (json!({"goal": reached, "without": "edge(b, _)"}), "[b]"),
        (json!({"goal": format!("assertz(edge(c, q)), {reached}")}), "[b,c,q]"),
        (json!({"goal": format!("retract(edge(b, c)), {reached}")}), "[b]"),
    ] {
        assert_eq!(server.values(reached), ["[b,c]"]);
        assert_eq!(server.values_of(arguments), [expected]);
    }
    project.serve().remember("edge(c, r).");
    assert_eq!(server.values(reached), ["[b,c,r]"]);
    project.write("edge.csv", "from,to\nr,s\n");
    server.call("load", json!({"path": "edge.csv"}));
    assert_eq!(server.values(reached), ["[b,c,r,s]"]);
    assert_eq!(server.values_of(json!({"goal": reached, "at": 1})), ["[b,c]"]);
    assert_has(&server.call("explain", json!({"goal": "path(a, s)"}))["explanation"], &["edge.csv:2"]);
}

#[test]
fn a_table_that_raises_writes_or_never_ends_is_not_kept() {
    let project = Project::new();
    let mut server = project.serve();
    server.remember(
        ":- table (broken/1, writing/1, endless/1) as shared. :- dynamic seen/0.
         broken(X) :- X is foo + 1.  writing(1) :- assertz(seen).  endless(X) :- between(1, inf, X).",
    );
    assert_has(server.refused("query", json!({"goal": "broken(_)"})).message, &["foo"]);
    assert_eq!(server.refused("query", json!({"goal": "endless(_)", "timeout_ms": 200})).kind, "time_limit");
    assert_eq!(server.values("writing(X), seen"), ["1"]);
    assert_eq!(server.values("\\+ seen, X = clean"), ["clean"]);
}

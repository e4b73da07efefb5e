//! `remember` and `forget`.

use serde_json::json;

use crate::support::{Project, assert_has};

#[test]
fn a_write_reports_what_it_did() {
    let mut server = Project::new().serve();
    let first = server.remember(":- dynamic b/1.\na(1). a(2). a(1). r(X) :- a(X)");
    assert_eq!(first, json!({"status": "ok", "added": 3, "already": 1, "removed": 0, "declared": 1, "revision": 1}));
    let again = server.remember("r(Other) :-\n  a(Other). a(2) :- true.");
    assert_eq!(again, json!({"status": "ok", "added": 0, "already": 2, "removed": 0, "revision": 1}));
}

#[test]
fn a_refused_write_changes_nothing() {
    let mut server = Project::new().serve();
    server.remember("ok(0).");
    for (clauses, kind) in [
        ("ok(1).\nok(2 .", "syntax"),
        ("ok(1).\natom_length(_, 0).", "permission"),
        ("ok(1).\nother:ok(1).", "permission"),
        ("ok(1).\nok(2) :- 3.", "exception"),
        ("ok(1).\n:- use_module(library(nonesuch)).", "not_found"),
        ("ok(1).\n:- use_module(library(chr)).", "invalid_argument"),
        ("ok(1).\nX.", "invalid_argument"),
        ("ok(1).\nok(2).ok(3).", "syntax"),
    ] {
        let error = server.refused("remember", json!({"clauses": clauses, "replace": "ok(_)"}));
        assert_eq!((&*error.kind, &error.reply["error"]["line"]), (kind, &json!(2)), "{}", error.message);
    }
    assert_eq!(server.values("ok(X)"), ["0"]);
    assert_eq!(server.call("history", json!({}))["revisions"].as_array().unwrap().len(), 1);
}

#[test]
fn only_declarations_are_stored_and_no_directive_runs() {
    let project = Project::new();
    let clauses = ":- op(700, xfx, likes).\n:- use_module(library(clpfd)).\n:- assertz(ann likes mud).\n\
                   term_expansion(_, []).\nann likes tea.\ndouble(X, Y) :- Y #= 2 * X.";
    assert_has(&project.serve().remember(clauses)["warnings"], &["clauses:3", "clauses:4", "skipped"]);
    let mut server = project.serve();
    assert_eq!(server.values("ann likes X ; double(X, 8)"), ["tea", "4"]);
    server.call("forget", json!({"pattern": ":- op(_, _, likes)"}));
    assert_eq!(server.refused("query", json!({"goal": "ann likes X"})).kind, "syntax");
    assert_eq!(server.values("likes(ann, X)"), ["tea"]);
}

#[test]
fn a_pattern_with_no_body_matches_facts_only() {
    let mut server = Project::new().serve();
    server.remember("p(1). p(2) :- q, (q, q). p(3) :- \\+ \\+ q. q. g --> [a]. s(X), X > 0 => true.");
    for (pattern, removed) in [("p(_)", 1), ("p(_) :- q, (q, q)", 1), ("p(_) :- _", 1), ("g --> _. s(_) :- _", 2)] {
        assert_eq!(server.call("forget", json!({"pattern": pattern}))["removed"], removed, "{pattern}");
    }
    assert!(server.values("p(X) ; phrase(g, X)").is_empty());
}

#[test]
fn a_forget_that_finds_nothing_says_why() {
    let mut server = Project::new().serve();
    server.call("remember", json!({"clauses": "parent(X, Y) :- X = Y.", "source": "notes", "assumption": "plan"}));
    for (pattern, advice) in [("parent(_, _)", ":- _"), ("parnet(_, _)", "parent/2"), ("parent/2", "parent(_,_) :- _")]
    {
        assert_has(&server.call("forget", json!({"pattern": pattern}))["warnings"], &[advice]);
    }
    assert_has(
        &server.call("remember", json!({"clauses": "a.", "replace": "parnet(_, _)"}))["warnings"],
        &["parent/2"],
    );
    assert_has(server.refused("forget", json!({"source": "note"})).message, &["notes"]);
    assert_has(server.refused("forget", json!({"assumption": "pan"})).message, &["plan"]);
    for arguments in [json!({}), json!({"pattern": "a", "source": "b"}), json!({"pattern": "_"})] {
        assert_eq!(server.refused("forget", arguments).kind, "invalid_argument");
    }
}

#[test]
fn without_hides_before_program_adds() {
    let mut server = Project::new().serve();
    server.remember(":- table adult/1.\nadult(X) :- age(X, A), A >= 18.\nage(al, 7). age(bo, 40).");
    let what_if = json!({"goal": "adult(X)", "without": "age(_, _)", "program": "age(al, 18)."});
    assert_eq!(server.values_of(what_if), ["al"]);
    assert_eq!(server.values("adult(X)"), ["bo"]);
}

#[test]
fn a_shadowed_name_returns_to_the_library_in_every_process() {
    let project = Project::new();
    let (mut writer, mut other) = (project.serve(), project.serve());
    writer.remember("end(X) :- last([a, b], X).\nis_text(X) :- X = guitar, string(X).");
    assert_eq!(other.values("end(X) ; is_text(X)"), ["b"]);
    assert_has(&writer.remember("last(_, mine). string(guitar).")["warnings"], &["last/2", "string/1"]);
    assert_eq!(other.values("end(X) ; is_text(X)"), ["mine", "guitar"]);
    writer.call("forget", json!({"pattern": "last(_, _). string(_)."}));
    assert_eq!(other.values("end(X) ; is_text(X)"), ["b"]);
    assert_eq!(project.serve().values("end(X)"), ["b"]);
}

#[test]
fn a_write_waits_for_no_goal_and_changes_no_cursor() {
    let mut server = Project::new().serve();
    server.remember("n(1). n(2).");
    let open = server.call("query", json!({"goal": "member(_, [a, b]), n(X)", "limit": 2}));
    let slow = server.begin("query", json!({"goal": "n(_), sleep(50)", "timeout_ms": 50_000}));
    for number in 3..40 {
        server.call("remember", json!({"clauses": format!("n({number})."), "replace": "n(_)"}));
        assert_eq!(server.values("n(X)"), [number.to_string()]);
    }
    assert!(!server.has_answered(slow));
    assert_eq!(server.values_of(json!({"cursor": open["cursor"]})), ["1", "2"]);
}

#[test]
fn a_write_that_would_not_fit_is_refused_and_a_memory_that_does_not_can_be_repaired() {
    let project = Project::new();
    let bulky: String = (0..700).map(|number| format!("bulky({number}, [{}0]).\n", "0,".repeat(5000))).collect();
    let arguments = json!({"clauses": bulky, "source": "bulk"});
    let mut small = project.serve_with(&["--memory-limit-mb", "64"]);
    small.remember("kept(1).");
    assert_eq!(small.refused("remember", arguments.clone()).kind, "memory_limit");
    assert_eq!(small.values("kept(X)"), ["1"]);

    project.serve().call("remember", arguments);
    assert_has(small.refused("query", json!({"goal": "kept(X)"})).message, &["cannot be loaded", "restore"]);
    assert_eq!(small.call("forget", json!({"source": "bulk"}))["removed"], 700);
    assert_eq!(small.values("kept(X)"), ["1"]);
    small.call("restore", json!({"to": "2"}));
    small.call("restore", json!({"to": "1"}));
    assert_eq!(small.values("kept(X)"), ["1"]);
}

#[test]
fn a_name_with_a_full_stop_and_no_quotes_is_warned_of() {
    let reply = Project::new().serve().remember("file('notes.txt').\nfile(report.txt).");
    assert_eq!(reply["added"], 2);
    assert_has(&reply["warnings"], &[":2: report.txt", "single quotes"]);
}

//! Hints: the likely cause of a mistake, and its fix.

mod cases;
mod writes;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, assert_has, repository};

/// The code and the fix of each hint.
fn hints(reply: &Value) -> Vec<[&str; 2]> {
    let hints = reply["hints"].as_array().into_iter().flatten();
    hints.map(|hint| ["code", "fix"].map(|part| hint[part].as_str().unwrap())).collect()
}

#[test]
fn a_near_miss_is_found_at_the_far_end_of_a_large_predicate() {
    let mut server = Project::new().serve();
    let rows = String::from_iter((0..5000).map(|n| format!("staff(e{n}, 'Name {n}', {}).\n", n * 10)));
    server.remember(&(rows + "staff('Zoë', x, 1). staff('web-app', x, 2)."));
    for (goal, code, fix) in [
        ("staff('E4000', N, P)", "near_miss", "staff(e4000, N, P)"),
        ("staff(\"e4000\", \"name 4000\", P)", "near_miss", "staff(e4000, 'Name 4000', P)"),
        ("staff(E, N, '40000')", "near_miss", "staff(E, N, 40000)"),
        ("staff('Zoe\u{308}', N, P)", "near_miss", "staff('Zoë', N, P)"),
        ("staff(web-app, N, P)", "near_miss", "staff('web-app', N, P)"),
        ("staff(E, e4000, P)", "argument_order", "staff(e4000, E, P)"),
    ] {
        let reply = server.call("query", json!({"goal": goal}));
        assert_eq!((&reply["status"], hints(&reply)), (&json!("false"), vec![[code, fix]]));
    }
    assert!(hints(&server.call("query", json!({"goal": "staff(e5000, N, P)"}))).is_empty());
}

#[test]
fn a_near_miss_under_a_negation_in_another_memory_is_found() {
    let mut server = Project::new().serve();
    server.call("memories", json!({"action": "create", "name": "team"}));
    server.call("remember", json!({"clauses": "banned('Eve').\nallowed(P) :- \\+ banned(P).", "memory": "team"}));
    let reply = server.call("query", json!({"goal": "team:allowed(eve)"}));
    assert_eq!((&reply["status"], hints(&reply)), (&json!("true"), vec![["near_miss", "team:allowed('Eve')"]]));
    let elsewhere = server.refused("query", json!({"goal": "allowed(eve)"}));
    assert_has(&elsewhere.message, &["team:allowed"]);
    assert!(hints(&elsewhere.reply).is_empty());
}

#[test]
fn looking_for_hints_repeats_no_output_and_follows_no_branch_that_a_cut_removed() {
    let mut server = Project::new().serve();
    let program = "a(1). name(ann).\np :- write(once), a(X), !, X > 1.\np :- name(\"ann\").";
    let reply = server.call("query", json!({"goal": "p", "program": program}));
    assert_eq!(reply, json!({"status": "false", "answers": [], "more": false, "output": "once"}));
}

#[test]
fn there_are_at_most_three_hints_of_different_kinds_and_only_on_the_first_page() {
    let mut server = Project::new().serve();
    let program = "a(Ann). a(Bob).\nb(X, Y) :- Y = X * 2.\nc(N) :- N is N + 1.\nd(2024-01-05).";
    let first = server.call("query", json!({"goal": "between(1, 3, X)", "program": program, "limit": 2}));
    assert_eq!(
        Vec::from_iter(hints(&first).iter().map(|[code, _]| *code)),
        ["capitalised_name", "unevaluated_arithmetic", "reassignment"]
    );
    assert_eq!(first["hints"][0]["fix"], "a(ann).\na(bob).");
    assert!(hints(&server.call("query", json!({"cursor": first["cursor"]}))).is_empty());
}

#[test]
fn an_unknown_predicate_is_placed_at_the_goal_that_names_it() {
    let project = Project::new();
    let rules = "top(X) :- middle(X), true.\nmiddle(X) :-\n    X = 1,\n    last_call(X).\nlast_call(X) :-\n    X > 0,\n    absent(X).";
    project.write("rules.pl", rules);
    let mut server = project.serve();
    for tool in ["query", "explain"] {
        let refusal = server.refused(tool, json!({"goal": "top(X)", "program": rules}));
        assert_has(&refusal.message, &["absent/1", "In last_call/1 (program:7)"]);
        assert_eq!(refusal.reply["error"]["line"], 7);
    }
    let alike = server.refused("query", json!({"goal": "stop", "program": "stop :- top, true.\ntop :- absent."}));
    assert_has(alike.message, &["In top/0 (program:2), called from stop/0 (program:1)"]);
    server.call("load", json!({"path": "rules.pl"}));
    for tool in ["query", "explain"] {
        assert_has(server.refused(tool, json!({"goal": "top(X)"})).message, &["In last_call/1 (rules.pl:7)"]);
    }
}

#[test]
fn check_reports_the_mistakes_of_files_and_remembered_clauses_in_their_own_names() {
    let project = Project::new();
    project.write("rules.pl", "ok(1).\ntotal(Price, Count, Total) :-\n    ok(Price),\n    Total = Price * Count.");
    let mut server = project.serve();
    server.call("load", json!({"path": "rules.pl"}));
    server.call("remember", json!({"clauses": "up(Level) :- ok(Level), Level is Level + 1.", "source": "chat"}));
    let reply = server.call("check", json!({}));
    let places = Vec::from_iter(reply["problems"].as_array().unwrap().iter().map(|it| [&it["kind"], &it["source"]]));
    assert_eq!(places, [["unevaluated_arithmetic", "rules.pl:4"], ["reassignment", "chat"]]);
    assert_eq!(hints(&reply)[1], ["reassignment", "up(Level) :- ok(Level0), Level is Level0+1."]);
    assert_eq!(project.run(&["check"]).code, 0);
}

#[test]
fn explain_and_the_command_line_give_hints_too() {
    let project = Project::new();
    project.run(&["remember", "age(alice, 30)."]);
    let explained = project.serve().call("explain", json!({"goal": "age('Alice', _)"}));
    assert_eq!(hints(&explained), [["near_miss", "age(alice, _)"]]);
    let finished = project.run(&["query", "age('Alice', A)"]);
    assert_eq!((finished.code, &*finished.stdout), (1, "false.\n"));
    assert_has(finished.stderr, &["Hint (goal): There is age(alice, 30)", "\n    age(alice, A)\n"]);
}

#[test]
fn the_examples_and_the_benchmark_programs_get_no_hint() {
    let mut server = Project::new().serve();
    let files = ["examples", "bench/programs"].into_iter().flat_map(|folder| fs::read_dir(repository(folder)).unwrap());
    let paths = files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "pl"));
    let programs = Vec::from_iter(paths.map(|path| fs::read_to_string(path).unwrap()));
    assert!(programs.len() >= 19);
    for program in programs {
        assert!(hints(&server.call("query", json!({"goal": "true", "program": program}))).is_empty(), "{program}");
        assert!(hints(&server.call("check", json!({"program": program}))).is_empty(), "{program}");
    }
}

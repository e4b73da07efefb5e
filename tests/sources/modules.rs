//! A module keeps its private predicates, and calls can still reach them.

use serde_json::json;

use super::{load, loaded};
use crate::support::{Project, assert_has};

const SHOP: [(&str, &str); 3] = [
    ("main.pl", ":- use_module(tax).\n:- use_module(tip).\nends(X) :- last([1, 2], X)."),
    ("tax.pl", ":- module(tax, [tax/1]).\ntax(X) :- rate(X).\nrate(20).\nlast(_, mine).\nzone(north)."),
    (
        "tip.pl",
        ":- module(tip, [tip/1, extras/1]).\n:- dynamic extra/1.\ntip(X) :- rate(X).\nrate(5).\nextras(X) :- extra(X).",
    ),
];

#[test]
fn private_predicates_stay_apart_and_hide_no_library() {
    let (_project, mut server, _) = loaded(&SHOP);
    assert_eq!(server.values("tax(X) ; tip(X) ; ends(X) ; zone(X) ; tax:rate(X)"), ["20", "5", "2", "north", "20"]);
    assert_has(server.refused("query", json!({"goal": "rate(X)"})).message, &["tax:rate", "tip:rate"]);
    assert_has(&server.call("explain", json!({"goal": "tip(5)"}))["explanation"], &["tip.pl:3", "tip.pl:4"]);
    assert_eq!(server.call("schema", json!({"predicate": "zone"}))["predicates"][0]["module"], "tax");
}

#[test]
fn a_clause_joins_a_module_only_where_that_is_meant() {
    let (project, mut server, _) = loaded(&SHOP);
    server.remember("extra(1). tax:rate(7).");
    assert_has(&server.remember("rate(0).")["warnings"], &[":rate("]);
    server.call("remember", json!({"clauses": "zone(south).", "replace": "zone(_)"}));
    let goal = "extras(X) ; tax(X) ; tip(X) ; rate(X) ; tax:zone(X)";
    for mut server in [server, project.serve()] {
        assert_eq!(server.values(goal), ["1", "20", "7", "5", "0", "south"]);
    }
}

#[test]
fn a_forgotten_clause_stays_away_until_its_own_file_is_loaded_again() {
    let (project, mut server, _) = loaded(&SHOP);
    assert_eq!(server.call("forget", json!({"pattern": "tax:rate(20)"}))["removed"], 1);
    project.write("other.pl", ":- use_module(tax).");
    load(&mut server, "other.pl");
    assert_eq!(project.serve().values("tax(X)"), [""; 0]);
    load(&mut server, "tax.pl");
    assert_eq!(server.values("tax(X)"), ["20"]);
    server.call("forget", json!({"source": "tip.pl"}));
    assert_eq!(server.values("tip:rate(X) ; tax(X)"), ["20"]);
}

#[test]
fn a_program_from_a_file_loads_its_neighbours_but_its_goal_cannot_read_them() {
    let project = Project::new();
    project.write("rules/main.pl", ":- include(parts/facts).");
    project.write("rules/parts/facts.pl", "n(1).\nhere(File) :- source_file(n(_), File).");
    project.write("../secret.pl", "n(2).");
    project.write("rules/greedy.pl", ":- include('../../secret').");
    let ask = |goal, program| project.run(&["query", goal, "--program", program]);
    assert_eq!(ask("n(X)", "rules/main.pl").stdout, "X = 1.\n");
    assert_eq!(ask("here(_File), exists_file(_File)", "rules/main.pl").stdout, "false.\n");
    assert_has(ask("n(X)", "rules/greedy.pl").stderr, &["secret", "outside"]);

    project.write(
        "hornbox.toml",
        "[[tool]]\nname = \"n\"\ndescription = \"\"\nrules_file = \"rules/main.pl\"\npredicate = \"n\"",
    );
    assert_eq!(project.serve().raw("n", json!({"tool_input": "X"}))["content"][0]["text"], "[{\"X\":1}]");
}

#[test]
fn a_module_may_have_the_name_of_a_library() {
    let project = Project::new();
    project.write("settings.pl", ":- module(settings, [colour/1]).\ncolour(X) :- own(X).\nown(red).\nown(blue).");
    project.write("main.pl", ":- use_module(settings).\nfirst(X) :- once(settings:own(X)).");
    let mut server = project.serve();
    server.call("memories", json!({"action": "create", "name": "team"}));
    for memory in ["default", "team"] {
        server.call("load", json!({"path": "main.pl", "memory": memory}));
    }
    server
        .call("remember", json!({"clauses": "settings:own(green).", "replace": "settings:own(red)", "memory": "team"}));
    let goal = "first(X) ; settings:own(X) ; team:first(X) ; team:colour(X)";
    assert_eq!(project.serve().values(goal), ["red", "red", "blue", "blue", "blue", "green"]);
}

#[test]
fn a_definition_that_overrides_an_import_is_reported_and_can_be_changed() {
    let (project, mut server, reply) =
        loaded(&[("main.pl", ":- use_module(a).\nf(over)."), ("a.pl", ":- module(a, [f/1]).\nf(a).")]);
    assert_has(&reply["warnings"], &["main.pl:2", "overrides"]);
    assert_has(project.run(&["export"]).stdout, &["\nf(over).", "a:f(a)."]);
    assert_eq!(server.call("forget", json!({"pattern": "f(over)"}))["removed"], 1);
    assert_eq!(server.values("f(X) ; a:f(X)"), ["a"]);
}

#[test]
fn no_load_hides_a_remembered_clause_in_silence() {
    let (project, mut server, _) = loaded(&[("a.pl", ":- module(a, [p/1]).\np(1).")]);
    server.remember("q(mine). a:p(2).");
    project.write("main.pl", ":- use_module(a, [p/1 as q]).");
    load(&mut server, "main.pl");
    assert_eq!(server.values("q(X)"), ["mine", "1", "2"]);
    server.call("forget", json!({"source": "main.pl"}));
    project.write("a.pl", ":- module(renamed, [p/1]).\np(1).");
    load(&mut server, "a.pl");
    assert_has(&server.call("query", json!({"goal": "p(X)"}))["warnings"], &["module a", "remembered"]);
}

#[test]
fn facts_that_a_module_cannot_see_are_a_warning_until_they_are_added_again() {
    let project = Project::new();
    project
        .write("a.pl", ":- module(a, [go/1]).\n:- dynamic blocked/1.\ngo(X) :- member(X, [al, bo]), \\+ blocked(X).");
    let mut server = project.serve();
    server.remember("blocked(al).");
    load(&mut server, "a.pl");
    assert_has(&server.call("query", json!({"goal": "go(X)"}))["warnings"], &["a.pl:2", "do not see"]);
    server.call("forget", json!({"pattern": "blocked(_)"}));
    server.remember("blocked(al).");
    server.call("forget", json!({"source": "a.pl"}));
    load(&mut server, "a.pl");
    for mut server in [server, project.serve()] {
        let reply = server.call("query", json!({"goal": "go(X)"}));
        assert_eq!((&reply["answers"], reply.get("warnings")), (&json!([{"X": "bo"}]), None));
    }
}

#[test]
fn facts_join_a_module_that_their_file_has_since_become() {
    let (project, mut server, _) = loaded(&[("a.pl", ":- dynamic n/1.\nall(X) :- n(X).")]);
    server.remember("n(1). n(2).");
    project.write("a.pl", ":- module(a, [all/1]).\n:- dynamic n/1.\nall(X) :- n(X).");
    load(&mut server, "a.pl");
    assert_eq!(server.remember("n(1). n(3).")["added"], 1);
    assert_eq!(server.call("forget", json!({"pattern": "n(2)"}))["removed"], 1);
    for mut server in [server, project.serve()] {
        assert_eq!(server.values("all(X)"), ["1", "3"]);
    }
}

#[test]
fn a_used_module_is_read_again_with_the_file_that_uses_it() {
    let (project, mut server, _) = loaded(&SHOP);
    project.write("other.pl", ":- use_module(tax).");
    load(&mut server, "other.pl");
    project.write("tax.pl", SHOP[1].1.replace("20", "30"));
    load(&mut server, "other.pl");
    assert_eq!(server.values("tax(X)"), ["30"]);
}

#[test]
fn a_loaded_grammar_rule_is_forgotten_by_its_own_text() {
    let (project, mut server, _) = loaded(&[("g.pl", "s --> [a].\ns --> t, [b].\ns --> [c].\nt --> [].")]);
    for pattern in ["s --> [a]", "s --> t, [b]"] {
        assert_eq!(server.call("forget", json!({"pattern": pattern}))["removed"], 1);
    }
    for mut server in [server, project.serve()] {
        assert_eq!(server.values("phrase(s, [X])"), ["c"]);
    }
}

#[test]
fn the_export_of_a_project_gives_its_answers() {
    let main = ":- use_module(ops).\n:- use_module(a, [p/1 as q]).\n:- set_prolog_flag(prefer_rationals, true).\n\
                goal_expansion(old, true).\ngo(a ~~ X) :- q(N), X is N / 2.";
    let (project, mut server, _) = loaded(&[
        ("main.pl", main),
        ("ops.pl", ":- module(ops, [op(650, xfy, ~~)])."),
        ("a.pl", ":- module(a, [p/1]).\np(1)."),
    ]);
    let exported = project.run(&["export"]).stdout;
    assert!(!exported.contains("re_match"), "{exported}");
    let (_copy, mut copy, _) = loaded(&[("copy.pl", &exported)]);
    assert_eq!([server.values("go(X)"), copy.values("go(X)")], [["a~~1r2"], ["a~~1r2"]]);
}

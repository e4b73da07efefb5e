//! A write that makes a new solution of `integrity_violation/1`.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use super::load;
use crate::support::{Project, assert_has};

const ONE_OWNER: &str = "integrity_violation(two(S)) :- owner(S, A), owner(S, B), A @< B.";
const HAS_TEAM: &str = "integrity_violation(no_team(T)) :- owner(_, T), \\+ team(T).";

#[test]
fn a_new_violation_warns_or_is_refused_and_an_old_one_blocks_nothing() {
    let mut server = Project::new().serve();
    server.remember(&format!("owner(pay, a). {ONE_OWNER}"));
    assert_has(&server.remember("owner(pay, b).")["warnings"], &["two(pay)", "enforce(integrity)"]);
    assert_eq!(server.remember(":- enforce(integrity).\nowner(web, a). owner(pay, c).").get("warnings"), None);

    let refusal = server.refused("remember", json!({"clauses": "other(1). owner(web, b)."}));
    assert_eq!(refusal.kind, "integrity");
    assert_has(refusal.message, &["two(web)", "✓ owner(web, a)", "✓ owner(web, b)"]);
    assert_eq!(server.values("owner(web, X) ; current_predicate(other/X)"), ["a"]);
    assert_eq!(server.call("forget", json!({"pattern": "owner(pay, b)"}))["removed"], 1);
}

#[test]
fn every_way_to_write_is_checked() {
    let project = Project::new();
    let mut server = project.serve_with(&["--tools", "all"]);
    server.remember("owner(old, gone).");
    let before = server.call("forget", json!({"pattern": "owner(old, _)"}))["revision"].as_u64().unwrap() - 1;
    load(&project, &mut server, "team.csv", "name\na\n");
    let guess = server.call("remember", json!({"clauses": "team(b).", "assumption": "guess"}));
    server.remember(&format!(":- enforce(integrity).\nowner(pay, a). owner(web, b). {HAS_TEAM}"));
    project.write("more.pl", "owner(db, c).");
    project.write("owner.csv", "service,team\ndb,c\n");
    project.write("team.csv", "name\nz\n");
    for (tool, arguments) in [
        ("forget", json!({"pattern": "team(a)"})),
        ("forget", json!({"assumption": "guess"})),
        ("forget", json!({"source": "team.csv"})),
        ("remember", json!({"clauses": "team(c).", "replace": "team(b)"})),
        ("remember", json!({"clauses": "owner(db, T) :- member(T, [c])."})),
        ("remember", json!({"clauses": "integrity_violation(any) :- owner(_, _)."})),
        ("load", json!({"path": "more.pl"})),
        ("load", json!({"path": "owner.csv"})),
        ("load", json!({"path": "team.csv"})),
        ("restore", json!({"undo": guess["revision"]})),
    ] {
        assert_eq!(server.refused(tool, arguments.clone()).kind, "integrity", "{tool} {arguments}");
    }
    for tool in ["remember_fact", "knowledge_base_assert"] {
        assert_has(server.raw(tool, json!({"fact": "owner(db, c)"})), &["no_team(c)"]);
    }
    assert_eq!(server.values("owner(X, _) ; team(X)"), ["pay", "web", "a", "b"]);
    server.call("restore", json!({"to": before}));
    assert_eq!(server.values("owner(X, _)"), ["old"], "the rule went with the facts");
}

#[test]
fn a_memory_whose_rules_read_this_one_is_checked_too() {
    let project = Project::new();
    let mut server = project.serve();
    for name in ["audit", "open", "broken"] {
        server.call("memories", json!({"action": "create", "name": name}));
    }
    server.remember("spend(a, 5). spend(b, 1).");
    project.write(".hornbox/memories/broken/knowledge.pl", "integrity_violation(");
    let rule = ":- enforce(integrity).\nintegrity_violation(high(X)) :- default:spend(X, N), N > 10.";
    server.call("remember", json!({"clauses": rule, "memory": "audit"}));
    let computed = "integrity_violation(zero(X)) :- atom_concat(def, ault, M), M:spend(X, 0).";
    server.call("remember", json!({"clauses": computed, "memory": "open"}));

    assert_has(server.refused("remember", json!({"clauses": "spend(c, 11)."})).message, &["audit", "high(c)"]);
    assert_has(&server.remember("spend(c, 0).")["warnings"], &["memory open", "zero(c)"]);
}

#[test]
fn a_check_that_meets_a_limit_or_an_error_refuses_only_under_enforce() {
    let project = Project::new();
    project.write("hornbox.toml", "[limits]\ntimeout_ms = 1500\n");
    let mut server = project.serve();
    server.remember("n(1). integrity_violation(N) :- n(N), N > 5, repeat, fail.");
    assert_has(&server.remember("n(6).")["warnings"], &["could not be checked"]);
    server.call("remember", json!({"clauses": ":- enforce(integrity).", "replace": "n(6)"}));
    for fact in ["n(7).", "n(seven)."] {
        let refusal = server.refused("remember", json!({"clauses": fact}));
        assert_has(format!("{} {}", refusal.kind, refusal.message), &["integrity", "could not be checked"]);
    }
    assert_eq!(server.values("n(X)"), ["1"]);
}

#[test]
fn rules_in_a_file_or_in_knowledge_are_enforced() {
    for (name, is_loaded) in [("rules.pl", true), (".hornbox/memories/default/knowledge.pl", false)] {
        let project = Project::local();
        project.write(name, format!(":- enforce(integrity).\n:- dynamic owner/2.\n{ONE_OWNER}"));
        let mut server = project.serve();
        if is_loaded {
            server.call("load", json!({"path": name}));
        }
        server.remember("owner(pay, a).");
        assert_eq!(server.refused("remember", json!({"clauses": "owner(pay, b)."})).kind, "integrity");
    }
}

/// Each reads `p/2` and `q/1` in a way that the narrowed check has to get right.
const BODIES: [&str; 16] = [
    "p(X, A), p(X, B), A < B",
    "p(X, Y), \\+ q(Y)",
    "q(X), \\+ p(X, _)",
    "q(X), aggregate_all(count, p(X, _), N), N > 1",
    "q(X), forall(p(X, Y), q(Y))",
    "( q(X) ; p(X, 0) ), \\+ p(_, X)",
    "p(X, Y), ( q(Y) -> X > Y ; X < Y )",
    "q(X), once(p(X, Y)), Y > 1",
    "once(q(X))",
    "reach(X, X)",
    "q(X), \\+ linked(X)",
    "findall(Y, q(Y), X)",
    "q(A), X is A + 1, p(X, _)",
    "setof(Y, p(X, Y), [_, _|_])",
    "first(X), var(Y), p(Y, X)",
    "G = p(X, Y), call(G), Z = Y, \\+ \\+ q(Z)",
];
const HELPERS: &str = ":- dynamic p/2, q/1.\n:- table reach/2.
    reach(X, Y) :- p(X, Y). reach(X, Z) :- reach(X, Y), p(Y, Z).
    linked(X) :- p(X, Y), q(Y). linked(X) :- p(Y, X), \\+ q(Y).
    first(X) :- q(X), !.";

#[test]
fn a_write_warns_just_when_the_whole_rule_has_a_new_solution() {
    let mut random = Rng::with_seed(14);
    for body in BODIES {
        let mut server = Project::new().serve();
        server.remember(&format!("{HELPERS}\nintegrity_violation(v(X)) :- {body}."));
        let mut known = BTreeSet::from_iter(server.values("integrity_violation(X)"));
        for _ in 0..30 {
            let mut fact = || match random.bool() {
                true => format!("p({}, {})", random.u8(..3), random.u8(..3)),
                false => format!("q({})", random.u8(..3)),
            };
            let (first, second) = (fact(), fact());
            let (tool, arguments) = match random.u8(..5) {
                0 | 1 => ("forget", json!({"pattern": format!("{first}. {second}.")})),
                2 => ("remember", json!({"clauses": first, "replace": second})),
                _ => ("remember", json!({"clauses": format!("{first}. {second}.")})),
            };
            let warnings = server.call(tool, arguments.clone())["warnings"].to_string();
            let now = BTreeSet::from_iter(server.values("integrity_violation(X)"));
            let context = format!("{body}: {tool} {arguments}: {known:?} to {now:?}: {warnings}");
            assert_eq!(warnings.contains("breaks an integrity rule"), !now.is_subset(&known), "{context}");
            assert!(!warnings.contains("could not be checked"), "{context}");
            known = now;
        }
    }
}

#[test]
fn a_rule_that_sees_a_write_in_a_roundabout_way_still_refuses_it() {
    for (body, clauses, tool, arguments) in [
        ("grant(X, S), var(S), p(S)", "grant(al, _). p(a).", "remember", json!({"clauses": "grant(bo, _)."})),
        ("grant(X, S), var(S), q(S)", ":- dynamic q/1. grant(al, _).", "remember", json!({"clauses": "q(db)."})),
        ("current_predicate(X/7), X == p", "", "remember", json!({"clauses": "p(1, 2, 3, 4, 5, 6, 7)."})),
        ("last([a], X)", "last(z, z).", "forget", json!({"pattern": "last(_, _)"})),
        (
            "format(atom(X), '~@', [w]), X == y",
            "w :- p(a) -> write(y) ; true. p(b).",
            "remember",
            json!({"clauses": "p(a)."}),
        ),
    ] {
        let mut server = Project::new().serve();
        server.remember(&format!("{clauses}\nintegrity_violation(X) :- {body}."));
        server.remember(":- enforce(integrity).");
        assert_eq!(server.refused(tool, arguments).kind, "integrity", "{body}");
    }
}

#[test]
fn an_enforcing_memory_that_cannot_be_loaded_lets_no_write_through() {
    let project = Project::local();
    let mut server = project.serve();
    server.call("memories", json!({"action": "create", "name": "policy"}));
    let rule = ":- enforce(integrity).\nintegrity_violation(X) :- default:p(X).";
    server.call("remember", json!({"clauses": rule, "memory": "policy"}));
    project.write(".hornbox/memories/policy/knowledge.pl", "typo(.");
    assert_has(server.refused("remember", json!({"clauses": "p(1)."})).message, &["memory policy", "knowledge.pl"]);
}

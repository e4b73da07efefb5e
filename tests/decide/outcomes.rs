//! What is settled and what is open, for each thing that a rule can do with an unknown.

use serde_json::json;

use super::{decide, each};
use crate::support::{Client, Project, assert_has};

const QUESTIONS: &str = ":- askable((a, b, n(-), m(-), name(-), day(-), edge(+, +), spouse(+, -), age(+, -))).
:- columns(whole(value:integer)).
:- askable(whole(-)).
";

#[test]
fn an_outcome_is_settled_just_when_no_answer_can_change_it() {
    let mut server = Project::new().serve();
    for (outcome, rules) in [
        ("yes", "ok :- a. ok :- \\+ a."),
        ("yes", "ok :- n(N), N > 5. ok :- n(N), N =< 5."),
        ("no", "ok :- n(N), m(M), N + M > 10, N =< 5, M =< 5."),
        ("open", "ok :- n(N), N > 5, N < 6."),
        ("no", "ok :- whole(N), N > 5, N < 6."),
        ("no", "ok :- whole(N), 2 * N =:= 7."),
        ("yes", "ok :- n(N), Tax is max(0, N - 100) / 4, Tax >= 0."),
        ("no", "ok :- n(N), sum_list([N, 1, 2], S), S < N."),
        ("no", "ok :- name(ann), name(N), memberchk(N, [bo, cy])."),
        ("no", "ok :- name(N), N == ann. known_false(name(ann))."),
        ("no", "ok :- day(D), D @> '2026-03-01', D @< '2026-03-02'."),
        ("no", "ok :- day(D), D @< '2026-01-01', parse_time(D, T), parse_time('2026-02-01', U), T > U."),
        ("no", "ok :- day(date(Y, M, _)), Y > 2026, day(date(2020, M, _))."),
        ("no", "ok :- a, !, fail. ok :- a."),
        ("yes", "band(high) :- n(N), N > 9, !. band(low). ok :- once(band(B)), member(B, [low, high])."),
        ("no", "ok :- aggregate_all(count, ( a ; b ), N), N > 2."),
        ("yes", "ok :- findall(X, ( a, X = 1 ; X = 2 ), Xs), last(Xs, 2)."),
        (
            "no",
            ":- table r/1. r(Y) :- r(X), link(X, Y), edge(X, Y). r(1). link(1, 2). link(2, 1). link(3, 4). ok :- r(4).",
        ),
        ("open", "ok :- \\+ spouse(dara, _)."),
        ("yes", "ok :- \\+ spouse(dara, _). known_false(spouse(dara, _))."),
        ("open", "ok :- edge(1, X), edge(1, Y), X \\== Y. edge(1, 2)."),
        ("no", "ok :- edge(1, X), X \\== 2. edge(1, 2). known_false(edge(1, _))."),
        ("open", "ok :- spouse(dara, S), age(S, A), A > 60. age(bo, 30)."),
        ("no", "ok :- n(N), N =< 3, N * 0.1 > 0.3."),
        ("open", ":- decimals(float). ok :- n(N), N =< 3, N * 0.1 > 0.3."),
        ("open", "ok :- a, _ is foo + 1. ok."),
        ("open", ":- table ok/0. ok :- a, tnot(ok)."),
        ("open", "ok :- clause(a, true)."),
        ("no", "ok :- n(N), atom_length(N, 3), fail."),
        ("yes", "ok :- assertz(seen), seen."),
        ("open", "ok :- maplist(edge(1), [2])."),
        ("open", "ok :- maplist([X]>>(\\+ edge(X, X)), [1])."),
        ("open", "ok :- maplist(age, [al, bo], Ages), sum_list(Ages, Sum), Sum > 10."),
        ("open", "ok :- map_list_to_pairs(age, [al], [5-_])."),
        ("yes", "ok :- partition(edge(1), [2, 3], In, Out), append(In, Out, [_, _])."),
        ("open", "ok :- call_with_depth_limit(a, 10, _)."),
        ("open", "ok :- engine_create(x, a, Engine), engine_next(Engine, _)."),
        ("open", "ok :- day(D), parse_time(D, T), parse_time('2026-02-01', T), D \\== '2026-02-01'."),
        ("no", "ok :- day(D), D @> '2026-03-01', D @< '2026-03-03', D \\== '2026-03-02'."),
        ("open", "ok :- edge(X, X). edge(1, 2)."),
        ("open", "ok :- n(N), catch(( _ is N + 1, fail ), _, true)."),
        ("open", "ok :- n(N), _ is 1 / N."),
        ("open", "ok :- day(D), parse_time(D, T), parse_time(\"2026-02-01\", U), T > U."),
        ("no", "r(X) :- link(X, Y), r(Y). link(1, 2). link(2, 1). ok :- a, r(1)."),
        ("yes", "spouse(dara, bo) :- a. known_false(spouse(dara, _)). a. ok :- spouse(dara, bo)."),
    ] {
        let reply = decide(&mut server, "ok", &format!("{QUESTIONS}{rules}"));
        assert_eq!(reply["outcome"], outcome, "{rules}: {reply}");
        assert_eq!(reply["ask"].is_array(), outcome == "open", "{rules}: {reply}");
    }
}

#[test]
fn what_cannot_be_followed_is_open_and_has_its_place() {
    let mut server = Project::new().serve();
    for (rule, why) in [
        ("ok :- n(N), N * N < 0.", "not linear"),
        ("ok :- name(N), atom_length(N, L), L < 0.", "built-in"),
        ("ok :- a, assertz(seen), seen.", "side effect"),
        ("ok :- n(N), down(N). down(N) :- N < 0, M is N - 1, down(M).", "cut short"),
    ] {
        let reply = decide(&mut server, "ok", &format!("{QUESTIONS}{rule}"));
        assert_eq!((&reply["outcome"], each(&reply["ask"], "goal").len()), (&json!("open"), 1), "{rule}: {reply}");
        assert_has(&reply["unsure"][0], &[why, "program:4"]);
    }
    let typo = server.refused("decide", json!({"goal": "ok", "program": format!("{QUESTIONS}ok :- a, agee(x, 1).")}));
    assert_eq!(typo.kind, "unknown_predicate");
}

#[test]
fn an_empty_cell_is_a_question_in_a_small_table_and_in_a_served_one() {
    for cells in ["200000", "0"] {
        let project = Project::new();
        let mut server = Client::start(project.command(&["serve"]).env("HORNBOX_ASSERTED_CELLS", cells));
        project.write("claim.csv", "id,amount,note\nc1,,\nc2,90,\nc3,200,late\n");
        server.call("load", json!({"path": "claim.csv"}));
        server.remember(":- askable(claim{id: +, amount: -}).\npaid(C) :- claim{id: C, amount: A}, A =< 100.");
        let mut outcome = |goal: &str| server.call("decide", json!({"goal": goal}));
        assert_eq!([&outcome("paid(c2)")["outcome"], &outcome("paid(c3)")["outcome"]], ["yes", "no"]);
        assert_eq!(outcome("claim{id: c1, amount: A}, A > 5, A < 6")["outcome"], "open");
        let open = outcome("paid(c1)");
        assert_eq!(
            (each(&open["ask"], "goal"), each(&open["ask"], "replace")),
            (vec!["claim(c1, _, '')"], vec!["claim(c1, '', '')"])
        );
        let yes = &open["scenarios"]["yes"];
        let answered =
            json!({"goal": "paid(c1), claim(c1, X, _)", "program": yes["program"], "without": yes["without"]});
        assert_eq!(server.values_of(answered), ["100"]);
    }
}

#[test]
fn a_question_of_another_memory_or_of_a_module_is_asked_by_its_name() {
    let project = Project::new();
    let mut server = project.serve();
    server.call("memories", json!({"action": "create", "name": "hr"}));
    server.call("remember", json!({"clauses": ":- askable(employed(+)).", "memory": "hr"}));
    project
        .write("tax.pl", ":- module(tax, [resident/1]).\n:- askable(days(+, -)).\nresident(P) :- days(P, N), N > 182.");
    server.call("load", json!({"path": "tax.pl"}));
    let goal = "hr:employed(al), resident(al)";
    assert_eq!(
        each(&server.call("decide", json!({"goal": goal}))["ask"], "goal"),
        ["hr:employed(al)", "tax:days(al, _)"]
    );
    server.remember("tax:days(al, 200).");
    let revision = server.call("remember", json!({"clauses": "employed(al).", "memory": "hr"}))["revision"].take();
    let decided = server.call("decide", json!({"goal": goal}));
    assert_eq!([&decided["outcome"], &decided["revision"]], [&json!("yes"), &revision]);
    server.call("forget", json!({"pattern": "employed(_)", "memory": "hr"}));
    assert_eq!(server.call("decide", json!({"goal": goal, "at": revision})), decided);
}

#[test]
fn lists_and_groups_with_unknown_items_are_followed() {
    let mut server = Project::new().serve();
    let program =
        ":- askable(weight(+, -)). :- askable(bags(+, -)). bag(al, b1). bag(al, b2). bag(bo, b3). weight(b1, 30).
        heavy(W) :- W > 23.
        weights(P, All) :- findall(W, ( bag(P, B), weight(B, W) ), All).
        count([], 0). count([W|T], N) :- ( heavy(W) -> count(T, M), N is M + 1 ; count(T, N) ).";
    for (goal, outcome) in [
        ("weights(al, _L), include(heavy, _L, [_|_])", "yes"),
        ("weights(al, _L), msort(_L, [_, _M]), _M < 30", "no"),
        ("weights(al, _L), list_to_set(_L, [_])", "open"),
        ("aggregate(count, _B^_W^( bag(P, _B), weight(_B, _W), _W - _W < 1 ), 2)", "yes"),
        ("setof(_B, _W^( bag(al, _B), weight(_B, _W), heavy(_W) ), [b1|_])", "yes"),
        ("bags(al, _L), include(heavy, _L, _H), sort(_H, _S), length(_S, 2)", "open"),
        ("bags(al, _L), count(_L, 2)", "open"),
    ] {
        let reply = decide(&mut server, goal, program);
        assert_eq!(
            (&reply["outcome"], reply["ask"].is_array()),
            (&json!(outcome), outcome == "open"),
            "{goal}: {reply}"
        );
    }
}

#[test]
fn a_search_that_runs_out_of_time_still_asks() {
    let program = ":- askable(n(-)). spin(0). spin(N) :- N > 0, n(_), between(1, inf, _), fail.";
    let reply =
        Project::new().serve().call("decide", json!({"goal": "spin(1)", "program": program, "timeout_ms": 1000}));
    assert_eq!([&reply["outcome"], &reply["ask"][0]["goal"]], ["open", "n(_)"]);
}

#[test]
fn a_whole_number_moves_by_fractions_only_where_the_rules_have_them() {
    let mut server = Project::new().serve();
    let program = ":- changeable(n/2). n(x, 40).";
    for (goal, change) in [("n(x, _N), _N + 6.02 =< 36.12", "n(x, 30.1)."), ("n(x, _N), _N * 2 < 61", "n(x, 30).")] {
        assert_eq!(decide(&mut server, goal, program)["changes"][0]["program"], change);
    }
}

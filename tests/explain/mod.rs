//! `explain` and `check`.

mod agreement;
mod check;
mod folds;
mod manual;

use serde_json::json;

use crate::support::{Client, Project, assert_has};

fn explained(server: &mut Client, goal: &str, program: &str) -> String {
    let reply = server.call("explain", json!({"goal": goal, "program": program}));
    format!("{}\n{}", reply["status"].as_str().unwrap(), reply["explanation"].as_str().unwrap())
}

#[test]
fn proofs_reach_through_every_kind_of_call() {
    let mut server = Project::new().serve();
    let program = ":- use_module(library(clpfd)).\nn(1).\nn(2).\nbig(X) :- ( X > 1 -> true ; fail ).\n\
                   word --> [a], rest.\nrest --> [].\nsmall(X), X < 2 => n(X).\n\
                   :- table best(_, max).\nbest(k, X) :- n(X).\nhalf(X, Y) :- X #= 2 * Y.";
    for (goal, steps) in [
        ("findall(X, n(X), _)", &["  ✓ n(1)  [program:2]\n  ✓ n(2)  [program:3]"][..]),
        ("forall(n(X), X > 0)", &["n(2)", "2>0"]),
        ("bagof(X, (n(X), n(Y)), _), Y == 2", &["n(2)"]),
        ("maplist([X]>>n(X), [2])", &["n(2)  [program:3]"]),
        ("G = big, call(G, 2)", &["big(2)  [program:4]", "2>1"]),
        ("catch((n(X), throw(X)), 1, n(2))", &["caught(1)", "n(2)"]),
        ("( n(3) -> true ; n(1) )", &["\\+n(3)", "n(1)"]),
        ("phrase(word, [a])", &["word([a], [])  [program:5]", "rest([], [])"]),
        ("small(1)", &["1<2", "n(1)"]),
        ("best(k, X)", &["best(k, 2)  [program:9]", "n(2)"]),
        ("half(8, Y)", &["8#=2*4"]),
        ("assertz((n(3) :- n(1))), n(3)", &["✓ n(3)\n    ✓ n(1)"]),
    ] {
        let text = explained(&mut server, goal, program);
        assert!(text.starts_with("true"), "{goal}: {text}");
        assert_has(text, steps);
    }
}

#[test]
fn failures_name_the_goal_its_values_and_what_is_near() {
    let mut server = Project::new().serve();
    let program = "age(al, 30).\nold(P) :- age(P, A), A * 2 > 100.\ngrade(N, G) :- N > 90, !, G = a.\ngrade(_, b).\n\
                   ok(P) :- vip(P).\nok(P) :- age(P, A), A > 18, A < 20.\nvip(zed).";
    for (goal, parts) in [
        ("old(al)", &["✗ 30*2>100  (in fact 60=<100)"][..]),
        ("old('Al')", &["age('Al', _)  (no clause matches)\n      nearest: age(al, 30)"]),
        ("grade(95, b)", &["a cut that rules out the later clauses"]),
        ("ok(al)", &["✗ ok(al)\n  tried: ok(P) :- age(P, A), A>18, A<20  [program:6]"]),
        ("\\+ age(al, _)", &["blocks it", "age(al, 30)"]),
        ("forall(age(P, _), vip(P))", &["a case against it", "vip(al)"]),
        ("aggregate_all(count, age(_, _), 2)", &["in fact", ",1)"]),
    ] {
        let text = explained(&mut server, goal, program);
        assert!(text.starts_with("false"), "{goal}: {text}");
        assert_has(text, parts);
    }
}

#[test]
fn a_goal_that_writes_or_matches_no_rule_is_explained_as_it_ran() {
    let mut server = Project::new().serve();
    let program = "balance(3).\nwithdraw(N) :- retract(balance(B)), B >= N.\nonly(1) => true.";
    assert_has(explained(&mut server, "withdraw(5)", program), &["✓ retract(balance(3))", "✗ 3>=5"]);
    assert_has(server.refused("explain", json!({"goal": "only(2)", "program": program})).message, &["No rule matches"]);
}

#[test]
fn a_repeat_is_shown_once_and_a_fold_can_be_explained() {
    let mut server = Project::new().serve();
    let doubling = "d(0).\nd(N) :- N > 0, M is N - 1, d(M), d(M).";
    let text = explained(&mut server, "d(16)", doubling);
    assert_eq!((text.matches("✓ d(15)").count(), text.matches("14 is 15-1").count()), (2, 1), "{text}");
    let fold = text.lines().find(|line| line.contains("(folded)")).unwrap();
    let goal = fold.split_whitespace().nth(1).unwrap();
    assert_has(explained(&mut server, goal, doubling), &["true", "d(0)"]);

    let wide = "w(0).\nw(N-K) :- K > 0, J is K - 1, forall(between(1, 8, M), w((N+M)-J)).\nw(_-0).";
    assert!(explained(&mut server, "w(a-4)", wide).len() < 16_000);
}

#[test]
fn assumptions_are_named_through_folds_and_memories_and_what_ifs_apply() {
    let mut server = Project::new().serve();
    server.call("memories", json!({"action": "create", "name": "hr"}));
    server.call("remember", json!({"clauses": "staff(al).", "memory": "hr", "source": "form", "assumption": "hired"}));
    server.remember("a(X) :- b(X). b(X) :- c(X). c(X) :- hr:staff(X).");
    assert_has(explained(&mut server, "a(al)", ""), &["hr:staff(al)  [form, assuming hired]"]);
    let folded = server.call("explain", json!({"goal": "a(al)", "depth": 1, "format": "json"}));
    assert_eq!(
        (&folded["tree"]["children"][0]["kind"], &folded["tree"]["assumptions"]),
        (&json!("folded"), &json!(["hired"]))
    );
    for what_if in [json!({"goal": "a(al)", "without": "c(_) :- _"}), json!({"goal": "a(al)", "at": "1"})] {
        assert_eq!(server.call("explain", what_if)["status"], "false");
    }
}

#[test]
fn text_stays_text_in_a_diagram() {
    let arguments = json!({"goal": "p(_)", "program": "p('\"]; click n0 <script>\\n').", "format": "mermaid"});
    let diagram = Project::new().serve().call("explain", arguments)["explanation"].take();
    let node = diagram.as_str().unwrap().lines().nth(1).unwrap();
    assert_eq!((node.matches('"').count(), node.contains(['<', '>'])), (2, false), "{node}");
}

#[test]
fn an_answer_that_a_table_summed_is_explained_by_its_parts() {
    let mut server = Project::new().serve();
    let program = ":- table p(_, sum).\np(a, 1).\np(a, 2).\np(b, 5).";
    assert_eq!(
        explained(&mut server, "p(a, X)", program),
        "true\n✓ p(a, 3)\n  ✓ p(a, 1)  [program:2]\n  ✓ p(a, 2)  [program:3]"
    );
}

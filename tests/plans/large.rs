//! With no setting, over tables too large for Prolog to get through in time.

use serde_json::json;

use crate::support::{Client, Project, assert_has};

const NODES: usize = 60_000;
const REACH: &str = ":- table reach/2. reach(A, B) :- edge(A, B). reach(A, C) :- edge(A, B), reach(B, C).";

/// A ring with a second edge from each node, and the nodes -1 and -2, which only lead into it.
fn graph(project: &Project) -> Client {
    let edges = (0..NODES).map(|node| format!("{node},{}\n{node},{}\n", (node + 1) % NODES, node * 2 % NODES));
    project.write("edge.csv", format!("source,target\n{}-1,0\n-2,-1\n", String::from_iter(edges)));
    let mut server = project.serve();
    server.call("load", json!({"path": "edge.csv"}));
    server
}

#[test]
fn a_lookup_is_left_to_prolog() {
    let project = Project::new();
    let mut server = graph(&project);
    // Where the engine's heartbeat falls depends on the inferences before it.
    for before in 0..80 {
        let goal = format!(
            "forall(between(1, {}, _), true), findall(_B, edge(5, _B), _), flag(hornbox_plans, X, X)",
            13 * before
        );
        assert_eq!(server.values(&goal), ["0"]);
    }
}

#[test]
fn a_closure_is_asked_from_either_end_and_proved() {
    let project = Project::new();
    let mut server = graph(&project);
    server.remember(REACH);
    let count = |server: &mut Client, goal: &str, mut more: serde_json::Value| {
        more["goal"] = json!(format!("aggregate_all(count, {goal}, X)"));
        server.values_of(more)[0].parse::<usize>().unwrap()
    };
    assert_eq!(count(&mut server, "reach(7, _)", json!({})), NODES);
    assert_eq!(count(&mut server, "reach(_, 7)", json!({})), NODES + 2);
    assert_eq!(count(&mut server, "reach(-2, _)", json!({"without": "edge(-1, _)"})), 1);
    assert_eq!(count(&mut server, "reach(_, -2)", json!({"program": "edge(5, -2)."})), NODES + 2);

    assert_eq!(server.values("member(X, [5, -1]), reach(2, X)"), ["5"]);
    assert_eq!(server.call("query", json!({"goal": "reach(2, 3)"}))["status"], "true");
    assert_eq!(server.call("decide", json!({"goal": "reach(2, 3), \\+ reach(2, -1)"}))["outcome"], "yes");

    let proof = server.call("explain", json!({"goal": "reach(-2, 3)"}));
    assert_has(&proof["explanation"], &["edge(-2, -1)", "edge(-1, 0)", "edge(0, 1)", "edge(2, 3)", "edge.csv:"]);
    let saved = server.call("save_answers", json!({"goal": "reach(-2, To)", "name": "all.csv"}));
    assert_eq!(saved["rows"], NODES + 1);
    let changed = server.call("diff", json!({"goal": "reach(From, 7)", "without": "edge(-1, _)"}));
    assert_has(changed, &["-1", "-2"]);
}

#[test]
fn the_shortest_path_is_proved_by_its_own_edges() {
    let project = Project::new();
    let mut server = graph(&project);
    server.remember(":- table hops(_, min). hops(-2, 0). hops(B, N) :- hops(A, M), edge(A, B), N is M + 1.");
    assert_eq!(server.values("hops(8, X)"), ["6"]);
    let proof = server.call("explain", json!({"goal": "hops(8, X)"}));
    assert_has(&proof["explanation"], &["hops(8, 6)", "hops(4, 5)", "edge(4, 8)"]);
}

#[test]
fn pages_go_on_in_prologs_order_when_a_plan_takes_over() {
    let project = Project::new();
    let mut server = graph(&project);
    let mut reply = server.call("query", json!({"goal": "edge(X, _B), 0 =:= (X + _B) mod 9001", "limit": 2}));
    let mut found = Vec::new();
    loop {
        found
            .extend(reply["answers"].as_array().unwrap().iter().map(|answer| answer["X"].as_str().unwrap().to_owned()));
        if reply["more"] != true {
            break;
        }
        reply = server.call("query", json!({"cursor": reply["cursor"]}));
    }
    let edges = (0..NODES).flat_map(|node| [(node, (node + 1) % NODES), (node, node * 2 % NODES)]);
    assert_eq!(found, Vec::from_iter(edges.filter(|(a, b)| (a + b) % 9001 == 0).map(|(a, _)| a.to_string())));
}

#[test]
fn a_small_table_is_planned_with_what_it_has_lost_and_gained() {
    let project = Project::new();
    let mut server = graph(&project);
    server.remember("marked(7).");
    project.write("marked.csv", format!("node\n{}", String::from_iter((0..2000).map(|node| format!("{node}\n")))));
    server.call("load", json!({"path": "marked.csv"}));
    let goal = "aggregate_all(count, (edge(_A, _), marked(_A)), X)";
    assert_eq!(server.values(goal), ["4002"]);
    assert_eq!(server.values_of(json!({"goal": goal, "program": "marked(-1)."})), ["4003"]);
    for (hidden, count) in [("marked(5)", "4000"), ("marked(0)", "4000"), ("marked(7)", "3998")] {
        assert_eq!(server.values_of(json!({"goal": goal, "without": hidden})), [count]);
    }
    assert_eq!(server.values(&format!("retract(marked(5)), asserta(marked(-1)), {goal}")), ["4001"]);
}

#[test]
fn a_missing_cell_is_an_error_that_names_its_place() {
    let project = Project::new();
    let rows = (0..120_000).map(|row| format!("{row},{}\n", if row == 100_000 { "" } else { "0.10" }));
    project.write("sale.csv", format!("id,amount\n{}", String::from_iter(rows)));
    let mut server = project.serve();
    server.call("load", json!({"path": "sale.csv"}));
    let refusal = server.refused("query", json!({"goal": "aggregate_all(sum(A * 3), sale{amount: A}, X)"}));
    assert_has(refusal.message, &["amount", "sale.csv:100002", "missing"]);
    assert_eq!(server.values("aggregate_all(sum(_A * 3), (sale{amount: _A}, \\+ missing(_A)), X)"), ["35999.7"]);
}

#[test]
fn a_stopped_goal_is_told_what_kept_it_from_a_plan() {
    let project = Project::new();
    let mut server = graph(&project);
    let program = "far(A, A). far(A, C) :- edge(A, B), B > A, far(B, C).
                   noisy(A, D) :- edge(A, _), nb_setval(last, A), edge(_, D).";
    for (goal, cause) in [("far(_, _)", "is not tabled"), ("noisy(_, _)", "nb_setval(last,_)` in noisy/2")] {
        let goal = format!("aggregate_all(count, {goal}, X)");
        let refusal = server.refused("query", json!({"goal": goal, "program": program, "timeout_ms": 1500}));
        assert_has(refusal.message, &[cause]);
    }
}

#[test]
fn a_plan_keeps_to_the_limits_of_its_call() {
    let project = Project::new();
    drop(graph(&project));
    let mut server = project.serve_with(&["--memory-limit-mb", "128"]);
    let endless = "aggregate_all(sum(A * D), (edge(A, _), edge(_, D), edge(E, _), A + D =\\= E), X)";
    assert_eq!(server.refused("query", json!({"goal": endless, "timeout_ms": 300})).kind, "time_limit");
    let all_pairs = json!({"goal": "aggregate_all(count, reach(_, _), X)", "program": REACH, "timeout_ms": 50_000});
    let refusal = server.refused("query", all_pairs);
    assert!(["memory_limit", "depth_limit"].contains(&&*refusal.kind), "{}", refusal.message);
    assert_eq!(server.values("edge(-2, X)"), ["-1"]);
}

#[test]
fn a_plan_that_a_goal_makes_up_is_checked() {
    let project = Project::new();
    let mut server = graph(&project);
    let plans = [
        "cells(1, table, 999, 2, 0)",
        "cells(0, 1, 2, none, 1, 1, 2, v, 0, v, 7, 0)",
        "cells(-1)",
        "cells(0, 99999999999)",
    ];
    for plan in plans {
        let goal = format!(
            "hornbox_shim:ask_host(ask(rules, goal), none, {plan}, _), \
             hornbox_shim:ask_host(ask(solve, first, ordered, all, 0), none, cells(0, 0, 0), [all|_])"
        );
        assert_ne!(server.raw("query", json!({"goal": goal}))["structuredContent"]["status"], "true", "{plan}");
    }
    assert_eq!(server.values("edge(-2, X)"), ["-1"]);
}

#[test]
fn a_counting_constraint_holds_at_its_boundary() {
    let project = Project::new();
    let mut server = project.serve();
    server.remember(&String::from_iter((0..999).map(|seat| format!("seat({seat}). "))));
    server.remember(":- enforce(integrity). integrity_violation(full) :- aggregate_all(count, seat(_), N), N > 1000.");
    server.remember("seat(a).");
    assert_eq!(server.refused("remember", json!({"clauses": "seat(b)."})).kind, "integrity");
    let counted =
        json!({"goal": "aggregate_all(count, seat(_), X)", "without": "seat(a)", "program": "seat(c). seat(c)."});
    assert_eq!(server.values_of(counted), ["1001"]);
}

#[test]
fn decimals_stay_exact_wherever_a_plan_takes_over() {
    let project = Project::new();
    let mut server = graph(&project);
    for before in 0..12 {
        let sum = "aggregate_all(sum(_R), ( edge(_A, _), rounded(_A * 0.175, 2, _R) ), _S)";
        let goal = format!("forall(between(1, {before}, _), true), {sum}, ( float(_S) -> X = float ; X is 1 / 20 )");
        assert_eq!(server.values(&goal), ["0.05"]);
    }
}

#[test]
fn a_plan_may_take_over_while_a_proof_is_being_prepared() {
    let mut server = Project::new().serve();
    server.remember(&String::from_iter((0..3000).map(|number| format!("t({number}). "))));
    server.remember("t(X) :- X = 3. high(X) :- t(X), X > 2998.");
    assert_has(server.call("explain", json!({"goal": "high(_)"})), &["✓ high(2999)"]);
}

//! Each limit, just under and just over. No goal can catch one or outlast it.

use serde_json::json;

use crate::support::{Project, assert_has};

#[test]
fn time() {
    let mut server = Project::new().serve();
    assert_eq!(server.values_of(json!({"goal": "sleep(0.2), X = 1", "timeout_ms": 5000})), ["1"]);
    let over = server.refused("query", json!({"goal": "sleep(0.2), X = 1", "timeout_ms": 150}));
    assert_eq!((&*over.kind, &over.reply["status"]), ("time_limit", &json!("stopped")));

    server.call("query", json!({"goal": "true", "timeout_ms": 50_000}));
    assert_eq!(server.refused("query", json!({"goal": "true", "timeout_ms": 50_001})).kind, "invalid_argument");
}

#[test]
fn no_runaway_outlasts_the_time_limit() {
    let mut server = Project::new().serve();
    for (goal, program) in [
        ("repeat, fail", ""),
        ("r", "r :- catch((repeat, fail), _, r)."),
        ("sleep(100000)", ""),
        ("X is 7**(10**8), X < 0", ""),
        ("setup_call_cleanup((repeat, fail), true, true)", ""),
        ("on_signal(usr1, _, throw), repeat, catch((repeat, fail), _, fail)", ""),
        ("engine_create(_, (repeat, fail), E), engine_next(E, _)", ""),
        ("repeat, write(x), fail", ""),
        ("true", ":- repeat, fail."),
    ] {
        let error = server.refused("query", json!({"goal": goal, "program": program, "timeout_ms": 100}));
        assert_eq!(error.kind, "time_limit", "{goal}: {}", error.message);
    }
    assert_eq!(server.values("X is 1 + 1"), ["2"]);
}

#[test]
fn a_stopped_goal_keeps_its_answers_and_says_where_it_was() {
    let program = "n(1).\nn(X) :- between(1, inf, X), X < 0.";
    let arguments = json!({"goal": "n(X), write(X)", "program": program, "timeout_ms": 1000});
    let error = Project::new().serve().refused("query", arguments);
    assert_eq!((&error.reply["answers"], &error.reply["output"]), (&json!([{"X": "1"}]), &json!("1")));
    assert_has(error.message, &["n/1 (program:2)", "Nothing was lost"]);
}

#[test]
fn memory() {
    let project = Project::new();
    let mut server = project.serve_with(&["--memory-limit-mb", "128"]);
    let hoard = |megabytes: u32| {
        format!(
            "format(atom(_A), '~*c', [1048576, 0'x]), \
             catch(forall(between(1, {megabytes}, _N), (atom_concat(_A, _N, _B), assertz(kept(_B)))), _, true), X = done"
        )
    };
    // The engine itself takes about 30 MiB.
    assert_eq!(server.values(&hoard(85)), ["done"]);
    assert_eq!(server.refused("query", json!({"goal": hoard(105)})).kind, "memory_limit");
}

#[test]
fn an_endless_recursion_cannot_be_caught_and_is_named() {
    let project = Project::new();
    let mut server = project.serve_with(&["--memory-limit-mb", "256"]);
    let program = "path(X, Y) :- path(X, Z), edge(Z, Y).\nedge(a, b).";
    let error = server.refused("query", json!({"goal": "catch(path(a, _), _, fail)", "program": program}));
    assert_eq!(error.kind, "depth_limit");
    assert_has(error.message, &[":- table path/2."]);
}

#[test]
fn term_nesting() {
    let mut server = Project::new().serve();
    let nested = |depth: u32| {
        json!({
            "program": "deep(0, a) :- !.\ndeep(N, f(T, x)) :- M is N - 1, deep(M, T).",
            "goal": format!(
                "deep({depth}, _T), catch((term_to_atom(_T, _A), term_to_atom(_U, _A), assertz(k(_U)), k(_T)), _, fail), X = ok"
            ),
        })
    };
    assert_eq!(server.values_of(nested(10_000)), ["ok"]);
    assert_eq!(server.refused("query", nested(300_000)).kind, "depth_limit");
    assert_eq!(server.values("atom_length(abc, X)"), ["3"]);
}

#[test]
fn output() {
    let mut server = Project::new().serve();
    let mut print = |count: usize| server.call("query", json!({"goal": format!("tab({count})")}));
    let (under, over) = (print(16_384), print(16_385));
    assert_eq!(under["output"].as_str().unwrap().len(), 16_384);
    assert_eq!((under.get("warnings"), &over["output"]), (None, &under["output"]));
    assert_has(&over["warnings"], &["output is cut"]);
}

#[test]
fn one_value() {
    let mut server = Project::new().serve();
    let mut atom =
        |length: usize| server.call("query", json!({"goal": format!("format(atom(X), '~*c', [{length}, 0'x])")}));
    let (under, over) = (atom(16_000), atom(16_001));
    assert_eq!((&under["answers"][0]["X"], under.get("warnings")), (&json!("x".repeat(16_000)), None));
    assert_eq!(over["answers"][0]["X"], "x".repeat(16_000) + "…");
    assert_has(&over["warnings"], &["X is too long"]);

    let doubling = "numlist(1, 200, _L), foldl([_, T, f(T, T)]>>true, _L, a, X)";
    assert!(server.values(doubling)[0].ends_with('…'));
}

#[test]
fn text_in_a_call() {
    let mut server = Project::new().serve();
    let of_size = |size: usize| json!({"goal": "true", "program": " ".repeat(size - 4)});
    assert_eq!(server.call("query", of_size(8 << 20))["status"], "true");
    assert_eq!(server.refused("query", of_size((8 << 20) + 1)).kind, "size_limit");
}

#[test]
fn goals_past_the_number_that_may_run_wait_their_turn() {
    let mut server = Project::new().serve();
    let goal = "get_time(Start), sleep(1), get_time(End)";
    let calls: Vec<u64> = (0..40).map(|_| server.begin("query", json!({"goal": goal, "values": "json"}))).collect();
    let span = |call| {
        let answer = server.wait(call)["structuredContent"]["answers"][0].take();
        answer["Start"].as_f64().unwrap()..answer["End"].as_f64().unwrap()
    };
    let spans: Vec<_> = calls.into_iter().map(span).collect();
    let at_once = spans.iter().map(|one| spans.iter().filter(|other| other.contains(&one.start)).count()).max();
    assert!(at_once <= Some(32), "{at_once:?} goals ran at once");
}

//! Compiled arithmetic and static code happen, and cannot be told from what they replace.

use serde_json::{Value, json};

use crate::support::{Client, Project};

/// A rule that is asserted is never compiled specially, and its predicate is never static.
fn both_ways(server: &mut Client, goal: &str, rule: &str) -> Value {
    let mut ask =
        |program: String| server.raw("query", json!({"goal": goal, "program": program}))["structuredContent"].take();
    let [loaded, asserted] = [ask(format!("{rule}.")), ask(format!(":- assertz(({rule}))."))];
    for part in ["status", "answers"] {
        assert_eq!(loaded[part], asserted[part], "{rule} ?- {goal}");
    }
    loaded
}

#[test]
fn compiled_arithmetic_gives_the_same_answers_errors_and_clauses() {
    let bodies = [
        "A > 0, X is A * B",
        "A * A =< B, X = small ; A =:= B, X = same ; C is A - 1, X is C // B",
        "( A < B -> X is A / B ; \\+ A >= B + 1, X is sqrt(A) ** B )",
        "C is A + 1, C =\\= B, 3 is B + C, X = three",
        "X is A + Unbound + B, Unbound = 1",
        "X is nothing(A) + B",
        "X is \"a\" + [A] + B",
        "Y = Y, var(Z), Z == Z, true, X is max(A, B)",
        "A > 0, call(B), X = called",
    ];
    let values = "[_, a, 0, -2, 3, 1.0e308, 1r3, 100000000000000000000, 1 + 2, \"ab\"]";
    let mut server = Project::new().serve();
    for body in bodies {
        let program = format!("p(A, B, X) :- {body}");
        let each = "catch(findall(_X, p(_A, _B, _X), _R), error(_F, _), _R = _F)";
        let goal = format!("findall(_R, (member(_A, {values}), member(_B, [_, b, 0, 2, 2.0]), {each}), X)");
        assert_eq!(both_ways(&mut server, &goal, &program)["status"], "true");
        both_ways(&mut server, "clause(p(A, B, C), X)", &program);
    }
    both_ways(&mut server, "catch(p(a), error(_, context(X, _)), true)", "p(A) :- A > 0, 5 > A.");
}

#[test]
fn stored_arithmetic_is_compiled_until_a_goal_counts_or_traces_calls() {
    let mut server = Project::new().serve();
    server.remember("double(A, X) :- A > 0, X is A * 2.");
    let is_compiled = "clause(double(_, _), _, _Ref), '$fetch_vm'(_Ref, 1, _, X)";
    assert_eq!(server.values(is_compiled), ["a_enter"]);
    assert_eq!(server.values("call_with_depth_limit(double(1, _), 1, X)"), ["depth_limit_exceeded"]);
    let traced = server.call("query", json!({"goal": "trace, double(2, X)"}));
    assert!(traced["output"].as_str().unwrap().contains("4 is 2*2"), "{traced}");
    assert_eq!(server.values(is_compiled), ["a_enter"]);
}

#[test]
fn a_goal_can_change_a_loaded_predicate_in_any_way() {
    let changes = [
        ("assertz(colour(green))", ""),
        ("paint", "paint :- user:assertz(colour(green))."),
        ("_Fact = colour(green), assertz(_Fact)", ""),
        ("assertz((colour(_C) :- _C = green))", ""),
        ("maplist(assertz, [colour(green)])", ""),
        ("maplist([_C]>>assertz(colour(_C)), [green])", ""),
        ("step(_Goal), _Goal", "step(assertz(colour(green)))."),
        ("term_to_atom(_Goal, 'assertz(colour(green))'), findall(x, _Goal, _)", ""),
        ("phrase(paint, [])", "paint --> { assertz(colour(green)) }."),
        ("format(\"~@\", [assertz(colour(green))])", ""),
        ("assertz(colour(green), _)", ""),
        ("clause(colour(blue), true, _Ref), erase(_Ref)", "colour(blue). colour(green)."),
        ("print(x)", "user:portray(x) :- assertz(colour(green))."),
        ("nb_getval(later, now)", ":- freeze(V, assertz(colour(green))), nb_setval(later, V)."),
        ("call_with_time_limit(9, assertz(colour(green)))", ""),
    ];
    let project = Project::new();
    project.write("colours.pl", "colour(red).");
    let mut server = project.serve();
    server.call("load", json!({"path": "colours.pl"}));
    assert_eq!(server.values("predicate_property(colour(_), static), X = yes"), ["yes"]);
    for (change, program) in changes {
        let goal = format!("{change}, findall(_X, colour(_X), X)");
        assert_eq!(server.values_of(json!({"goal": goal, "program": program})), ["[red,green]"], "{change}");
    }
    assert_eq!(server.values("colour(X)"), ["red"]);
}

#[test]
fn a_shared_table_is_not_kept_if_it_depends_on_more_than_clauses() {
    let project = Project::local();
    let mut server = project.serve();
    server.remember(
        ":- table (now/1, die/1, line/1, r/1) as shared. :- dynamic e/1. e(1). r(X) :- e(X).
         now(T) :- get_time(T). die(X) :- random(X). line(X) :- read_file_to_terms('/memories/default/x.txt', [X], []).",
    );
    let mut seen = std::collections::HashSet::new();
    for round in 0..4 {
        project.write(".hornbox/memories/default/x.txt", format!("{round}."));
        seen.extend(["now(X)", "die(X)", "line(X)"].map(|goal| server.values(goal).remove(0)));
        assert_eq!(server.values("r(X)"), ["1"]);
    }
    assert_eq!(seen.len(), 12);
    assert_eq!(server.values("snapshot((assertz(e(2)), aggregate_all(count, r(_), X)))"), ["2"]);
}

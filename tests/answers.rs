//! What `query` answers: exact values, constraints, truth, output and warnings.

use serde_json::json;

use crate::support::{Project, assert_has};

#[test]
fn values_read_back_as_the_same_term() {
    let mut server = Project::new().serve();
    let terms = r#"['Mary Ann', "a\nb", 'it''s', [a|b], f(;), (a:-b,c), - 1, 1-(-1), '$VAR'(1), [], '[]',
                    {x}, 0.1, 1.0e100, 1r3, 123456789012345678901234567890, 'Ωμέγα🙂', (a,b), -(-(a))]"#;
    let values = server.values(&format!("member(X, {terms})"));
    let same = format!("[{}] == {terms}, X = same", values.join(", "));
    assert_eq!(server.values(&same), ["same"]);
}

#[test]
fn unbound_and_hidden_variables_are_left_out_but_sharing_is_shown() {
    let reply = Project::new().serve().call("query", json!({"goal": "A = B, _C = 1, D = f(E, F, F, _)"}));
    assert_eq!(reply["answers"], json!([{"B": "A", "D": "f(E,F,F,_)"}]));
}

#[test]
fn cyclic_values_are_equations() {
    let reply = Project::new().serve().call("query", json!({"goal": "X = f(X), Y = g(_Z), _Z = h(_Z)"}));
    assert_eq!(reply["answers"], json!([{"X": "f(X)", "Y": "g(_A)", "_constraints": ["_A=h(_A)"]}]));
}

#[test]
fn residual_constraints_come_with_the_answer() {
    let mut server = Project::new().serve();
    let chr = ":- use_module(library(chr)).\n:- chr_constraint n/1.\nn(A) \\ n(B) <=> A =< B | true.";
    for (goal, program, constraints) in [
        ("N #> 3, N #< 7", ":- use_module(library(clpfd)).", "N in 4..6"),
        ("dif(N, a)", "", "dif(N,a)"),
        ("{N > 2 * 3}", ":- use_module(library(clpq)).", "{N>6}"),
        ("n(4), n(2)", chr, "n(2)"),
    ] {
        let reply = server.call("query", json!({"goal": goal, "program": program}));
        assert_eq!(reply["answers"], json!([{"_constraints": [constraints]}]), "{goal}");
    }
}

#[test]
fn json_values_are_plain_only_where_that_is_exact() {
    let goal = r#"X = [a, "a", 1, 1.0, f(Y), _{k: []}], B is 2**53, R is 1r3, I is inf"#;
    let reply = Project::new().serve().call("query", json!({"goal": goal, "values": "json"}));
    let expected = json!({
        "X": ["a", {"string": "a"}, 1, 1.0, {"functor": "f", "args": [{"variable": "Y"}]}, {"dict": {"k": []}}],
        "B": {"integer": "9007199254740992"},
        "R": {"rational": "1r3"},
        "I": {"float": "1.0Inf"},
    });
    assert_eq!(reply["answers"], json!([expected]));
}

#[test]
fn undefined_answers_are_marked() {
    let mut server = Project::new().serve();
    let program = ":- table p/1.\np(1) :- tnot(p(1)).\np(2).";
    let reply = server.call("query", json!({"goal": "p(1)", "program": program}));
    assert_eq!(reply["status"], "undefined");
    let reply = server.call("query", json!({"goal": "member(X, [1,2]), p(X)", "program": program}));
    assert_eq!(reply["status"], "true");
    assert_eq!(reply["answers"], json!([{"X": "1", "_truth": "undefined"}, {"X": "2"}]));
}

#[test]
fn programs_load_as_scripts_are_written() {
    let mut server = Project::new().serve();
    for program in [
        "```prolog\np(1).\n```",
        "p(1)",
        "user:p(1).",
        "p(1) % no stop",
        "p(1). % a comment after it",
        ":- module(m, [p/1, op(200, xfy, of)]).\np(X) :- _ of X = a of 1.",
        ":- initialization(main).\nmain :- assertz(p(1)), halt.",
        "term_expansion(q(X), p(X)).\nq(1).",
        ":- if(fail).\np(0).\n:- elif(true).\np(1).\n:- else.\np(2).\n:- endif.",
        "p(X), var(X) => X = 1.\np(_) => fail.",
        "c(0).\np(X) :- retract(c(N)), X is N + 1.",
        "p(X) :- X = _{a: 1}.a.",
        ":- use_module(library(http/json)).\np(X) :- atom_json_term('[1]', [X], []).",
    ] {
        assert_eq!(server.values_of(json!({"goal": "p(X)", "program": program})), ["1"], "{program}");
    }
}

#[test]
fn a_library_name_can_be_shadowed_whatever_ran_before() {
    let mut server = Project::new().serve();
    for (before, name) in [
        ("", "last(X, _)"),
        (":- last([a], _).", "last(X, _)"),
        (":- use_module(library(lists), [last/2]).", "last(X, _)"),
        (":- succ(1, _).", "succ(X, _)"),
        ("", "string(X)"),
    ] {
        let program = format!("{before}\np(X) :- X = mine, {name}.\n{}.", name.replace('X', "mine"));
        let reply = server.call("query", json!({"goal": "p(X)", "program": program}));
        assert_eq!(reply["answers"], json!([{"X": "mine"}]), "{program}");
        assert_has(&reply["warnings"], &["now hides"]);
    }
}

#[test]
fn warnings_name_singletons_and_changes_that_do_not_last() {
    let arguments = json!({"goal": "assertz(q(1)), op(200, xfx, of)", "program": "\np(Name) :- q(Nmae)."});
    let reply = Project::new().serve().call("query", arguments);
    assert_has(&reply["warnings"], &["program:2: singleton variable Name, Nmae", "`remember`", "op/3"]);
}

#[test]
fn output_is_captured_from_both_streams() {
    let goal = r#"write(é), format(user_error, "~w", [b]), nl"#;
    let reply = Project::new().serve().call("query", json!({"goal": goal}));
    assert_eq!(reply, json!({"status": "true", "answers": [{}], "more": false, "output": "éb\n"}));
}

#[test]
fn each_call_has_its_own_state_and_random_numbers() {
    let mut server = Project::new().serve();
    server.call("query", json!({"goal": "assertz(left(1)), nb_setval(k, 1), op(700, xfx, likes)"}));
    assert!(server.values("current_predicate(left/X) ; nb_current(k, X) ; current_op(X, _, likes)").is_empty());
    assert_ne!(server.values("X is random(10**15)"), server.values("X is random(10**15)"));
}

#[test]
fn an_integer_from_big_number_arithmetic_unifies_with_its_equal() {
    let goal = "between(0, 70, _Bits), member(_Step, [-1, 0, 1]), member(_Sign, [-1, 1]), \
        _Value is _Sign * (2 ^ _Bits + _Step), number_codes(_Value, _Text), number_codes(X, _Text), \
        member(_Sum, [X * 2 ^ 80 // 2 ^ 80, X * 3 * 1r3, X + 2 ^ 80 - 2 ^ 80]), _Same is _Sum, \
        ( _Same \\= X ; _Same =\\= _Value )";
    let mut server = Project::new().serve();
    assert_eq!(server.values_of(json!({"goal": goal})), [""; 0]);
    assert_eq!(server.values_of(json!({"goal": "X is 2 ^ 70 // 2 ^ 35, X == 34359738368"})), ["34359738368"]);
}

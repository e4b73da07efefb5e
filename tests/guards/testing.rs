//! The tool `test`.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::{POLICY, each, load};
use crate::support::{Project, assert_has, finish, repository};

const TESTS: &str = ":- begin_tests(policy).
test(small) :- paid(b).
test(large) :- paid(c).
test(all, all(C == [a, b])) :- paid(C).
:- end_tests(policy).
";

#[test]
fn a_failure_has_its_place_and_its_reason_and_an_unproved_rule_is_listed() {
    let project = Project::new();
    let mut server = project.serve();
    load(&project, &mut server, "policy.pl", POLICY);
    let untested = server.call("test", json!({}));
    assert_has(&untested["warnings"], &["There are no tests"]);
    assert_eq!(project.run(&["test"]).code, 1);

    load(&project, &mut server, "policy.plt", TESTS);
    let reply = server.call("test", json!({}));
    assert_eq!([&reply["passed"], &reply["failed"]], [2, 1]);
    assert_eq!(each(&reply["failures"], "place"), ["policy.plt:3"]);
    assert_has(&reply["failures"][0]["why"], &["190=<180"]);
    assert_eq!(each(&reply["uncovered"], "place"), ["policy.pl:4"]);

    let proposed = server.call("test", json!({"program": "cap(200).", "without": "cap(_)"}));
    assert_eq!(each(&proposed["failures"], "got"), ["[a, b, c]"]);
    assert_eq!(server.call("test", json!({"at": "1"}))["passed"], 0);
    assert_eq!(project.run(&["test", "small"]).code, 0);
    assert_eq!(project.run(&["test", "--junit", "out.xml"]).code, 1);
    let xml = fs::read_to_string(project.path("out.xml")).unwrap();
    assert_has(xml, &[r#"tests="3" failures="1""#, r#"name="large" file="policy.plt" line="3""#, "190=&lt;180"]);
}

#[test]
fn each_test_has_a_clean_view_and_its_own_time() {
    let program = ":- dynamic seen/0.\n:- begin_tests(t).
        test(first) :- assertz(user:seen).
        test(endless) :- repeat, fail.
        test(second) :- \\+ seen.
        :- end_tests(t).";
    let reply = Project::new().serve().call("test", json!({"program": program, "timeout_ms": 2000}));
    assert_eq!((&reply["passed"], each(&reply["failures"], "test")), (&json!(2), vec!["t:endless".to_owned()]));
}

#[test]
fn each_kind_of_test_ends_as_it_does_natively() {
    let cases = [
        ("X == 1", "X = 1"),
        ("X == 1", "X = 1.0"),
        ("true(X =:= 1)", "X = 1.0"),
        ("fail", "fail"),
        ("fail", "true"),
        ("fail", "throw(oops)"),
        ("throws(oops)", "throw(oops)"),
        ("throws(oops)", "throw(other)"),
        ("throws(oops)", "true"),
        ("error(type_error(_, _))", "atom_length(f(x), _)"),
        ("error(type_error(_, _), _)", "_ is 1 / 0"),
        ("all(X == [1, 2])", "member(X, [1, 2])"),
        ("all(X == [1, 2])", "member(X, [2, 1])"),
        ("set(X == [1, 2])", "member(X, [2, 1, 2])"),
        ("nondet", "member(_, [1, 2])"),
        ("[]", "member(_, [1, 2])"),
        ("[]", "assertion(1 > 2)"),
        ("[]", "undefined_here"),
        ("forall(member(X, [1, 2]))", "X > 0"),
        ("forall(member(X, [1, 2]))", "X > 1"),
        ("[setup(X = 1), cleanup(true)]", "X == 1"),
        ("condition(fail)", "fail"),
        ("blocked(later)", "fail"),
        ("fixme(later)", "fail"),
    ];
    let project = Project::new();
    let mut server = project.serve();
    for (options, body) in cases {
        let program = format!(":- begin_tests(t).\ntest(it, {options}) :- {body}.\n:- end_tests(t).\n");
        let goal = "( run_tests -> halt(0) ; halt(1) )";
        let native = finish(Command::new("swipl").args(["-g", goal]).arg(project.write("t.pl", &program)));
        let reply = server.call("test", json!({"program": program}));
        assert_eq!(reply["failed"] != 0, native.code != 0, "{program}{reply}\n{}", native.stderr);
    }
}

#[test]
fn the_example_policy_passes_its_tests_and_keeps_its_constraints() {
    let project = Project::new();
    for name in ["policy.pl", "policy.plt", "claim.csv"] {
        project.write(name, fs::read(repository("examples/expenses").join(name)).unwrap());
        assert_eq!(project.run(&["load", name]).code, 0);
    }
    let mut server = project.serve();
    let reply = server.call("test", json!({}));
    assert_eq!((reply["passed"].as_u64() > Some(3), &reply["failed"], reply.get("uncovered")), (true, &json!(0), None));
    assert_eq!(project.run(&["check"]).code, 0);
    for fact in ["approved(c3, amir).", "cap(hotel, 1)."] {
        assert_eq!(server.refused("remember", json!({"clauses": fact})).kind, "integrity");
    }
}

#[test]
fn a_test_that_did_not_load_is_a_failure() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("a.plt", ":- begin_tests(a).\ntest(ok) :- true.\ntest(denied, [fial]) :- true.\n:- end_tests(a).");
    server.call("load", json!({"path": "a.plt", "keep_going": true}));
    let reply = server.call("test", json!({}));
    assert_eq!((&reply["passed"], each(&reply["failures"], "place")), (&json!(1), vec!["a.plt:3".to_owned()]));
}

#[test]
fn a_caught_assertion_fails_its_test_and_a_remembered_rule_is_covered() {
    let mut server = Project::new().serve();
    server.remember("big(X) :- X > 5. small(X) :- X < 5.");
    let program = ":- begin_tests(t).\ntest(a) :- big(9).\ntest(b) :- catch(assertion(big(1)), _, true).
                   test(c) :- assertz(left(1)).\ntest(d, fail) :- catch(left(_), _, fail).\n:- end_tests(t).";
    let reply = server.raw("test", json!({"program": program}))["structuredContent"].take();
    assert_eq!((&reply["passed"], &reply["failed"]), (&json!(3), &json!(1)), "{reply}");
    assert_has(&reply, &["assertion(big(1))"]);
    assert_eq!(each(&reply["uncovered"], "rule"), ["small(X) :- X < 5."]);
}

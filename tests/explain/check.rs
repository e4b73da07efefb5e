//! `check`.

use serde_json::json;

use crate::support::{Project, assert_has, repository};

#[test]
fn each_kind_of_problem_is_found_at_its_line() {
    let project = Project::new();
    project.write(
        "rules.pl",
        "parent(a, b).\nu(X) :- maplist(parnet(X), []).\nv(X) :- parent(X).\ns(Name) :- parent(Nmae, _).\n\
         l(X) :- m(X), parent(X, _).\nm(X) :- l(X).\nw(X) :- parent(X, Y), \\+ w(Y).\nlast(a, b).\n\
         integrity_violation(x) :- foo > 1.\nintegrity_violation(child(C)) :- parent(_, C).\ne(E + 1) --> e(E), [+].",
    );
    let mut server = project.serve();
    server.call("load", json!({"path": "rules.pl"}));
    let reply = server.call("check", json!({}));
    let found = reply["problems"].as_array().unwrap().iter();
    let mut found: Vec<String> = found.map(|it| format!("{} {}", it["source"], it["kind"]).replace('"', "")).collect();
    found.sort();
    let expected = [
        "11 left_recursion",
        "2 undefined",
        "3 wrong_arity",
        "4 misspelled_variable",
        "4 singleton",
        "5 left_recursion",
        "6 left_recursion",
        "7 recursion_through_negation",
        "8 shadowed",
        "9 integrity_error",
    ];
    assert_eq!(found, expected.map(|problem| format!("rules.pl:{problem}")));
    assert_has(&reply["violations"], &["child(b)", "parent(a, b)  [rules.pl:1]"]);
    assert_eq!(project.run(&["check"]).code, 1);
}

#[test]
fn sound_programs_pass() {
    let project = Project::new();
    let sound = project.write(
        "sound.pl",
        "len([], 0).\nlen([_|T], N) :- len(T, M), N is M + 1.\nnote(X) :- assertz(seen(X)), seen(X).\n\
         :- table p/0.\np :- tnot(p).\ng --> [a], g.\ng --> [].\nprice(default, 5) :- !.\nprice(_, P) :- price(default, P).",
    );
    let examples = ["family", "eligibility", "outage"].map(|name| repository(&format!("examples/{name}.pl")));
    for program in examples.into_iter().chain([sound]) {
        let finished = project.run(&["check", "--program", program.to_str().unwrap()]);
        assert_eq!((finished.code, &*finished.stdout), (0, "No violations and no problems.\n"));
    }
}

#[test]
fn a_cut_in_an_integrity_rule_counts_as_it_does_in_a_query() {
    let program = "integrity_violation(X) :- member(X, [1, 2]), !.\nintegrity_violation(unreached).";
    let reply = Project::new().serve().call("check", json!({"program": program}));
    assert_eq!((&reply["violations"][0]["violation"], reply["violations"].get(1)), (&json!("1"), None));
}

//! `diff`, `check` and tests over all cases.

use fastrand::Rng;
use serde_json::{Value, json};

use super::random_policies::{Table, Writer};
use super::{GRANT, each};
use crate::support::{Client, Project, assert_has};

fn rounds() -> u64 {
    std::env::var("HORNBOX_DECIDE_ROUNDS").map_or(30, |rounds| rounds.parse().unwrap())
}

fn holds(server: &mut Client, mut call: Value, case: &Value) -> bool {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    call["program"] = json!(text(&call["program"]) + "\n" + &text(&case["program"]));
    server.call("query", call)["status"] == "true"
}

#[test]
fn two_versions_compare_as_by_brute_force() {
    let (mut server, mut unsure, mut proved) = (Project::new().serve(), 0, 0);
    for seed in 0..rounds() {
        let mut writer = Writer { random: Rng::with_seed(seed), is_pure: seed % 2 == 0, variables: 0 };
        let (old, memory) = (writer.program(), format!("m{seed}"));
        let head = ["p2", "p3", "goal"][writer.random.usize(..3)];
        let rule = format!("{head} :- {}.\n", writer.body(2, 1));
        let [before, after] = [old.clone(), old.clone() + &rule].map(|program| Table::of(&mut server, &program).holds);
        server.call("memories", json!({"action": "create", "name": memory}));
        server.call("remember", json!({"clauses": old, "memory": memory}));
        let proposal = json!({"goal": "goal", "program": rule, "memory": memory});
        let reply = server.call("diff", proposal.clone());
        let context = format!("seed {seed}:\n{old}{rule}{reply}");
        for (field, was) in [("could_gain", false), ("could_lose", true)] {
            let case = &reply[field];
            let exists = before.iter().zip(&after).any(|pair| pair == (&was, &!was));
            assert!(!exists || !case.is_null() || !reply["unsure"].is_null(), "{field}: {context}");
            if !case.is_null() {
                let plain = json!({"goal": "goal", "memory": memory});
                let ran = [plain, proposal.clone()].map(|call| holds(&mut server, call, case));
                assert_eq!(ran, [was, !was], "{field}: {context}");
            }
        }
        assert!(reply["proved_same"].is_null() || before == after, "{context}");
        unsure += u32::from(!reply["unsure"].is_null());
        proved += u32::from(!reply["proved_same"].is_null());
    }
    println!("Of {} pairs, {proved} were proved the same, and {unsure} were unsure.", rounds());
    assert!(proved > 0);
}

#[test]
fn gaps_and_conflicts_are_those_of_brute_force() {
    let (mut server, mut unsure) = (Project::new().serve(), 0);
    for seed in 0..rounds() {
        let mut writer = Writer { random: Rng::with_seed(seed), is_pure: seed % 2 == 0, variables: 0 };
        let policy = writer.program().replace("goal :-", "p4 :-");
        let rules = Vec::from_iter((0..3).map(|_| format!("v({}) :- {}.", writer.random.u8(..2), writer.body(5, 1))));
        let program = format!("{policy}:- decision(v(-)).\n{}\n", rules.join("\n"));
        let problems = server.call("check", json!({"program": program}))["problems"].take();
        let kinds = each(&problems, "kind");
        for (kind, goal) in [("gap", r"\+ v(_)"), ("conflict", "findall(_X, v(_X), _L), sort(_L, [_, _|_])")] {
            let context = format!("seed {seed}, {kind}:\n{program}{problems}");
            let exists = Table::of(&mut server, &format!("{program}goal :- {goal}.")).holds.contains(&true);
            assert!(!exists || kinds.contains(&kind) || kinds.contains(&"unsure"), "{context}");
            if let Some(place) = kinds.iter().position(|found| *found == kind) {
                let call = json!({"goal": goal, "program": program});
                assert!(holds(&mut server, call, &problems[place]["case"]), "{context}");
            }
        }
        unsure += u32::from(kinds.contains(&"unsure"));
    }
    println!("Of {} checks, {unsure} were unsure.", rounds());
}

#[test]
fn a_case_may_be_another_amount_a_new_row_or_an_input_of_a_table() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("claim.csv", "id,amount\nc1,10\n");
    server.call("load", json!({"path": "claim.csv"}));
    server.remember(":- askable(claim{id: +, amount: -}). pay(C, P) :- claim{id: C, amount: A}, P is min(A, 100).");
    let mut changed = |goal, body: &str| {
        let program = format!("pay(C, P) :- claim{{id: C, amount: A}}, {body}.");
        server.call("diff", json!({"goal": goal, "without": "pay(_, _) :- _", "program": program}))
    };
    let raised = changed("pay(new, P)", "P is min(A, 101)");
    assert_eq!([&raised["could_gain"]["before"], &raised["could_gain"]["after"]], ["P = 100", "P = 101"]);
    let any_row = changed("pay(C, P)", "P is min(A, 101)");
    assert_eq!((&any_row["gained_count"], &any_row["could_gain"]["goal"]), (&json!(0), &json!("pay(anyone, _)")));
    assert_eq!(changed("pay(C, P)", "(A > 100 -> P = 100 ; P = A)")["proved_same"], true);

    let mut load = |bound: u32| {
        project.write("band.csv", format!("age,band\n< {bound},minor\n>= {bound},adult\n"));
        server.call("load", json!({"path": "band.csv", "decides": "band"}))["revision"].take()
    };
    let (from, _) = (load(18), load(17));
    let reply = server.call("diff", json!({"goal": "band(Age, adult)", "from": from}));
    assert_eq!([&reply["could_gain"]["goal"], &reply["could_lose"]], [&json!("band(17, adult)"), &Value::Null]);
}

#[test]
fn an_answer_that_only_the_later_version_allows_is_a_case() {
    let mut server = Project::new().serve();
    server.remember(":- askable(status(+, -[single, married])). ok(P) :- status(P, single).");
    let program = r":- askable(status(+, -[single, married, widowed])). ok(P) :- status(P, S), S \== married.";
    let reply = server.call("diff", json!({"goal": "ok(anyone)", "program": program}));
    assert_eq!(reply["could_gain"]["program"], "status(anyone, widowed).");
}

#[test]
fn a_sound_decision_has_no_problems_and_a_hidden_row_is_dead() {
    let project = Project::new();
    let mut server = project.serve();
    let program = ":- askable(age(+, -between(0, 120))). :- decision((fare(+, -), vat(+, -), band(+between(0, 9), -))).
        fare(P, 0) :- age(P, A), A < 5, !. fare(_, 10). vat(food, 0). vat(other, 0.2).
        band(N, low) :- N =< 4. band(N, high) :- N >= 5.";
    assert_eq!(server.call("check", json!({"program": program}))["problems"], Value::Null);
    project.write("t.csv", "n,out\n< 10,a\n< 5,b\n>= 10,c\n");
    server.call("load", json!({"path": "t.csv", "decides": "out", "hit": "first"}));
    let problems = server.call("check", json!({}))["problems"].take();
    assert_eq!([each(&problems, "kind"), each(&problems, "source")], [["dead_rule"], ["t.csv:3"]]);
}

#[test]
fn a_test_can_claim_something_of_every_case() {
    let tests = ":- begin_tests(all).
        test(no_minor) :- in_no_case(( eligible(anyone), age(anyone, A), A < 18 )).
        test(no_limit) :- in_every_case(( low_income(anyone) )).
        test(unproved) :- in_no_case(( income(anyone, I), I * I < 0 )).
        :- end_tests(all).";
    let reply = Project::new().serve().call("test", json!({"program": format!("{GRANT}{tests}")}));
    assert_eq!((&reply["passed"], each(&reply["failures"], "test")), (&json!(1), vec!["all:no_limit", "all:unproved"]));
    assert_has(&reply["failures"], &["income(anyone, 30001).", "not proved"]);
}

#[test]
fn an_error_on_a_fraction_and_an_unbound_value_are_gaps() {
    let mut server = Project::new().serve();
    for (body, cause) in [("V is W // 5", "ends in an error"), ("( W > 5 -> V = 1 ; true )", "unbound")] {
        let program = format!(":- askable(w(-)). :- decision(f(-)). f(V) :- w(W), {body}.");
        assert_has(&server.call("check", json!({"program": program}))["problems"], &["gap", cause]);
    }
}

#[test]
fn nothing_is_proved_the_same_that_a_case_can_tell_apart() {
    let declared = ":- askable(n(+, -)). :- askable(spouse(+, -)). :- askable(sick(+)).
        :- columns(made(id, at:date)). :- askable(made(+, -)). made(a, '2026-03-02 10:00:00').";
    for (old, new) in [
        (r"n(P, N), N \== -1", "n(P, N), number(N)"),
        (r"\+ (spouse(P, S), sick(S))", r"spouse(P, S), \+ sick(S)"),
        ("sick(P), today(D), D @< '2090-01-01'", "sick(P)"),
        ("made(P, D), D @=< '2026-03-31'", "made(P, D), D @< '2026-04-01'"),
    ] {
        let mut server = Project::new().serve();
        server.call("remember", json!({"clauses": format!("{declared} ok(P) :- {old}.")}));
        let reply = server
            .call("diff", json!({"goal": "ok(x)", "without": "ok(_) :- _", "program": format!("ok(P) :- {new}.")}));
        let is_told = ["could_gain", "could_lose", "unsure"].iter().any(|field| !reply[field].is_null());
        assert!(is_told && reply["proved_same"].is_null(), "{old}: {reply}");
    }
}

#[test]
fn a_negative_number_in_a_rule_is_explained_as_it_runs() {
    let program = r"t(X, Y) :- X == -3, X \== -16777216, Y = -50, integer(Y), Z = -1, Y < Z.";
    let mut server = Project::new().serve();
    assert_eq!(server.call("explain", json!({"goal": "t(-3, -50)", "program": program}))["status"], "true");
    let body = server.call("query", json!({"goal": "clause(t(_, _), Body)", "program": program}));
    assert_has(&body["answers"], &["-3", "-16777216", "-50", "-1,"]);
}

#[test]
fn a_value_that_a_rule_calculates_with_is_no_gap() {
    let program = ":- askable(age(+, -between(0, 110))). :- decision(f(+, -)).
        f(P, 1) :- age(P, A), msort([A, 2], [X|_]), once(age(P, B)), X + B >= 0.";
    assert_eq!(Project::new().serve().call("check", json!({"program": program}))["status"], "ok");
}

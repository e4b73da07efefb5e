//! Questions, reasons, changes and their words.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::{GRANT, decide, each};
use crate::support::{Project, assert_has, repository};

#[test]
fn the_first_question_is_on_the_shortest_way_to_yes() {
    let program = ":- askable((a, b, c, d, e)).\nok :- a, b, c.\nok :- d, \\+ e.\nok :- d, e.\nok :- a, b, c, e.";
    let reply = decide(&mut Project::new().serve(), "ok", program);
    assert_eq!(each(&reply["ask"], "goal"), ["d", "a", "b", "c"]);
}

#[test]
fn each_reason_has_its_words_values_source_and_comment_whether_loaded_or_remembered() {
    let facts = "age(dara, 15). income(dara, 31000). owns_home(dara).";
    let project = Project::new();
    let mut server = project.serve();
    let given = decide(&mut server, "eligible(dara)", &format!("{GRANT}{facts}"));
    server.call("remember", json!({"clauses": format!("{GRANT}{facts}"), "source": "program"}));
    let remembered = server.call("decide", json!({"goal": "eligible(dara)"}));
    for reply in [given, remembered] {
        let reasons = &reply["reasons"];
        assert_eq!(each(reasons, "words"), ["dara is under age", "dara earns too much", "dara owns a home"]);
        assert_eq!(each(reasons, "comment"), ["2.1 An applicant is at least 18.", "2.2 Income is at most 30,000.", ""]);
        assert_has(&reasons[1]["because"], &["the income of dara is 31000; 31000 is more than 30000", "pensioner"]);
        assert_has(&reasons[1]["values"], &["income(dara, 31000)  [program"]);
    }
    let copy = Project::new();
    copy.write("kb.txt", project.run(&["export", "--exact"]).stdout);
    copy.run(&["sync", "kb.txt"]);
    assert_eq!(copy.run(&["decide", "eligible(dara)"]).stdout, project.run(&["decide", "eligible(dara)"]).stdout);
}

#[test]
fn a_change_is_at_the_boundary_and_covers_what_is_still_open() {
    let mut server = Project::new().serve();
    server.remember(&format!("{GRANT}age(dara, 40). income(dara, 31000). age(bo, 15). income(bo, 1)."));
    let reply = server.call("decide", json!({"goal": "eligible(dara)"}));
    let words = "the income of dara is 30000 (now 31000) and dara owns no home";
    let program = "income(dara, 30000). known_false(owns_home(dara)).";
    assert_eq!(reply["changes"], json!([{"words": words, "program": program, "without": "income(dara, 31000)."}]));
    assert_eq!(server.call("decide", json!({"goal": "eligible(bo)"})).get("changes"), None);
}

#[test]
fn a_value_in_words_stays_text_and_a_mistaken_declaration_is_refused() {
    let mut server = Project::new().serve();
    let program = r#":- says(pair(A, B), "{A} and {B} {not a name}"). pair('{B}', '~w')."#;
    assert_eq!(each(&decide(&mut server, "pair(_, _)", program)["reasons"], "words"), ["{B} and ~w {not a name}"]);
    for (declaration, said) in [
        (r#":- says(adult(P), "{Q} is an adult")."#, "no variable Q"),
        (":- askable(age/2).", "askable(income(+, -))"),
        (":- askable(age(+, number)).", "is no mode"),
        (":- changeable(age).", "income/2"),
    ] {
        assert_has(server.refused("remember", json!({"clauses": declaration})).message, &[said]);
    }
    let own = "says(Who, What) :- assertz(heard(Who, What)).\n:- X = hi, says(al, X).\n:- says(bo, ho).";
    assert_eq!(server.values_of(json!({"goal": "heard(_, X)", "program": own})), ["hi", "ho"]);
}

#[test]
fn an_explanation_in_words_opens_a_negation_that_held() {
    let program = format!("{GRANT}age(al, 15). child(P) :- \\+ adult(P).");
    let reply =
        Project::new().serve().call("explain", json!({"goal": "child(al)", "program": program, "format": "words"}));
    assert_has(&reply["explanation"], &["- al is under age", "2.1 An applicant", "- 15 is less than 18"]);
}

#[test]
fn an_interview_asks_until_it_is_settled_and_prints_the_facts() {
    let project = Project::new();
    project.write("grant.pl", GRANT);
    let mut command = project.command(&["decide", "eligible(dara)", "--program", "grant.pl", "--interview"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"x). halt(\n19\n9000\nperhaps\nNo\n").unwrap();
    let output = child.wait_with_output().unwrap();
    let facts = "age(dara, 19). income(dara, 9000). known_false(owns_home(dara)).";
    assert_has(String::from_utf8_lossy(&output.stdout), &["Yes.", facts]);
    assert_has(String::from_utf8_lossy(&output.stderr), &["What is the age of dara?", "Answer yes or no."]);
    assert_eq!(output.status.code(), Some(0));
}

#[test]
fn the_travel_example_gives_every_reason_and_none_about_another_kind_of_claim() {
    let project = Project::new();
    for load in [
        "policy.pl",
        "claim.xlsx",
        "employee.csv",
        "limit.csv --decides limit",
        "class.csv --decides class --hit collect",
    ] {
        let words = Vec::from_iter(["load"].into_iter().chain(load.split(' ')));
        project.write(words[1], fs::read(repository("examples/travel").join(words[1])).unwrap());
        project.output(&words);
    }
    let mut server = project.serve();
    let mut decided = |claim: &str| server.call("decide", json!({"goal": format!("payable({claim})")}));
    let outcomes = ["c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8"].map(|claim| decided(claim)["outcome"].take());
    assert_eq!(outcomes, ["yes", "no", "open", "yes", "no", "no", "open", "no"]);
    let refusal = decided("c2");
    assert_has(&refusal["reasons"], &["2.1 Submit within two months", "4.1 A conference"]);
    assert!(["meal", "taxi", "flight"].iter().all(|kind| !refusal["reasons"].to_string().contains(kind)), "{refusal}");
    assert_eq!(project.run(&["check"]).stdout, "No violations and no problems.\n");
}

#[test]
fn a_yes_that_holds_by_cases_shows_one_case_and_says_so() {
    let program = ":- askable(income(+, -)).\nok :- income(al, I), ( I > 5 ; I =< 5 ).";
    let reply = decide(&mut Project::new().serve(), "ok", program);
    assert_has(&reply["reasons"], &["the income of al is more than 5"]);
    assert_has(&reply["warnings"], &["one case"]);
}

#[test]
fn a_scenario_has_a_value_that_only_has_to_be_there() {
    let mut server = Project::new().serve();
    for rules in [
        "ok :- aggregate_all(max(N, X), ( member(X, [a, b]), score(X, N) ), max(_, b)).",
        "ok :- score(a, N), N >= 0, score(b, 3).",
    ] {
        let program = format!(":- askable(score(+, -between(0, 9))).\n{rules}\n");
        let scenarios = decide(&mut server, "ok", &program)["scenarios"].take();
        for (outcome, status) in [("yes", "true"), ("no", "false")] {
            let answered = format!("{program}{}", scenarios[outcome]["program"].as_str().unwrap());
            assert_eq!(
                server.call("query", json!({"goal": "ok", "program": answered}))["status"],
                status,
                "{scenarios}"
            );
        }
    }
}

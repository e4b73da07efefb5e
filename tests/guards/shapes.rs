//! The declarations `columns` and `key`.

use serde_json::json;

use super::load;
use crate::support::{Client, Project, assert_has};

const AGE: &str = ":- columns(age(person:text, years:integer)).\n:- key(age(person)).\n";

#[test]
fn a_fact_must_fit_its_columns_and_its_key() {
    let mut server = Project::new().serve();
    server.remember(&format!("{AGE}age(al, 7)."));
    for (facts, said) in [
        ("age(al, 8).", r#"replace: "age(al, _)""#),
        ("age(bo, 1). age(bo, 2).", "has the same person"),
        ("age(bo, '7').", "Write 7."),
        ("age(\"bo\", 7).", "Write bo."),
        ("age(Cy, 3).", "capital"),
        ("age(cy, 3, x).", "has 3 arguments"),
    ] {
        let refusal = server.refused("remember", json!({"clauses": facts}));
        assert_has(format!("{} {}", refusal.kind, refusal.message), &["integrity", said]);
    }
    assert_eq!(server.remember("age(al, 7).")["already"], 1);
    server.call("remember", json!({"clauses": "age{person: al, years: 8}.", "replace": "age{person: al}"}));
    assert_eq!(server.values("age{years: X}"), ["8"]);
}

#[test]
fn each_type_takes_its_own_values() {
    let mut server = Project::new().serve();
    for (name, good, bad) in [
        ("number", "1.5", "'1.5'"),
        ("decimal", "1.5", "1.5e0"),
        ("date", "'2024-02-29'", "'2026-02-29'"),
        ("boolean", "false", "no"),
        ("any", "f([1])", "f(_)"),
    ] {
        server.remember(&format!(":- columns(of_{name}(cell:{name})).\nof_{name}({good}). of_{name}('')."));
        assert_eq!(server.refused("remember", json!({"clauses": format!("of_{name}({bad}).")})).kind, "integrity");
    }
}

#[test]
fn a_declaration_is_refused_when_it_is_mistaken_or_the_facts_break_it() {
    let mut server = Project::new().serve();
    server.remember("age(al, 7). age(al, 8).");
    for (declaration, said) in [
        (AGE, "has the same person"),
        (":- key(age(person)).", "no named columns"),
        (":- columns(age(person:text, years:int)).", "is no column"),
        (":- columns(age(person, years)).\n:- key(age(name)).", "none of its columns"),
        (":- enforce(keys).", "integrity"),
    ] {
        assert_has(server.refused("remember", json!({"clauses": declaration})).message, &[said]);
    }
}

#[test]
fn a_table_takes_the_declared_columns_and_keeps_to_the_key_whether_or_not_it_is_served() {
    for cells in ["200000", "0"] {
        let project = Project::new();
        let mut server = Client::start(project.command(&["serve"]).env("HORNBOX_ASSERTED_CELLS", cells));
        server.remember(AGE);
        load(&project, &mut server, "age.csv", "Years,Person\n7,12\n9,13\n");
        assert_eq!(server.values("age(X, 7)"), ["'12'"]);
        assert_has(server.refused("remember", json!({"clauses": "age('13', 1)."})).message, &["age.csv:3"]);
        for (rows, said) in [("1,al\n2,al\n", "has the same person"), ("NA,al\n", "integer"), ("x,al\n", "integer")] {
            project.write("age.csv", format!("years,person\n{rows}"));
            assert_has(server.refused("load", json!({"path": "age.csv"})).message, &[said]);
        }
        assert_eq!(server.values("age(_, X)"), ["7", "9"]);
    }
}

#[test]
fn declarations_work_in_a_file_and_in_a_program_unless_that_has_a_predicate_of_their_name() {
    let project = Project::new();
    let mut server = project.serve();
    let program = format!("{AGE}age(al, 7).");
    assert_eq!(server.values_of(json!({"goal": "age{years: X}", "program": program})), ["7"]);
    let own = "key(K) :- assertz(seen(K)).\n:- key(door).";
    assert_eq!(server.values_of(json!({"goal": "seen(X)", "program": own})), ["door"]);

    load(&project, &mut server, "age.pl", &program);
    assert_has(server.refused("remember", json!({"clauses": "age(al, 9)."})).message, &["age.pl:3"]);
    project.write("age.pl", program + "\nage(al, 8).");
    assert_eq!(server.refused("load", json!({"path": "age.pl"})).kind, "integrity");
}

#[test]
fn a_question_has_one_answer() {
    let mut server = Project::new().serve();
    server.remember(
        ":- askable(income(+, -)). :- askable(owns(+)). :- askable(price(+, ?, -)).
         income(al, 100). owns(al). known_false(owns(bo)). known_false(owns(_)). price(tea, 2025, 1).",
    );
    for (clauses, replace) in [
        ("income(al, 99000).", "income(al, _)"),
        ("known_false(owns(al)).", "owns(al)"),
        ("owns(bo).", "known_false(owns(bo))"),
    ] {
        let supposed = json!({"goal": "owns(al)", "program": clauses});
        assert_has(server.refused("decide", supposed).message, &["contradicts", "without"]);
        let refusal = server.refused("remember", json!({"clauses": clauses})).message;
        assert_has(refusal, &[&format!("replace: \"{replace}\"")]);
    }
    server.remember("income(al, 100). income(bo, 7). owns(cy). price(tea, 2026, 2). known_false(income(al, 5)).");
    server.call("remember", json!({"clauses": "income(al, 99000).", "replace": "income(al, _)"}));
    assert_eq!(server.values("income(al, X)"), ["99000"]);
}

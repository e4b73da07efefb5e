//! Hints for `remember`, `forget` and `without`.

use serde_json::json;

use super::hints;
use crate::support::{Client, Project, assert_has};

fn with_ages() -> Client {
    let mut server = Project::new().serve();
    server.remember("age(alice, 30). age(bob, 17). works_at(alice, acme).");
    server
}

#[test]
fn a_replace_that_matches_nothing_gets_a_hint_unless_it_only_comes_first() {
    let mut server = with_ages();
    let mut replace =
        |pattern: &str, clauses: &str| server.call("remember", json!({"clauses": clauses, "replace": pattern}));
    assert_eq!(hints(&replace("age(\"bob\", _)", "age(bob, 18).")), [["no_match", "age(bob, _)."]]);
    assert_has(&replace("age(alice, 29)", "age(alice, 31).")["hints"], &["no_match", "age(alice, 30)"]);
    assert!(hints(&replace("age(cleo, _)", "age(cleo, 5).")).is_empty());
    assert!(hints(&replace("works_at(acme, _)", "works_at(acme, itself).")).is_empty());
    replace("adult(_)", "adult(P) :- age(P, A), A >= 18.");
    assert_eq!(hints(&replace("adult(_)", "adult(P) :- age(P, A), A >= 21.")), [["no_match", "adult(_) :- _."]]);
    assert!(hints(&replace("age(cleo, _)", "age(cleo, 6).")).is_empty());
}

#[test]
fn a_pattern_that_has_a_capitalised_name_gets_a_hint() {
    let mut server = with_ages();
    let hidden = server.call("query", json!({"goal": "age(P, _)", "without": "age(Bob, _)"}));
    assert_eq!(hints(&hidden), [["capitalised_name", "age(bob, _)."]]);
    assert!(!hidden.to_string().contains("restore"));
    assert!(hints(&server.call("query", json!({"goal": "age(P, _)", "without": "age(Person, _)"}))).is_empty());
    let forgotten = server.call("forget", json!({"pattern": "age(Alice, _)"}));
    assert_eq!((&forgotten["removed"], hints(&forgotten)), (&json!(2), vec![["capitalised_name", "age(alice, _)."]]));
}

#[test]
fn a_new_predicate_near_an_old_one_is_stored_with_a_hint() {
    let mut server = with_ages();
    for (clauses, fix) in [
        ("work_at(bob, acme).", "works_at(bob, acme)."),
        ("ages(cleo, 5).", "age(cleo, 5)."),
        ("age(dan, 5, years).", "Give it the 2 arguments of age(alice, 30)"),
    ] {
        let reply = server.remember(clauses);
        assert_eq!((&reply["added"], hints(&reply)), (&json!(1), vec![["near_predicate", fix]]));
    }
    for clauses in [
        "level1(a).",
        "level2(b).",
        "likes(a, b).",
        "lives(a, c).",
        "wage(a, 1).",
        "age(P) :- age(P, _).",
        "age(eve, 1).",
    ] {
        assert!(hints(&server.remember(clauses)).is_empty(), "{clauses}");
    }
}

#[test]
fn json_and_a_list_of_clauses_are_refused_with_the_text_to_send() {
    let mut server = with_ages();
    let json = server.refused("remember", json!({"clauses": r#"ok(1). {"name": "ann", "likes": ["tea"]}"#}));
    assert_eq!(hints(&json.reply), [["other_language", "record(ann, [tea])."]]);
    assert_eq!(server.refused("query", json!({"goal": "ok(1)"})).kind, "unknown_predicate");
    let list = server.refused("remember", json!({"clauses": ["a(1)", "a(2)."]}));
    assert_eq!(hints(&list.reply), [["list_for_text", "a(1). a(2)."]]);
}

#[test]
fn a_clause_that_sits_badly_beside_the_old_ones_gets_a_hint_that_says_how_to_undo_it() {
    for (clauses, code, fix) in [
        ("age(bob, 18).", "second_value", "`replace`: age(bob, _)"),
        ("age(30, sue).", "argument_order", "age(sue, 30)."),
        ("age(sue, '30').", "near_miss", "age(sue, 30)."),
        ("age_of(sue, 30).", "near_predicate", "age(sue, 30)."),
        ("age(sue, 1,000).", "grouped_digits", "age(sue, 1000)."),
        ("not(adult(bob)).", "negative_fact", "known_false(adult(bob))."),
        ("adult(P) :- age(P, A), A >= 21.", "rule_beside_old", "B >= 18"),
        ("adult(P) :- age(P, A), A >= 18, works_at(P, _).", "rule_beside_old", "B >= 18"),
    ] {
        let mut server = with_ages();
        server.remember("adult(P) :- age(P, A), A >= 18.");
        let hint = server.remember(clauses)["hints"][0].take();
        assert_eq!(hint["code"], code, "{clauses}");
        assert_has(hint, &[fix, "`forget` it"]);
    }
    let mut server = with_ages();
    for clauses in ["works_at(alice, globex).", "child(P) :- age(P, A), A < 5.", "child(P) :- age(P, A), A > 90."] {
        assert!(hints(&server.remember(clauses)).is_empty(), "{clauses}");
    }
    let swept = server.call("remember", json!({"clauses": "age(bob, 18).", "replace": "age(_, _)"}));
    assert_eq!(hints(&swept), [["wide_replace", "age(bob, _)."]]);
}

#[test]
fn a_fact_that_is_only_unknown_gets_a_hint_where_it_counted_as_false() {
    let mut server = with_ages();
    let closed = server.call("decide", json!({"goal": "age(cleo, _A), _A > 3"}));
    assert_eq!(hints(&closed), [["not_askable", ":- askable(age(+, -))."]]);
    server.remember(r":- askable(banned(+)). ok(P) :- age(P, _), \+ banned(P). known_false(banned(bob)).");
    assert_has(&server.call("query", json!({"goal": "ok(alice)"}))["hints"], &["open_question", "banned(alice)"]);
    assert!(hints(&server.call("query", json!({"goal": "ok(bob)"}))).is_empty());
}

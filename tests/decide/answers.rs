//! What a person types in answer to a question.

use serde_json::{Value, json};

use crate::support::{Project, assert_has};

fn call(goal: &str, program: &str, answers: &[&str]) -> Value {
    json!({"goal": goal, "program": program, "answers": answers})
}

#[test]
fn an_answer_is_taken_as_it_was_meant_or_refused() {
    let project = Project::new();
    project.write("claim.csv", "id,nights,amount\nc1,1,10\nc2,,\n");
    let mut server = project.serve();
    server.call("load", json!({"path": "claim.csv"}));
    let program = ":- askable(claim{id: +, nights: -, amount: -}). :- askable(zip(+, -)). :- askable(owns(+)).
                   :- askable(age(+, -between(0, 120))).
                   ok(C) :- claim{id: C, nights: N, amount: A}, N < 5, A < 20. local(P) :- zip(P, '01234'). zip(al, 7). owns(al).";
    let call = |goal, answers| json!({"goal": goal, "program": program, "answers": answers});
    let both = server.call("decide", call("ok(c2)", json!(["claim(c2, _, '')", "2", "claim(c2, '', _)", "10"])));
    assert_eq!([&both["outcome"], &both["gathered"]["program"]], ["yes", "claim(c2, 2, 10)."]);
    assert_eq!(
        server.call("decide", call("local(bo)", json!(["zip(bo, _)", "'01234'", "zip(al, _)", "7"])))["outcome"],
        "yes"
    );
    assert_eq!(server.call("decide", call("local(bo)", json!(["zip(bo, _)", "01234"])))["outcome"], "yes");
    for answer in ["01234", "No", "pi", "31.500", "20%", "03/04/2026", "0x1A"] {
        assert_has(server.refused("decide", call("true", json!(["zip(bo, _)", answer]))).message, &["two ways"]);
    }
    let too_old = server.refused("decide", call("age(bo, 3)", json!(["age(bo, _)", "121"])));
    assert_has(too_old.message, &["a whole number from 0 to 120"]);
    for answers in [json!(["zip(al, _)", "8"]), json!(["owns(al)", "no"]), json!(["owns(bo)", "no", "owns(bo)", "yes"])]
    {
        assert_has(server.refused("decide", call("local(al)", answers)).message, &["not open"]);
    }
}

#[test]
fn a_text_is_an_atom_or_a_string_as_the_program_has_it() {
    let mut server = Project::new().serve();
    let program = r#":- askable(city(+, -)). capital("Paris"). north(P) :- city(P, "Oslo"). both("x", x)."#;
    for (goal, answer) in [
        ("city(al, C), capital(C)", "Paris"),
        ("north(al)", "Oslo"),
        ("city(al, rome)", r#""rome""#),
        (r#"city(al, "rome")"#, "rome"),
    ] {
        assert_eq!(server.call("decide", call(goal, program, &["city(al, _)", answer]))["outcome"], "yes", "{goal}");
    }
    assert_has(server.refused("decide", call("north(al)", program, &["city(al, _)", "x"])).message, &["two ways"]);
}

#[test]
fn an_answer_never_adds_or_merges_rows() {
    let project = Project::new();
    project.write("t.csv", "id,a,b\nfull,1,2\nopen,,\ntwice,,1\ntwice,,1\n");
    let mut server = project.serve();
    server.call("load", json!({"path": "t.csv"}));
    let call = |answers: &[&str]| call("t(new, _, B), B > 1", ":- askable(t{id: +, a: -, b: -}).", answers);
    for (answers, cause) in [
        (&["t(open, _, '')", "5", "t(open, _, '')", "6"][..], "not open"),
        (&["t(twice, _, 1)", "5"], "several rows"),
        (&["t(open, _, '')", "none"], "other empty cells"),
        (&["t(open, _, '')", "5", "t(open, '', _)", "none", "t(open, '', _)", "6"], "not open"),
    ] {
        assert_has(server.refused("decide", call(answers)).message, &[cause]);
    }
    assert_eq!(server.call("decide", call(&["t(new, _, _)", "none; 2"]))["gathered"]["program"], "t(new, '', 2).");
}

#[test]
fn an_answer_yields_to_a_rule_and_to_what_is_known_to_be_false() {
    let mut server = Project::new().serve();
    let program = ":- askable(pay(+, -)). :- askable(intern(+)). pay(P, 0) :- intern(P). known_false(pay(bo, _)).";
    let overruled = server.call("decide", call("pay(al, 5)", program, &["pay(al, _)", "5", "intern(al)", "yes"]));
    assert_eq!([&overruled["outcome"], &overruled["gathered"]["program"]], ["no", "intern(al)."]);
    assert_has(overruled, &["was left out"]);
    assert_eq!(server.call("decide", call("pay(al, 5)", program, &["pay(al, _)", "5"]))["outcome"], "yes");
    for answers in [&["pay(bo, _)", "5"][..], &["+", "known_false(pay(al, _))", "pay(al, _)", "5"]] {
        assert_has(server.refused("decide", call("pay(al, 5)", program, answers)).message, &["not open"]);
    }
}

#[test]
fn an_answer_is_about_one_memory() {
    let mut server = Project::new().serve();
    server.call("memories", json!({"action": "create", "name": "hr"}));
    let clauses = ":- askable(fired(+)). :- askable(pay(+, -)). pay(al, '').";
    server.call("remember", json!({"memory": "hr", "clauses": clauses}));
    server.remember(":- askable(fired(+)).");
    let mut decide = |goal, answers: &[&str]| server.call("decide", json!({"goal": goal, "answers": answers}));
    for (answered, open) in [("hr:fired(bo)", "fired(bo)"), ("fired(bo)", "hr:fired(bo)")] {
        let reply = decide("fired(bo) ; hr:fired(bo)", &[answered, "no"]);
        assert_eq!([&reply["outcome"], &reply["ask"][0]["goal"]], ["open", open]);
        assert_eq!(reply["gathered"]["program"], format!("known_false({answered})."));
    }
    assert_eq!(decide("hr:pay(al, 5)", &["hr:pay(al, _)", "5"])["outcome"], "yes");
}

#[test]
fn an_answer_has_the_type_that_the_rules_give_it() {
    let mut server = Project::new().serve();
    server.remember(
        ":- askable((bought(+, -), price(+, -), city(+, -), paid(+, -), tier(+, -[gold, silver]))).
         ok(O) :- bought(O, D), D @>= '2026-03-01', price(O, P), P =< 30000, city(O, new_york), paid(O, true), tier(O, gold).",
    );
    let asked = server.call("decide", json!({"goal": "ok(o)"}))["ask"].take();
    assert_eq!(super::each(&asked, "type"), ["date", "number", "text", "boolean", ""]);
    assert_eq!([&asked[2]["examples"], &asked[4]["choices"]], [&json!(["new_york"]), &json!(["gold", "silver"])]);
    let call = |name: &str, typed: &str| json!({"goal": "ok(o)", "answers": [format!("{name}(o, _)"), typed]});
    for (name, typed, value) in [
        ("bought", "25/01/2020", "'2020-01-25'"),
        ("bought", "April 15, 2026", "'2026-04-15'"),
        ("price", "£9,000", "9000"),
        ("price", "1.234,50 €", "1234.5"),
        ("city", "New York", "new_york"),
        ("city", "Paris", "'Paris'"),
        ("paid", "Yes", "true"),
        ("tier", "GOLD", "gold"),
    ] {
        assert_eq!(server.call("decide", call(name, typed))["gathered"]["program"], format!("{name}(o, {value})."));
    }
    for (name, typed, cause) in [
        ("bought", "last year", "Write a date"),
        ("bought", "03/04/2026", "2026-04-03 or as 2026-03-04"),
        ("bought", "25/01/20", "Write a date"),
        ("price", "9k", "Write a number"),
        ("price", "none", "need a value"),
        ("city", "new_yrok", "nearly new_york"),
        ("tier", "tin", "one of"),
    ] {
        assert_has(server.refused("decide", call(name, typed)).message, &[&format!("{name}(o, _): "), cause]);
    }
}

#[test]
fn an_answer_that_is_no_value_of_the_question_settles_nothing() {
    let mut server = Project::new().serve();
    let program = r":- askable((items(-), term(-), day(-), city(-), n(-))). banned(knife).
        safe :- items(L), \+ ( member(I, L), banned(I) ). new :- term('1-2 years').
        early :- day(D), D @=< '2026-03-31'. away :- city(C), \+ banned(C).
        any :- n(N), ( N mod 2 =:= 0 ; N mod 2 =:= 1 ).";
    for (goal, answers, outcome) in [
        ("safe", &["items(_)", "socks, Knife"][..], "no"),
        ("safe", &["items(_)", "[socks]"], "yes"),
        ("new", &["term(_)", "12 years"], "no"),
        ("away", &["city(_)", "I don't know"], "open"),
        ("any", &[], "open"),
    ] {
        assert_eq!(server.call("decide", call(goal, program, answers))["outcome"], outcome, "{answers:?}");
    }
    assert_has(
        server.refused("decide", call("early", program, &["day(_)", "2026-03-31 09:00"])).message,
        &["day alone"],
    );
}

#[test]
fn another_spelling_does_not_slip_past_an_exclusion() {
    let mut server = Project::new().serve();
    for (body, answers) in [
        (r"told(L), \+ member(cancer, L)", ["asthma and cancer", "asthma; Cancer", "asthma\ncancer"]),
        (r"\+ told(yes)", ["Y", "true", "Yes"]),
    ] {
        for answer in answers {
            let asked = call("ok", &format!(":- askable(told(-)). ok :- {body}."), &["told(_)", answer]);
            assert_eq!(server.call("decide", asked)["outcome"], "no", "{answer}");
        }
    }
}

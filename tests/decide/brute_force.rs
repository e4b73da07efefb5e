//! On seeded random programs, `decide` agrees with running the goal under every set of answers.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::random_policies::{QUESTIONS, Table, World, Writer, facts, listed};
use crate::support::{Client, Project};

fn decide(server: &mut Client, program: &str, known: &[&str]) -> Value {
    let facts = String::from_iter(known.iter().map(|fact| format!("{fact}.\n")));
    server.call("decide", json!({"goal": "goal", "program": format!("{program}{facts}")}))
}

/// Returns whether it was open though the table settles it.
fn check_outcome(table: &Table, known: &[&str], reply: &Value, is_pure: bool, context: &str) -> bool {
    let outcomes = table.outcomes(known);
    if reply["outcome"] != "open" {
        assert_eq!(outcomes, BTreeSet::from([reply["outcome"] == "yes"]), "{context}");
        assert!(reply["ask"].is_null(), "{context}");
        return false;
    }
    let goals = reply["ask"].as_array().into_iter().flatten().map(|question| question["goal"].as_str().unwrap());
    let (asked, mattering) = (BTreeSet::from_iter(goals.map(|goal| &goal[..1])), table.mattering(known));
    assert!(asked.is_superset(&mattering), "{mattering:?} matter: {context}");
    assert!(
        !is_pure || asked == mattering || reply["warnings"].to_string().contains("may not matter"),
        "{mattering:?}: {context}"
    );
    for (name, holds) in [("yes", true), ("no", false)] {
        let scenario = &reply["scenarios"][name];
        let answers = [known, &listed(&scenario["program"])].concat();
        // A rule such as `n(X), !` asks whether there is an answer at all, and the table has no such worlds.
        let is_outside = answers.iter().any(|fact| fact.ends_with("(_))"));
        assert!(
            scenario.is_null() && !is_pure || is_outside || table.outcomes(&answers) == BTreeSet::from([holds]),
            "{name}: {context}"
        );
    }
    outcomes.len() == 1
}

fn check_changes(table: &Table, world: &World, reply: &Value, context: &str) {
    let known = facts(world);
    let distance = |other: &World| other.iter().zip(world).filter(|(a, b)| a != b).count();
    let fewest =
        table.worlds.iter().zip(&table.holds).filter(|(_, holds)| **holds).map(|(other, _)| distance(other)).min();
    let changes = Vec::from_iter(reply["changes"].as_array().into_iter().flatten());
    let sizes = changes.iter().map(|change| listed(&change["program"]).len());
    assert!(
        fewest.is_none() || sizes.min().is_some_and(|size| Some(size) <= fewest),
        "{fewest:?} are enough: {context}"
    );
    for change in changes.iter().filter(|change| !change["program"].to_string().contains("(_))")) {
        let new = listed(&change["program"]);
        let changed = |chosen: &dyn Fn(&str) -> bool| {
            let answer = |(old, (_, answers)): (&&'static str, (&str, &[&'static str]))| {
                *answers.iter().find(|answer| new.contains(answer) && chosen(answer)).unwrap_or(old)
            };
            table.outcomes(&Vec::from_iter(known.iter().zip(QUESTIONS).map(answer)))
        };
        assert!(changed(&|_| true).contains(&true), "{change} does not work: {context}");
        for left_out in &new {
            assert!(changed(&|fact| fact != *left_out).contains(&false), "{change} needs no {left_out}: {context}");
        }
    }
}

#[test]
fn outcomes_questions_scenarios_and_changes_agree_with_brute_force() {
    let rounds = std::env::var("HORNBOX_DECIDE_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let (mut server, mut needlessly_open) = (Project::new().serve(), 0);
    for seed in 0..rounds {
        let mut writer = Writer { random: Rng::with_seed(seed), is_pure: seed % 2 == 0, variables: 0 };
        let program = writer.program();
        let table = Table::of(&mut server, &program);
        let world = writer.random.choice(&table.worlds).unwrap();
        let some = Vec::from_iter(facts(world).into_iter().filter(|_| writer.random.bool()));
        for known in [Vec::new(), some, facts(world)] {
            let reply = decide(&mut server, &program, &known);
            let context = format!("seed {seed}, with {known:?}:\n{program}{reply}");
            let is_needlessly_open = check_outcome(&table, &known, &reply, writer.is_pure, &context);
            assert!(!is_needlessly_open || !writer.is_pure, "{context}");
            needlessly_open += u32::from(is_needlessly_open);
            if known.len() == QUESTIONS.len() && reply["outcome"] == "no" {
                assert!(reply["reasons"].is_array(), "{context}");
                check_changes(&table, world, &reply, &context);
            }
        }
    }
    println!("Of {} decisions, {needlessly_open} were open where brute force settles them.", 3 * rounds);
}

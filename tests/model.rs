//! Seeded random use of a memory agrees with a simple model, and any term survives a restart.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use crate::support::Project;

/// The clauses `n(Number)` in order, each with its supports: "" for plain, a file, or an assumption.
type State = Vec<(u32, BTreeSet<&'static str>)>;

fn support(state: &mut State, number: u32, by: &'static str) {
    match state.iter_mut().find(|(known, _)| *known == number) {
        Some((_, supports)) => _ = supports.insert(by),
        None => state.push((number, BTreeSet::from([by]))),
    }
}

fn withdraw(state: &mut State, by: &str) -> bool {
    let found = state.iter_mut().map(|(_, supports)| supports.remove(by)).filter(|&had| had).count();
    state.retain(|(_, supports)| !supports.is_empty());
    found > 0
}

/// A file's clauses end up in its order: one that stood too early moves to the end.
fn reload(state: &mut State, numbers: &[u32]) {
    state.iter_mut().for_each(|(_, supports)| _ = supports.remove("file"));
    let mut last = None;
    for &number in numbers {
        let position = state.iter().position(|(known, _)| *known == number);
        if let Some(early) = position.filter(|&position| Some(position) < last) {
            let moved = state.remove(early);
            state.push(moved);
        }
        support(state, number, "file");
        last = state.iter().position(|(known, _)| *known == number);
    }
    state.retain(|(_, supports)| !supports.is_empty());
}

fn numbers(state: &State) -> Vec<String> {
    state.iter().map(|(number, _)| number.to_string()).collect()
}

#[test]
fn random_histories_agree_with_the_model() {
    for seed in 0..4 {
        let mut random = Rng::with_seed(seed);
        let project = Project::new();
        let mut servers = [project.serve(), project.serve()];
        servers[0].remember(":- dynamic n/1.");
        let mut state = State::new();
        let mut past = vec![("1".to_owned(), state.clone())];
        for step in 0..150 {
            let server = &mut servers[random.usize(..2)];
            let (number, other) = (random.u32(..8), random.u32(..8));
            let assumption = random.choice(["a", "b"]).unwrap();
            let (name, then) = random.choice(&past).unwrap().clone();
            let reply = match random.u8(..10) {
                0 => {
                    support(&mut state, number, "");
                    server.remember(&format!("n({number})."))
                }
                1 | 2 => {
                    support(&mut state, number, assumption);
                    server.call("remember", json!({"clauses": format!("n({number})"), "assumption": assumption}))
                }
                3 => {
                    state.retain(|(known, _)| *known != other);
                    support(&mut state, number, "");
                    server
                        .call("remember", json!({"clauses": format!("n({number})"), "replace": format!("n({other})")}))
                }
                4 => {
                    state.retain(|(known, _)| *known != number);
                    server.call("forget", json!({"pattern": format!("n({number})")}))
                }
                5 if withdraw(&mut state, assumption) => server.call("forget", json!({"assumption": assumption})),
                6 => {
                    let mut listed: Vec<u32> = (0..8).filter(|_| random.bool()).collect();
                    random.shuffle(&mut listed);
                    reload(&mut state, &listed);
                    project.write("a.pl", listed.iter().map(|number| format!("n({number}).\n")).collect::<String>());
                    server.call("load", json!({"path": "a.pl"}))
                }
                7 => {
                    state = then.clone();
                    server.call("restore", json!({"to": name}))
                }
                8 => {
                    // An open cursor makes later views replay the changes by themselves.
                    server.call("query", json!({"goal": "repeat", "limit": 1}));
                    past.push((format!("s{step}"), state.clone()));
                    server.call("snapshot", json!({"name": format!("s{step}")}))
                }
                _ => {
                    *server = project.serve();
                    continue;
                }
            };
            past.push((reply["revision"].to_string(), state.clone()));
            let reader = &mut servers[random.usize(..2)];
            assert_eq!(reader.values("n(X)"), numbers(&state), "seed {seed}, step {step}");
            assert_eq!(
                reader.values_of(json!({"goal": "n(X)", "at": name})),
                numbers(&then),
                "seed {seed}, step {step}"
            );
        }
    }
}

fn quoted(random: &mut Rng, quote: char) -> String {
    let pieces = [
        "a", "B", " ", "é", "東", "🙂", "\\n", "\\\\", "\\x0\\", "\\x7f\\", "\\'", "\\\"", "%", ".", "/*", "\u{2028}",
        "`", "\\r", "\u{feff}",
    ];
    let inside: String = (0..random.usize(..5)).map(|_| random.choice(pieces).unwrap()).collect();
    format!("{quote}{inside}{quote}")
}

fn term(random: &mut Rng, depth: u32) -> String {
    let atomic = [
        "[]",
        "'[]'",
        "{}",
        "(-)",
        "(likes)",
        "(dynamic)",
        "(',')",
        "('|')",
        "end_of_file",
        "-0.0",
        "1.0e-320",
        "0.1",
        "1.0Inf",
        "-1",
        "- 1",
        "-(1)",
        "-7r3",
        "0'a",
        "-98765432109876543210987654321",
        "'$VAR'(1)",
        "'$VAR'('X')",
        "f()",
        "_",
        "A",
        "B",
    ];
    let inner = |random: &mut Rng| term(random, depth - 1);
    match random.u8(..if depth == 0 { 3 } else { 9 }) {
        0 => quoted(random, '\''),
        1 => quoted(random, '"'),
        2 => random.choice(atomic).unwrap().to_owned(),
        3 => format!("{}({}, {})", quoted(random, '\''), inner(random), inner(random)).replace("'.'(", "dot("),
        4 => format!("[{} | {}]", inner(random), inner(random)),
        5 => format!("{{{}}}", inner(random)),
        6 => format!("tag{{key: {}}}", inner(random)),
        7 => format!("({} ({}))", random.choice(["-", "\\+", "not_so"]).unwrap(), inner(random)),
        _ => format!(
            "({} {} {})",
            inner(random),
            random.choice(["likes", "-", ":-", ",", "^", ":", "="]).unwrap(),
            inner(random)
        ),
    }
}

#[test]
fn any_term_comes_back_equal_after_a_restart_and_can_be_forgotten() {
    let mut random = Rng::with_seed(7);
    let terms: Vec<String> = (0..400).map(|number| format!("({number}, {}).\n", term(&mut random, 3))).collect();
    let named = |name: &str| terms.iter().map(|arguments| format!("{name}{arguments}")).collect::<String>();
    let project = Project::new();
    let operators = ":- op(700, xfx, likes).\n:- op(200, fy, not_so).\n";
    assert_eq!(project.serve().remember(&(operators.to_owned() + &named("stored")))["added"], 400);

    let mut server = project.serve();
    let differing = "given(X, _Given), \\+ ( stored(X, _Stored), _Stored =@= _Given )";
    assert_eq!(server.values_of(json!({"goal": differing, "program": named("given")})), [""; 0]);
    assert_eq!(server.remember(&named("stored"))["already"], 400);
    project.write("copy.pl", project.run(&["export"]).stdout);
    assert_eq!(server.call("load", json!({"path": "copy.pl"}))["already"], 400);
    assert_eq!(server.call("forget", json!({"pattern": "stored(_, _)"}))["removed"], 400);
}

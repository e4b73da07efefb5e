//! Seeded random use of a memory agrees with a simple model, and any term survives a restart.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Client, Project};

const MEMORIES: [&str; 2] = ["default", "team"];
const FILES: [&str; 3] = ["a.pl", "b.pl", "c.pl"];
/// c.pl is a module, so its `n/1` is another predicate.
const MODULE: &str = "c.pl";

#[derive(Clone)]
enum Part {
    /// With its supports: "" for plain, or an assumption.
    Remembered(u32, BTreeSet<&'static str>),
    File(&'static str, Vec<u32>),
}

/// What gives a memory its clauses `n(Number)`, in order.
#[derive(Clone, Default)]
struct State(Vec<Part>);

impl State {
    fn support(&mut self, number: u32, by: &'static str) {
        match self.0.iter_mut().find(|part| matches!(part, Part::Remembered(known, _) if *known == number)) {
            Some(Part::Remembered(_, supports)) => _ = supports.insert(by),
            _ => self.0.push(Part::Remembered(number, BTreeSet::from([by]))),
        }
    }

    fn forget(&mut self, number: u32) {
        self.0.retain_mut(|part| match part {
            Part::Remembered(known, _) => *known != number,
            Part::File(name, numbers) => {
                numbers.retain(|known| *known != number || *name == MODULE);
                true
            }
        });
    }

    /// Takes away an assumption or a file, and says whether there was one.
    fn withdraw(&mut self, what: &str) -> bool {
        let mut found = false;
        self.0.retain_mut(|part| match part {
            Part::Remembered(_, supports) => {
                found |= supports.remove(what);
                !supports.is_empty()
            }
            Part::File(name, _) => {
                found |= *name == what;
                *name != what
            }
        });
        found
    }

    fn load(&mut self, file: &'static str, numbers: Vec<u32>) {
        match self.0.iter_mut().find(|part| matches!(part, Part::File(name, _) if *name == file)) {
            Some(part) => *part = Part::File(file, numbers),
            None => self.0.push(Part::File(file, numbers)),
        }
    }

    /// A remembered clause adds nothing to an earlier file that has it.
    fn own_numbers(&self) -> Vec<u32> {
        let mut own = Vec::new();
        for part in &self.0 {
            match part {
                Part::Remembered(number, _) => own.extend((!own.contains(number)).then_some(number)),
                Part::File(name, numbers) => own.extend(numbers.iter().filter(|_| *name != MODULE)),
            }
        }
        own
    }

    /// The memory's own, and then the module's.
    fn numbers(&self) -> Vec<String> {
        let private = self.0.iter().flat_map(|part| match part {
            Part::File(MODULE, numbers) => numbers.clone(),
            _ => Vec::new(),
        });
        self.own_numbers().into_iter().chain(private).map(|number| number.to_string()).collect()
    }
}

fn file_text(file: &str, numbers: &[u32]) -> String {
    let header = if file == MODULE { ":- module(c, []).\n:- dynamic n/1.\n" } else { "" };
    let hook = if file == MODULE { ":- multifile user:private/1.\nuser:private(X) :- n(X).\n" } else { "" };
    [header, hook].concat() + &numbers.iter().map(|number| format!("n({number}).\n")).collect::<String>()
}

/// Does one random thing to the memory and to its model. `None` when that was no write.
fn step(random: &mut Rng, project: &Project, state: &mut State, then: (&str, &State)) -> Option<(&'static str, Value)> {
    let (number, other) = (random.u32(..6), random.u32(..6));
    let (assumption, file) = (random.choice(["x", "y"]).unwrap(), random.choice(FILES).unwrap());
    Some(match random.u8(..12) {
        0 => {
            state.support(number, "");
            ("remember", json!({"clauses": format!("n({number})")}))
        }
        1 | 2 => {
            state.support(number, assumption);
            ("remember", json!({"clauses": format!("n({number})"), "assumption": assumption}))
        }
        3 => {
            state.forget(other);
            state.support(number, "");
            ("remember", json!({"clauses": format!("n({number})"), "replace": format!("n({other})")}))
        }
        4 => {
            state.forget(number);
            ("forget", json!({"pattern": format!("n({number})")}))
        }
        5 if state.withdraw(assumption) => ("forget", json!({"assumption": assumption})),
        6 if state.withdraw(file) => ("forget", json!({"source": file})),
        7 | 8 => {
            let numbers: Vec<u32> = (0..random.usize(..4)).map(|_| random.u32(..6)).collect();
            project.write(file, file_text(file, &numbers));
            state.load(file, numbers);
            ("load", json!({"path": file}))
        }
        9 => {
            *state = then.1.clone();
            ("restore", json!({"to": then.0}))
        }
        10 if !state.own_numbers().contains(&number) => {
            state.support(other, "");
            ("remember", json!({"clauses": format!("n({other})"), "only_if": format!("\\+ n({number})")}))
        }
        _ => return None,
    })
}

#[test]
fn random_histories_agree_with_the_model_in_a_live_server_and_in_a_fresh_one() {
    let goal = "n(X) ; private(X) ; team:n(X) ; team:private(X)";
    let numbers = |states: &[State; 2]| states.iter().flat_map(State::numbers).collect::<Vec<_>>();
    for seed in 0..3 {
        let (mut random, project) = (Rng::with_seed(seed), Project::new());
        let mut servers = [project.serve(), project.serve()];
        servers[0].call("memories", json!({"action": "create", "name": "team"}));
        for memory in MEMORIES {
            servers[0].call("remember", json!({"clauses": ":- dynamic n/1, private/1.", "memory": memory}));
        }
        let mut states = [State::default(), State::default()];
        let mut past = vec![("2".to_owned(), states.clone())];
        for count in 0..60 {
            let (server, which) = (&mut servers[random.usize(..2)], random.usize(..2));
            let (revision, then) = random.choice(&past).unwrap().clone();
            let earlier = states.clone();
            let Some((tool, mut arguments)) =
                step(&mut random, &project, &mut states[which], (&revision, &then[which]))
            else {
                // An open cursor makes later views replay the changes by themselves.
                server.call("query", json!({"goal": "repeat", "limit": 1}));
                continue;
            };
            arguments["memory"] = MEMORIES[which].into();
            let context = format!("seed {seed}, step {count}: {tool} {arguments}");
            let mut held_back = arguments.clone();
            held_back[["dry_run", "only_if"][count % 2]] = [json!(true), json!("fail")][count % 2].clone();
            assert_eq!(server.raw(tool, held_back)["isError"] == true, count % 2 == 1, "{context}");
            assert_eq!(server.values(goal), numbers(&earlier), "{context}, held back");

            let head = |server: &mut Client| {
                server.call("history", json!({"memory": MEMORIES[which]}))["revisions"][0]["revision"].take()
            };
            let (old_head, exact) = (head(server), project.run(&["export", "--exact", "--memory", MEMORIES[which]]));
            server.call(tool, arguments);
            match (random.u8(..6), head(server)) {
                (0, new_head) if new_head != old_head => {
                    server.call("restore", json!({"undo": new_head, "memory": MEMORIES[which]}));
                    states = earlier;
                }
                (1, _) => {
                    project.write("exact.txt", exact.stdout);
                    project.output(&["sync", "exact.txt", "--replace", "--memory", MEMORIES[which]]);
                    states = earlier;
                }
                _ => {}
            }
            past.push((server.call("snapshot", json!({"name": "latest"}))["revision"].to_string(), states.clone()));
            for reader in [&mut servers[random.usize(..2)], &mut project.serve()] {
                assert_eq!(reader.values_of(json!({"goal": goal, "limit": 99})), numbers(&states), "{context}");
                let at = json!({"goal": goal, "limit": 99, "at": revision});
                assert_eq!(reader.values_of(at), numbers(&then), "{context}, at {revision}");
            }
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
    assert_eq!(server.call("forget", json!({"pattern": "stored(_, _)"}))["removed"], 400);
    assert_eq!(server.call("load", json!({"path": "copy.pl"}))["added"], 400);
    assert_eq!(server.values_of(json!({"goal": differing, "program": named("given")})), [""; 0]);
}

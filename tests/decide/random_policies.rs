//! Seeded random policies, and what they give under every set of answers.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Client;

/// With the answers that each can have. A yes-or-no question has the first, or `known_false`.
pub const QUESTIONS: [(&str, &[&str]); 6] = [
    ("a", &["a", "known_false(a)"]),
    ("b", &["b", "known_false(b)"]),
    ("c", &["c", "known_false(c)"]),
    ("n", &["n(0)", "n(1)", "n(2)", "n(3)"]),
    ("m", &["m(0)", "m(1)", "m(2)", "m(3)"]),
    ("k", &["k(x)", "k(yy)"]),
];
const DECLARATIONS: &str = "
    :- askable((a, b, c, n(-between(0, 3)), m(-between(0, 3)), k(-[x, yy]))).
    :- changeable((a/0, b/0, c/0, n/1, m/1, k/1)).
    :- dynamic known_false/1.
    :- table t0/0, t1/0, t2/0.
    even(0). even(N) :- N > 1, M is N - 2, even(M).
";
const EVERY_WORLD: &str = "
    truth(Facts, Truth) :-
        findall(T, snapshot(( maplist(assertz, Facts), abolish_all_tables, ( goal -> T = y ; T = n ) )), [Truth]).
";

/// One answer for each question, by its position.
pub type World = Vec<usize>;

fn worlds() -> Vec<World> {
    let widen = |worlds: Vec<World>, (_, answers): &(&str, &[&str])| {
        worlds.iter().flat_map(|world| (0..answers.len()).map(|answer| [&world[..], &[answer]].concat())).collect()
    };
    QUESTIONS.iter().fold(vec![Vec::new()], widen)
}

pub fn facts(world: &World) -> Vec<&'static str> {
    world.iter().zip(QUESTIONS).map(|(answer, (_, answers))| answers[*answer]).collect()
}

pub struct Writer {
    pub random: Rng,
    pub is_pure: bool,
    pub variables: u32,
}

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        (*self.random.choice(choices).unwrap()).to_owned()
    }

    /// Goals that bind a new variable to a number, and that variable.
    fn number(&mut self, level: u32) -> (String, String) {
        self.variables += 1;
        let name = format!("V{}", self.variables);
        let source = if level > 1 && self.random.u8(..3) == 0 { "value".to_owned() } else { self.pick(&["n", "m"]) };
        (format!("{source}({name})"), name)
    }

    fn goal(&mut self, level: u32, depth: u32) -> String {
        let (constant, test) = (self.random.u8(..5), self.pick(&["<", "=<", ">", ">=", "=:=", "=\\="]));
        match self.random.u8(..if depth == 0 {
            8
        } else if self.is_pure {
            11
        } else {
            16
        }) {
            0 | 1 => self.pick(&["a", "b", "c", "k(x)", "k(yy)", "n(1)", "m(2)"]),
            2 | 3 if level > 2 => format!("p{}", self.random.u32(2..level)),
            2 if level == 2 => self.pick(&["t0", "t1", "t2"]),
            2..=4 => {
                let (get, number) = self.number(level);
                format!("{get}, {number} {test} {constant}")
            }
            5 | 6 => {
                let ((first, x), (second, y)) = (self.number(level), self.number(level));
                let forms = ["X + Y", "2 * X - Y", "max(X, Y)", "abs(X - Y)", "(X + Y) mod 3", "(X + 2 * Y) // 2"];
                format!("{first}, {second}, {} {test} {constant}", self.pick(&forms).replace('X', &x).replace('Y', &y))
            }
            7 => {
                let (get, number) = self.number(level);
                format!("{get}, even({number})")
            }
            8 | 9 => format!("\\+ ( {} )", self.body(level, depth - 1)),
            10 => format!("( {} ; {} )", self.body(level, depth - 1), self.body(level, depth - 1)),
            11 => format!("( {} -> {} ; {} )", self.body(level, 0), self.body(level, 0), self.body(level, 0)),
            12 => format!("{}, !", self.goal(level, 0)),
            13 => {
                self.variables += 1;
                let count = format!("V{}", self.variables);
                let cases = [0; 3].map(|_| self.body(level, 0)).join(" ; ");
                format!("aggregate_all(count, ( {cases} ), {count}), {count} {test} {}", constant % 3)
            }
            14 => {
                let ((first, x), (second, y)) = (self.number(level), self.number(level));
                format!("{first}, {second}, {x} * {y} {test} {constant}")
            }
            _ => {
                self.variables += 2;
                format!("k(V{0}), atom_length(V{0}, V{1}), V{1} {test} 2", self.variables - 1, self.variables)
            }
        }
    }

    pub fn body(&mut self, level: u32, depth: u32) -> String {
        Vec::from_iter((0..self.random.u8(1..3)).map(|_| self.goal(level, depth))).join(", ")
    }

    /// A rule calls only those of lower levels, but for the tabled ones, which call each other.
    pub fn program(&mut self) -> String {
        let mut rules = Vec::new();
        for head in ["t0", "t0", "t1", "t1", "t2", "t2"] {
            let other = self.pick(&["t0", "t1", "t2", "true"]);
            rules.push(format!("{head} :- {other}, {}.", self.pick(&["a", "b", "c", "\\+ a", "n(1)", "k(x)"])));
        }
        for _ in 0..2 {
            let (condition, (get, number)) = (self.body(1, 1), self.number(1));
            rules.push(format!("value(W) :- {condition}, {get}, W is {number} + {}.", self.random.u8(..2)));
        }
        for (level, head) in (2..).zip(["p2", "p3", "goal"]) {
            rules.extend((0..self.random.u8(1..4)).map(|_| format!("{head} :- {}.", self.body(level, 2))));
        }
        format!("{DECLARATIONS}{}\n", rules.join("\n"))
    }
}

pub struct Table {
    pub worlds: Vec<World>,
    pub holds: Vec<bool>,
}

impl Table {
    pub fn of(server: &mut Client, program: &str) -> Self {
        let worlds = worlds();
        let all = Vec::from_iter(worlds.iter().map(|world| format!("[{}]", facts(world).join(",")))).join(",");
        let goal = format!("maplist(truth, [{all}], _Truths), atomic_list_concat(_Truths, X)");
        let truths = server.values_of(json!({"goal": goal, "program": format!("{program}{EVERY_WORLD}")})).concat();
        Self { holds: truths.chars().map(|truth| truth == 'y').collect(), worlds }
    }

    /// The outcomes in the worlds that have all these facts.
    pub fn outcomes(&self, known: &[&str]) -> BTreeSet<bool> {
        let has_all = |world: &World| known.iter().all(|fact| facts(world).contains(fact));
        self.worlds.iter().zip(&self.holds).filter(|(world, _)| has_all(world)).map(|(_, holds)| *holds).collect()
    }

    pub fn mattering(&self, known: &[&str]) -> BTreeSet<&'static str> {
        let matters = |question: &usize| {
            self.worlds.iter().filter(|world| world[*question] == 0).any(|world| {
                let mut others = facts(world);
                others.remove(*question);
                known.iter().all(|fact| others.contains(fact)) && self.outcomes(&others).len() == 2
            })
        };
        (0..QUESTIONS.len()).filter(matters).map(|question| QUESTIONS[question].0).collect()
    }
}

pub fn listed(text: &Value) -> Vec<&str> {
    text.as_str()
        .unwrap_or_default()
        .split(". ")
        .map(|fact| fact.trim_end_matches('.'))
        .filter(|it| !it.is_empty())
        .collect()
}

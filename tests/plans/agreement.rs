//! Random programs over random tables give the same answers as a plan, as plain Prolog, and in native `swipl`.

use std::process::Command;

use fastrand::Rng;
use serde_json::json;

use super::{AT_ONCE, NEVER, serving_all};
use crate::support::{Client, Project, finish};

const VARIABLES: [&str; 5] = ["A", "B", "C", "D", "E"];
const GOALS: usize = 14;

/// The predicates `p0`… have two arguments. Those of one group are all tabled, or all not.
struct Program {
    random: Rng,
    text: String,
    /// For each predicate so far: whether the order of its answers is Prolog's to choose.
    is_unordered: Vec<bool>,
    locals: usize,
    is_wild: bool,
    /// Whether the body that is being written has called such a predicate.
    has_unordered: bool,
}

impl Program {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn known(&mut self, bound: &[String]) -> String {
        match self.random.choice(bound) {
            Some(variable) if self.random.u8(..6) > 0 => variable.clone(),
            _ => self.random.u8(..7).to_string(),
        }
    }

    fn local(&mut self) -> String {
        self.locals += 1;
        format!("_L{}", self.locals)
    }

    /// Two arguments, mostly one that has a value and one that gets it.
    fn arguments(&mut self, bound: &mut Vec<String>, is_local: bool) -> String {
        let fresh = |it: &mut Self| if is_local { it.local() } else { it.pick(&VARIABLES).to_owned() };
        let first = if bound.is_empty() || self.random.u8(..5) == 0 { fresh(self) } else { self.known(bound) };
        let mut pair = [first, if self.random.u8(..5) == 0 { self.known(bound) } else { fresh(self) }];
        self.random.shuffle(&mut pair);
        bound.extend(pair.iter().filter(|it| it.parse::<u8>().is_err()).cloned());
        pair.join(", ")
    }

    fn call(&mut self, bound: &mut Vec<String>, is_local: bool, must_be_ordered: bool) -> String {
        let callable = (0..self.is_unordered.len()).filter(|it| !(must_be_ordered && self.is_unordered[*it]));
        let name = match self.random.choice(Vec::from_iter(callable)).filter(|_| self.random.bool()) {
            Some(predicate) => {
                self.has_unordered |= self.is_unordered[predicate];
                format!("p{predicate}")
            }
            None => self.pick(&["e", "e", "f", "g"]).to_owned(),
        };
        format!("{name}({})", self.arguments(bound, is_local))
    }

    /// A body whose own variables stay inside it, and the last of those.
    fn inner(&mut self, bound: &[String], must_be_ordered: bool) -> (String, String) {
        let mut own = bound.to_vec();
        let mut goals =
            Vec::from_iter((0..self.random.usize(1..3)).map(|_| self.call(&mut own, true, must_be_ordered)));
        goals.extend((self.random.u8(..3) == 0).then(|| self.test(&own)));
        (format!("({})", goals.join(", ")), own.last().cloned().unwrap_or_else(|| "1".to_owned()))
    }

    fn test(&mut self, bound: &[String]) -> String {
        let [left, right] = [(); 2].map(|()| self.known(bound));
        let (value, operator) = (self.local(), self.pick(&["<", "=<", ">", ">=", "=:=", "=\\="]));
        match self.random.u8(..if self.is_wild { 12 } else { 7 }) {
            0 | 1 => format!("{left} {operator} {right}"),
            2 => format!("{left} {} {right}", self.pick(&["==", "\\==", "\\=", "@<", "@>=", "="])),
            3 => format!("{left} {} 2 {operator} {right} - 1", self.pick(&["*", "+", "mod", "//", "/"])),
            4 => format!("w({left}, {value}), {value} * 1.2 {operator} {right}"),
            5 => format!("{}({left}, [1, 2, 2, 5])", self.pick(&["member", "memberchk"])),
            6 => format!(
                "n({left}, {value}), {}",
                self.pick(&["# @< c", "atom_length(#, 1)", "sub_atom(#, _, _, _, b)"]).replace('#', &value)
            ),
            7 => format!("m({left}, {value}), {value} {operator} {right}"),
            8 => format!("m({left}, {value}), number({value}), {value} * {value} {operator} {right}"),
            9 => format!(
                "m({left}, {value}), {}",
                self.pick(&["\\+ missing(#)", "atom(#)", "integer(#)", "# @> b"]).replace('#', &value)
            ),
            10 => format!("m({left}, {value}), m({right}, {value})"),
            _ => format!("6 / {left} {operator} {right}"),
        }
    }

    fn goal(&mut self, bound: &mut Vec<String>) -> String {
        let (choice, result) =
            (if bound.is_empty() { 0 } else { self.random.u8(..16) }, self.pick(&VARIABLES).to_owned());
        let goal = match choice {
            0..=5 => return self.call(bound, false, false),
            6 | 7 => return self.test(bound),
            8 => return format!("\\+ {}", self.inner(bound, false).0),
            9 => {
                let (cases, last) = self.inner(bound, false);
                return format!("forall({cases}, ({}))", self.test(&[last]));
            }
            10 => format!("(e({}, {result}) ; f({result}, {}))", self.known(bound), self.known(bound)),
            11 => format!("({} -> {result} = 1 ; g({}, {result}))", self.inner(bound, false).0, self.known(bound)),
            12 => {
                let (body, last) = self.inner(bound, false);
                let (sum, forms) =
                    (self.local(), ["count, #, @)", "max(?), #, @)", "min(?), #, @)", "sum(?), #, &), @ is & mod 7"]);
                // Native `swipl` has an extreme of no solutions where the value or the result is given.
                let forms = forms.map(|form| form.replace("(?), #, @)", "(&_), (#, &_ = ?), &), @ = &"));
                let form = self
                    .pick(&forms.each_ref().map(String::as_str))
                    .replace('@', &result)
                    .replace('&', &sum)
                    .replace('?', &last);
                format!("aggregate_all({}", form.replace('#', &body))
            }
            13 => format!("{result} is ({} + {}) mod 5", self.known(bound), self.known(bound)),
            _ => {
                let (body, last) = self.inner(bound, true);
                let (body, forms) = (
                    format!("({body}, {result} = {last})"),
                    ["once(#)", "limit(2, #)", "distinct(@, #)", "limit(3, order_by([desc(@)], #))"],
                );
                self.pick(&forms).replace('@', &result).replace('#', &body)
            }
        };
        bound.push(result);
        goal
    }

    fn rule(&mut self, name: &str, recursive: &[String]) -> String {
        let (mut bound, mut goals, length) = (Vec::new(), Vec::new(), self.random.usize(1..4));
        self.has_unordered = false;
        for _ in 0..length {
            match self.random.choice(recursive).filter(|_| self.random.u8(..5) < 2) {
                Some(own) => goals.push(format!("{own}({})", self.arguments(&mut bound, false))),
                None => goals.push(self.goal(&mut bound)),
            }
        }
        goals.extend((recursive.is_empty() && !self.has_unordered && self.random.u8(..6) == 0).then(|| "!".to_owned()));
        format!("{name}({}, {}) :- {}.\n", self.known(&bound), self.known(&bound), goals.join(", "))
    }

    fn group(&mut self) {
        const CLOSURES: [&str; 5] = [
            "P(A, C) :- P(A, B), e(B, C).",
            "P(A, C) :- f(A, B), P(B, C).",
            "P(A, C) :- P(A, B), P(B, C).",
            "P(A, D) :- e(A, B), P(B, C), f(D, C).",
            "P(A, C) :- (g(A, B), P(B, C) ; P(A, B), f(B, C), B \\== 3).",
        ];
        let (first, kind) = (self.is_unordered.len(), self.random.u8(..7));
        let names = Vec::from_iter((first..first + 1 + usize::from(kind == 3)).map(|number| format!("p{number}")));
        let mut is_unordered = kind >= 3;
        for name in &names {
            let rules = match kind {
                0..=2 => String::from_iter((0..self.random.usize(1..4)).map(|_| {
                    let rule = self.rule(name, &[]);
                    is_unordered |= self.has_unordered;
                    rule
                })),
                3 | 4 => format!(
                    ":- table P/2.\nP(A, B) :- g(A, B).\n{}{}",
                    self.rule(name, &names),
                    self.rule(name, &names)
                ),
                5 => format!(":- table P/2.\nP(A, B) :- {}(A, B).\n{}\n", self.pick(&["e", "g"]), self.pick(&CLOSURES)),
                _ => {
                    ":- table P_least(_, min).\nP_least(1, 0).\nP_least(B, N) :- P_least(A, M), e(A, B), N is M + B.\n\
                      P(A, N) :- P_least(A, M), N = M.\n"
                        .to_owned()
                }
            };
            self.text += &rules
                .replace("P(", &format!("{name}("))
                .replace("P/", &format!("{name}/"))
                .replace("P_", &format!("{name}_"));
        }
        self.is_unordered.extend(names.iter().map(|_| is_unordered));
    }

    /// It binds `Found`.
    fn question(&mut self) -> String {
        self.has_unordered = false;
        let predicate = self.random.usize(..self.is_unordered.len());
        let [left, right] = ["A", "B"]
            .map(|name| if self.random.u8(..3) == 0 { self.random.u8(..7).to_string() } else { name.to_owned() });
        let mut bound = Vec::from_iter([&left, &right].into_iter().filter(|it| it.parse::<u8>().is_err()).cloned());
        let before = if self.random.u8(..4) == 0 { "g(A, _), " } else { "" };
        let after = if self.random.bool() { format!(", {}", self.goal(&mut bound)) } else { String::new() };
        let (goal, value) = (format!("({before}p{predicate}({left}, {right}){after})"), self.known(&bound));
        let is_ordered = !self.is_unordered[predicate] && !self.has_unordered;
        let weights = if self.is_wild && is_ordered { self.pick(&["w", "m"]) } else { "k" };
        let (template, goal) = match self.random.u8(..8) {
            0 => ("N", format!("aggregate_all(count, {goal}, N)")),
            1 => (
                "N",
                format!("aggregate_all({}(W), ({goal}, {weights}({value}, W)), N)", self.pick(&["sum", "sum", "max"])),
            ),
            2 => ("A-N", format!("aggregate(sum(W), B^({before}p{predicate}(A, B), {weights}(B, W)), N)")),
            3 => ("A-N", format!("setof(B, p{predicate}(A, B), N)")),
            4 => ("yes", goal),
            5 if is_ordered => ("yes", format!("({goal}, nb_setval(unplanned, true))")),
            _ => ("A-B-N", format!("({goal}, N = {value})")),
        };
        let settled = if is_ordered { "Found = All" } else { "msort(All, Found)" };
        format!("findall({template}, {goal}, Any), ground_copy(Any, All), {settled}")
    }

    /// With `answer(Number, Found)` for each question.
    fn of(seed: u64, is_wild: bool) -> String {
        let text = ":- style_check(-singleton).\nground_copy(Term, Term) :- term_variables(Term, Free), maplist(=(free), Free).\n".to_owned();
        let mut program = Self {
            random: Rng::with_seed(seed),
            text,
            is_unordered: Vec::new(),
            locals: 0,
            is_wild,
            has_unordered: false,
        };
        (0..4).for_each(|_| program.group());
        for number in 0..GOALS {
            let question = program.question();
            program.text += &format!("answer({number}, Found) :- catch(({question}), error(_, _), Found = error).\n");
        }
        program.text
    }
}

/// Each table's name and rows, with its cells as Prolog has them.
fn tables(random: &mut Rng, is_wild: bool) -> Vec<(&'static str, Vec<[String; 2]>)> {
    let mut table = |count: usize, values: &[&str]| {
        let value =
            |random: &mut Rng| random.choice(values).map_or_else(|| random.u8(..7).to_string(), |it| (*it).to_owned());
        Vec::from_iter((0..count).map(|_| [random.u8(..7).to_string(), value(random)]))
    };
    let mixed = ["3", "0", "-2", "2.5", "9223372036854775807", "99999999999999999999", "''", "'NA'", "b", "4"];
    let mut all =
        vec![("e", table(11, &[])), ("f", table(8, &[])), ("g", table(5, &[])), ("k", table(9, &["1", "-4", "70"]))];
    all.extend([("w", table(9, &["0.1", "2.25", "3.5", "-1.75"])), ("n", table(7, &["a", "b", "abb", "d", "é"]))]);
    all.extend(is_wild.then(|| ("m", table(8, &mixed))));
    all
}

fn facts(tables: &[(&str, Vec<[String; 2]>)]) -> String {
    tables.iter().flat_map(|(name, rows)| rows.iter().map(move |[a, b]| format!("{name}({a}, {b}).\n"))).collect()
}

const PRINTING: &str = "forall(answer(N, Found), format(\"~w ~q~n\", [N, Found]))";

/// Names a file that has the program of a case that failed.
fn kept(program: &str) -> String {
    let file = format!("{}/plan-{:08x}.pl", env!("CARGO_TARGET_TMPDIR"), crc32fast::hash(program.as_bytes()));
    std::fs::write(&file, program).unwrap();
    file
}

/// The lines of the answers, and how many plans took over.
fn answers(server: &mut Client, setting: &str, program: &str) -> (String, usize) {
    let goal = format!("{PRINTING}, flag(hornbox_plans, Plans, Plans)");
    let reply =
        server.raw("query", json!({"goal": goal, "program": format!("{setting}{program}"), "timeout_ms": 20_000}));
    let reply = &reply["structuredContent"];
    let plans = reply["answers"][0]["Plans"].as_str().unwrap_or_else(|| panic!("{}\n{reply}", kept(program)));
    (reply["output"].as_str().unwrap().to_owned(), plans.parse().unwrap())
}

fn assert_same(planned: &str, plain: &str, program: &str) {
    let differing = planned.lines().zip(plain.lines()).find(|(own, other)| own != other);
    assert_eq!((differing, planned.lines().count()), (None, plain.lines().count()), "{}", kept(program));
}

fn seeds(first: u64) -> std::ops::Range<u64> {
    first..first + std::env::var("HORNBOX_PLAN_ROUNDS").map_or(25, |rounds| rounds.parse().unwrap())
}

#[test]
fn a_plan_over_facts_agrees_with_prolog_and_with_native_swipl() {
    let (project, mut plans) = (Project::new(), 0);
    let mut server = project.serve();
    for seed in seeds(0) {
        let is_wild = seed % 2 == 1;
        let extra = if is_wild { "m(1, \"text\"). m(2, f(x)). m(3, 1r3). m(4, [])." } else { "" };
        let program =
            format!("{}{extra}\n{}", facts(&tables(&mut Rng::with_seed(seed), is_wild)), Program::of(seed, is_wild));
        let [(planned, count), (plain, _)] = [AT_ONCE, NEVER].map(|setting| answers(&mut server, setting, &program));
        assert_same(&planned, &plain, &program);
        plans += count;
        if !is_wild {
            let file = project.write("native.pl", format!(":- encoding(utf8).\n{program}"));
            let native = finish(
                Command::new("swipl").env("LANG", "C.UTF-8").args(["-q", "-g", PRINTING, "-t", "halt"]).arg(file),
            );
            assert_same(&planned, &native.stdout, &program);
        }
    }
    assert!(plans > seeds(0).count() * GOALS * 2 / 3, "only {plans} plans took over");
}

#[test]
fn a_plan_over_served_tables_agrees_with_prolog() {
    let (project, mut plans) = (Project::new(), 0);
    let mut server = serving_all(&project);
    for seed in seeds(1_000_000) {
        if seed % 5 == 0 {
            for (name, rows) in tables(&mut Rng::with_seed(seed), true) {
                let cell = |text: &str| {
                    if text.parse::<f64>().is_ok() {
                        text.to_owned()
                    } else {
                        format!("\"{}\"", text.trim_matches('\''))
                    }
                };
                let lines = rows.iter().map(|[a, b]| format!("{{\"a\": {a}, \"b\": {}}}\n", cell(b)));
                project.write(&format!("{name}.jsonl"), String::from_iter(lines));
                server.call(
                    "load",
                    json!({"path": format!("{name}.jsonl"), "columns": (name == "m").then_some("b:any")}),
                );
            }
            server.call("forget", json!({"pattern": "e(2, _)"}));
        }
        let program = format!("e(6, 0). f(1, 1).\n{}", Program::of(seed, true));
        let [(planned, count), (plain, _)] = [AT_ONCE, NEVER].map(|setting| answers(&mut server, setting, &program));
        assert_same(&planned, &plain, &format!("% Over the tables of seed {}.\n{program}", seed / 5 * 5));
        plans += count;
    }
    assert!(plans > seeds(0).count() * GOALS * 2 / 3, "only {plans} plans took over");
}

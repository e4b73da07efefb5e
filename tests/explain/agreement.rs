//! On generated programs, `explain` has the status and the first answer of `query`, and a small
//! checker that shares nothing with the guest accepts each step of its proofs.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Project;

const CONSTANTS: [&str; 3] = ["a", "b", "c"];
const PREDICATES: usize = 6;

/// A call of `p{predicate}`; each argument is a constant, or one of the variables X, Y and Z.
#[derive(Clone)]
struct Call(usize, [&'static str; 2]);

enum Goal {
    Holds(Call),
    Not(Call),
    Cut,
    Choice(Call, Call, Call),
}

struct Clause(Call, Vec<Goal>);

impl Call {
    fn text(&self, values: [&str; 3]) -> String {
        let [first, second] = self.1.map(|argument| {
            ["X", "Y", "Z"].iter().position(|name| *name == argument).map_or(argument, |index| values[index])
        });
        format!("p{}({first}, {second})", self.0)
    }
}

impl Clause {
    fn text(&self) -> String {
        let written = |call: &Call| call.text(["X", "Y", "Z"]);
        let goals = self.1.iter().map(|goal| match goal {
            Goal::Holds(call) => written(call),
            Goal::Not(call) => format!("\\+ {}", written(call)),
            Goal::Cut => "!".to_owned(),
            Goal::Choice(test, then, other) => {
                format!("( {} -> {} ; {} )", written(test), written(then), written(other))
            }
        });
        let body = goals.reduce(|all, next| all + ", " + &next);
        format!("{}{}.", written(&self.0), body.map(|body| format!(" :- {body}")).unwrap_or_default())
    }

    /// Whether some instance of this clause has this head and these steps.
    fn gives(&self, head: &str, steps: &[&str], is_true: &dyn Fn(&str) -> bool) -> bool {
        (0..27).map(|number| [number % 3, number / 3 % 3, number / 9].map(|index| CONSTANTS[index])).any(|values| {
            let not = |call: &Call| format!("\\+{}", call.text(values));
            let expected = self.1.iter().flat_map(|goal| match goal {
                Goal::Holds(call) => vec![call.text(values)],
                Goal::Not(call) => vec![not(call)],
                Goal::Cut => vec![],
                Goal::Choice(test, then, _) if is_true(&test.text(values)) => {
                    vec![test.text(values), then.text(values)]
                }
                Goal::Choice(test, _, other) => vec![not(test), other.text(values)],
            });
            self.0.text(values) == head && expected.eq(steps.iter().copied())
        })
    }
}

/// Odd predicates from p3 on are tabled and may call themselves; the others may cut. A body first
/// binds all its variables, so the later goals are ground.
fn program(random: &mut Rng) -> Vec<Clause> {
    let mut clauses = Vec::new();
    for predicate in 0..PREDICATES {
        let is_tabled = predicate >= 3 && predicate % 2 == 1;
        for _ in 0..if predicate < 2 { 5 } else { random.usize(1..4) } {
            let ground = |random: &mut Rng, below: usize, from: &[&'static str]| {
                Call(random.usize(..below), [(); 2].map(|()| *random.choice(from).unwrap()))
            };
            if predicate < 2 {
                clauses.push(Clause(Call(predicate, ground(random, 1, &CONSTANTS).1), Vec::new()));
                continue;
            }
            let lower = |random: &mut Rng| ground(random, predicate, &["X", "Y", "Z", "a"]);
            let first = if is_tabled && random.bool() { predicate } else { random.usize(..predicate) };
            let mut body = vec![Goal::Holds(Call(first, ["X", "Z"])), Goal::Holds(Call(random.usize(..2), ["Z", "Y"]))];
            for _ in 0..random.usize(..3) {
                body.push(match random.u8(..4) {
                    0 => Goal::Not(lower(random)),
                    1 if !is_tabled => Goal::Cut,
                    2 => Goal::Choice(lower(random), lower(random), lower(random)),
                    _ => Goal::Holds(lower(random)),
                });
            }
            clauses.push(Clause(Call(predicate, ["X", "Y"]), body));
        }
    }
    clauses
}

fn check_proof(node: &Value, clauses: &[Clause], truths: &BTreeSet<String>, proved: &mut BTreeSet<String>) {
    let goal = node["goal"].as_str().unwrap();
    let children = node["children"].as_array().map_or(&[][..], Vec::as_slice);
    let proofs = children.iter().filter(|_| node["kind"] != "negation");
    proofs.for_each(|child| check_proof(child, clauses, truths, proved));
    match node["kind"].as_str().unwrap() {
        "negation" => assert!(!truths.contains(&goal[2..]), "{goal}"),
        // Its proof must be complete by now, or the whole would go in a circle.
        "repeat" => assert!(proved.contains(goal), "{goal}"),
        "folded" => {}
        _ => {
            let line: usize = node["sources"][0].as_str().unwrap().strip_prefix("rules.pl:").unwrap().parse().unwrap();
            let steps: Vec<&str> = children.iter().map(|child| child["goal"].as_str().unwrap()).collect();
            assert!(clauses[line - 2].gives(goal, &steps, &|goal| truths.contains(goal)), "{node}");
            proved.insert(goal.to_owned());
        }
    }
}

#[test]
fn explain_agrees_with_query_and_its_proofs_follow_from_the_stored_clauses() {
    let project = Project::new();
    let mut server = project.serve();
    let mut proofs = 0;
    for seed in 0..12 {
        let clauses = program(&mut Rng::with_seed(seed));
        let text: Vec<String> = clauses.iter().map(Clause::text).collect();
        project.write("rules.pl", format!(":- table p3/2, p5/2.\n{}", text.join("\n")));
        server.call("load", json!({"path": "rules.pl"}));
        let each = "between(0, 5, _N), atom_concat(p, _N, _P), member(_A, [a,b,c]), member(_B, [a,b,c]), X =.. [_P, _A, _B], once(X)";
        let truths: BTreeSet<String> = server.values(each).iter().map(|goal| goal.replace(',', ", ")).collect();
        for predicate in 2..PREDICATES {
            for arguments in ["a, b", "b, b", "c, a", "a, _", "_, c", "_, _"] {
                let goal = format!("p{predicate}({arguments})");
                let first = server.values_of(json!({"goal": format!("X = {goal}, X"), "limit": 1})).pop();
                let explained = server.call("explain", json!({"goal": goal, "format": "json"}));
                assert_eq!(explained["status"], first.is_some().to_string(), "seed {seed}: {goal}");
                if let Some(first) = first {
                    assert_eq!(explained["tree"]["goal"], first.replace(',', ", "), "seed {seed}");
                    check_proof(&explained["tree"], &clauses, &truths, &mut BTreeSet::new());
                    proofs += 1;
                }
            }
        }
    }
    assert!(proofs > 60, "the programs are too barren to tell anything: {proofs}");
}

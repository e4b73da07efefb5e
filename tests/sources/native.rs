//! Generated programs of several files answer here as they do in a native `swipl`.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

use super::load;
use crate::support::{Project, finish};

const MODULES: usize = 4;

/// Module `number` exports `p`, keeps `rate` and `last` to itself, and uses the modules before it.
fn module(random: &mut Rng, number: usize, project: &Project) -> String {
    let mut text = format!(":- module(m{number}, [p{number}/1, op(700, xfx, o{number})]).\n");
    let mut calls = vec!["rate(X)".to_owned(), "last([1, 2], X)".to_owned()];
    for other in (0..number).filter(|_| random.bool()).collect::<Vec<_>>() {
        let (import, call) = match random.u8(..4) {
            0 => (format!("use_module(m{other})"), format!("p{other}(Y), X = (Y o{other} a)")),
            1 => (format!("use_module(m{other}, [p{other}/1 as q{other}])"), format!("q{other}(X)")),
            2 => (format!("reexport(m{other}, [p{other}/1])"), format!("p{other}(X)")),
            _ => (format!("use_module(m{other}, [])"), format!("m{other}:rate(X)")),
        };
        writeln!(text, ":- {import}.").unwrap();
        calls.push(call);
    }
    let value = random.u32(..100);
    project.write(&format!("lib/part{number}.pl"), format!("rate({value}).\nrate(part{number})."));
    text += &match random.u8(..7) {
        0 => format!("rate({value}).\nrate(X) :- X is {value} * 2."),
        1 => format!(":- include(part{number})."),
        2 => format!(
            ":- dynamic rate/1.\n:- initialization(assertz(rate(late))).\nrate({value}).\n:- asserta(rate(early))."
        ),
        3 => format!("term_expansion(twice(F), [F, F]).\ntwice(rate({value}))."),
        4 => format!("goal_expansion(secret(X), X = {value}).\nrate(X) :- secret(X)."),
        5 => ":- set_prolog_flag(double_quotes, codes).\nrate(\"ab\").\nrate(X) :- phrase(g, X).\ng --> \"c\"."
            .to_owned(),
        _ => format!(
            ":- use_module(library(record)).\n:- record point(x = {value}).\n\
             rate(X) :- default_point(P), point_x(P, X).\nrate(X) :- X = _{{a: 1}}.put(b, 2).b."
        ),
    };
    if random.bool() {
        text += "\nlast(_, private).";
    }
    writeln!(text, "\n:- multifile user:hook/1.\nuser:hook(m{number}-X) :- once(rate(X)).").unwrap();
    writeln!(text, "far{number}:(user:hook(X) :- near(X)).\nfar{number}:near({value}).").unwrap();
    random.shuffle(&mut calls);
    calls.iter().for_each(|call| writeln!(text, "p{number}(X) :- {call}.").unwrap());
    text
}

#[test]
fn generated_programs_answer_as_they_do_natively() {
    for seed in 0..12 {
        let (mut random, project) = (Rng::with_seed(seed), Project::new());
        let mut order = Vec::from_iter(0..MODULES);
        for number in 0..MODULES {
            project.write(&format!("lib/m{number}.pl"), module(&mut random, number, &project));
        }
        random.shuffle(&mut order);
        let imports: String = order.iter().map(|number| format!(":- use_module(lib/m{number}).\n")).collect();
        let calls: String = order.iter().map(|number| format!("p{number}(X) ; ")).collect();
        let all = format!(
            "all(Text) :- findall(X, ({calls}hook(X) ; rate(X) ; last([3], X)), All), format(string(Text), \"~q\", [All])."
        );
        project.write("main.pl", format!("{imports}:- multifile hook/1.\nhook(main).\nrate(main).\n{all}"));

        let mut swipl = Command::new("swipl");
        // Its collector's thread can miss the halt, and the output is then lost.
        swipl.arg("--no-threads");
        let native = finish(
            swipl.args(["-g", "all(Text), writeq(Text)", "-t", "halt", "main.pl"]).current_dir(project.path("")),
        );
        assert_eq!((native.code, &*native.stderr), (0, ""), "seed {seed}");
        let mut server = project.serve();
        load(&mut server, "main.pl");
        for mut server in [server, project.serve()] {
            assert_eq!(server.values("all(X)"), [&*native.stdout], "seed {seed}");
        }
    }
}

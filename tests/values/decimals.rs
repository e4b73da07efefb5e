//! Exact memories: what makes one, and how its numbers are read and shown.

use std::process::Command;

use serde_json::json;

use super::{assert_values, hints, load, on_both_kinds_of_table};
use crate::support::{Client, Project, assert_has, finish};

const CLAIMS: (&str, &str) = ("claim.csv", "id,net\na,£0.10\nb,£0.20\nc,£30.10\nd,£10.00\ne,\"£60,000.00\"\n");
const SUM: &str = "X is 0.1 + 0.2";

#[test]
fn cells_literals_and_division_are_exact() {
    on_both_kinds_of_table(&[CLAIMS], |server| {
        assert_values(
            server,
            &[
                ("claim{net: X}", "0.1 0.2 30.1 10 60000"),
                ("aggregate_all(sum(_N), (claim{net: _N}, _N < 1), X)", "0.3"),
                ("aggregate_all(sum(_N), claim{net: _N}, X)", "60040.4"),
                ("aggregate_all(max(_N), (claim{net: _N}, _N =< 30.1), X)", "30.1"),
                ("claim{id: X, net: _N}, _N + _N * 0.2 =:= 36.12", "c"),
                ("claim{id: X, net: _N}, _N * 20 / 100 =:= 6.02", "c"),
                ("claim{id: X, net: 10.00}", "d"),
                ("claim{id: X, net: _N}, _N = 10.00", "d"),
                ("_N = 0.10, claim{id: X, net: _N}", "a"),
                ("X is 1 / 3", "1r3"),
                (
                    "X = [7.0, -2.50, 0.000001, 123456789012345678901234567890.123456789]",
                    "[7,-2.5,0.000001,123456789012345678901234567890.123456789]",
                ),
                ("member(X, [1.0e-9, -0.0, inf]), \\+ rational(X)", "1.0e-09 -0.0 inf"),
                ("X is sqrt(2.25), float(X)", "1.5"),
                ("format(atom(X), '~w ~q ~p ~2f', [310.50, f(-0.5), 1 - 0.25, 1.995])", "'310.5 f(-0.5) 1-0.25 2.00'"),
                ("atom_number('36.12', X), rational(X)", "36.12"),
                ("atomic_list_concat([£, 36.12], X)", "'£36.12'"),
            ],
        );
    });
}

#[test]
fn plain_prolog_keeps_its_floats_and_a_hint_offers_the_cure() {
    let mut server = Project::new().serve();
    server.remember("price(0.1). price(0.2). fits :- aggregate_all(sum(P), price(P), S), S =< 0.3.");
    assert_values(
        &mut server,
        &[(SUM, "0.30000000000000004"), ("X is 7 / 2, float(X)", "3.5"), ("X = 60000.0", "60000.0")],
    );
    for goal in ["0.1 + 0.2 =:= 0.3", "fits", "0.1 + 0.2 > 0.3"] {
        assert_has(hints(&mut server, goal), &["decimals(exact)"]);
    }
    assert_eq!(hints(&mut server, "0.1 + 0.2 > 0.25"), "null");
    server.remember(":- decimals(exact).");
    assert_values(&mut server, &[(SUM, "0.3"), ("fits, X = yes", "yes")]);
}

#[test]
fn the_order_of_the_sources_does_not_matter_and_the_past_keeps_its_meaning() {
    let files = [("rate.pl", "rate(0.2).\n:- X is 0.1 + 0.2, assertz(made(X)).\n"), CLAIMS];
    for order in [[0, 1], [1, 0]] {
        let project = Project::new();
        let mut server = project.serve();
        server.remember("fee(0.70).");
        for (name, content) in order.map(|index| files[index]) {
            load(&project, &mut server, name, content);
        }
        let goal = "rate(_R), made(_M), fee(_F), X is _R + _M + _F + 0.1, rational(X)";
        assert_eq!(server.values(goal), ["1.3"]);
        assert_eq!(project.serve().values(goal), ["1.3"]);
        assert_eq!(server.values_of(json!({"goal": SUM, "at": 1})), ["0.30000000000000004"]);
        assert_eq!(server.remember("fee(0.7).")["already"], 1);
        server.call("forget", json!({"source": CLAIMS.0}));
        assert_values(&mut server, &[(SUM, "0.30000000000000004"), ("fee(X), float(X)", "0.7")]);
    }
}

#[test]
fn a_program_counts_for_its_own_call_alone() {
    let mut server = Project::new().serve();
    server.remember("rate(0.1).");
    let goal = "rate(_R), extra(_E), X is _R + _E";
    for program in ["extra(0.2). :- decimals(exact).", ":- askable(age(+, -)). extra(0.2)."] {
        assert_eq!(server.values_of(json!({"goal": goal, "program": program})), ["0.3"]);
    }
    assert_eq!(server.values_of(json!({"goal": goal, "program": "extra(0.2)."})), ["0.30000000000000004"]);
}

#[test]
fn other_memories_and_modules_are_exact_too_unless_they_keep_floats() {
    let project = Project::new();
    let mut server = project.serve();
    for (name, clauses) in [("rates", "rate(0.2)."), ("physics", ":- decimals(float). rate(0.2).")] {
        server.call("memories", json!({"action": "create", "name": name}));
        server.call("remember", json!({"memory": name, "clauses": clauses}));
    }
    load(&project, &mut server, "tax.pl", ":- module(tax, [gross/2]).\ngross(N, G) :- G is N * 1.2.\n");
    load(&project, &mut server, "fit.pl", ":- module(fit, [step/1]).\n:- decimals(float).\nstep(0.5).\n");
    load(&project, &mut server, CLAIMS.0, CLAIMS.1);
    assert_values(
        &mut server,
        &[
            ("rates:rate(_R), X is 30.10 * (1 + _R)", "36.12"),
            ("gross(30.10, X)", "36.12"),
            ("physics:rate(X), float(X)", "0.2"),
            ("step(X), float(X)", "0.5"),
        ],
    );
    assert_eq!(server.values_of(json!({"goal": "rate(X), float(X)", "memory": "rates"})), ["0.2"]);
}

#[test]
fn a_memory_for_numerical_work_keeps_floats_in_its_tables_too() {
    on_both_kinds_of_table(&[CLAIMS, ("mode.pl", ":- decimals(float).")], |server| {
        assert_values(server, &[("aggregate_all(sum(_N), (claim{net: _N}, _N < 1), X)", "0.30000000000000004")]);
    });
}

#[test]
fn a_float_cell_matches_the_literal_that_spells_it() {
    for cells in ["1000000", "0"] {
        let project = Project::new();
        let mut server = Client::start(project.command(&["serve"]).env("HORNBOX_ASSERTED_CELLS", cells));
        project.write("m.csv", "id,mass\na,0.1\nb,7\nc,0.3\n");
        server.call("load", json!({"path": "m.csv", "columns": "mass:number"}));
        assert_values(
            &mut server,
            &[
                ("m{id: X, mass: 0.1}", "a"),
                ("m{id: X, mass: 7}", "b"),
                ("m{id: X, mass: _M}, _M =< 0.1", "a"),
                ("m{id: X, mass: _M}, _M >= 0.3", "b c"),
                ("m{id: a, mass: X}, float(X)", "0.1"),
            ],
        );
    }
}

#[test]
fn json_proofs_reasons_and_saved_files_show_decimals() {
    let rules = ("rules.pl", "gross(C, G) :- claim{id: C, net: N}, G is N * 1.2.\nok(C) :- gross(C, G), G =< 36.12.\n");
    on_both_kinds_of_table(&[CLAIMS, rules], |server| {
        let reply = server.call("query", json!({"goal": "gross(c, X)", "values": "json"}));
        assert_eq!(reply["answers"], json!([{"X": 36.12}]));
        assert_has(server.call("explain", json!({"goal": "ok(c)"})), &["36.12=<36.12", "net:30.1"]);
        let decision = server.call("decide", json!({"goal": "ok(c)"}));
        assert_has(decision, &["\"yes\"", "36.12 is at most 36.12"]);
    });
    let project = Project::new();
    load(&project, &mut project.serve(), CLAIMS.0, CLAIMS.1);
    project.output(&["save-answers", "claim{id: c, net: _N}, G is _N * 1.2", "gross.csv"]);
    assert_has(std::fs::read_to_string(project.path(".hornbox/answers/gross.csv")).unwrap(), &["36.12"]);
}

#[test]
fn literals_survive_an_export_and_can_be_forgotten_as_they_are_shown() {
    let (project, other) = (Project::new(), Project::new());
    let mut server = project.serve();
    load(&project, &mut server, CLAIMS.0, CLAIMS.1);
    server.remember("n(7.0). n(1.0e-9). n(60000.50). n(0.12345678901234567890123). n(1r3). n(-0.0).");
    let goal = "n(_N), ( float(_N) -> X = float(_N) ; X = _N ) ; claim(c, X)";
    let expected = ["7", "float(1.0e-09)", "60000.5", "0.12345678901234567890123", "1r3", "float(-0.0)", "30.1"];
    assert_eq!(server.values(goal), expected);
    assert_eq!(project.serve().values(goal), expected);

    other.write("all.pl", project.output(&["export"]));
    other.output(&["load", "all.pl"]);
    let native = finish(Command::new("swipl").args(["-g", "claim(c, _)", "-t", "halt"]).arg(other.path("all.pl")));
    assert_eq!((native.code, &*native.stderr), (0, ""));
    assert_eq!(other.serve().values(goal), expected);

    for pattern in ["n(7)", "n(60000.5)", "n(1.0e-9)", "n(0.12345678901234567890123)", "claim(_, 30.10)"] {
        assert_eq!(server.call("forget", json!({"pattern": pattern}))["removed"], 1, "{pattern}");
    }
    assert_eq!(project.serve().values(goal), ["1r3", "float(-0.0)"]);
}

#[test]
fn constraints_tests_and_json_files_are_exact() {
    let project = Project::new();
    let mut server = project.serve();
    load(&project, &mut server, "line.json", r#"[{"id": "a", "paid": 0.1}, {"id": "b", "paid": 0.2}]"#);
    let rules = ":- enforce(integrity).\ntotal(T) :- aggregate_all(sum(P), (line(_, P) ; tip(P)), T).\n:- dynamic tip/1.\n\
                 integrity_violation(over(T)) :- total(T), T > 0.6.\n\
                 :- begin_tests(sums).\ntest(total, T == 0.3) :- total(T).\n:- end_tests(sums).\n";
    load(&project, &mut server, "rules.pl", rules);
    assert_eq!(project.run(&["test"]).code, 0);
    server.remember("tip(0.3).");
    assert_has(server.refused("remember", json!({"clauses": "tip(0.01)."})).message, &["over(0.61)"]);
}

#[test]
fn a_fraction_that_keeps_growing_does_not_hang_the_goal() {
    let program = ":- decimals(exact).\nchaos(0, X, X) :- !.\nchaos(N, X, Z) :- Y is 3.7 * X * (1 - X), M is N - 1, chaos(M, Y, Z).";
    let reply =
        Project::new().serve().call("query", json!({"goal": "chaos(200, 0.5, _X), _X < 1", "program": program}));
    assert_eq!(reply["status"], "true");
}

#[test]
fn a_declared_tool_takes_and_gives_exact_numbers() {
    let project = Project::new();
    project.write("rules.pl", ":- decimals(exact).\ngross(Net, Gross) :- Gross is Net * 1.2.\n");
    let tool = "[[tool]]\nname = 'gross'\ndescription = 'Adds tax.'\npredicate = 'gross'\nrules_file = 'rules.pl'\n\
                args = [{name = 'net', type = 'number'}, 'gross']\n";
    project.write("hornbox.toml", tool);
    let mut server = project.serve();
    for (net, gross) in [(json!(30.1), "36.12"), (json!("12345678901234567.85"), "14814814681481481.42")] {
        assert_has(&server.raw("gross", json!({"net": net}))["content"], &[gross]);
    }
}

#[test]
fn a_random_draw_between_decimals_is_still_a_float() {
    let project = Project::new();
    let mut server = project.serve();
    let rule = "draw(X, 0.1) :- random(0.0, 1.0, X).";
    server.remember(&format!("{rule} :- decimals(exact)."));
    load(&project, &mut server, "dice.pl", "roll(X, Y) :- random(10.0, 12.0, X), random(1, 7, Y).");
    let goal =
        "draw(_A, X), roll(_B, _C), random(0.0, 5.0, _D), maplist(float, [_A, _B, _D]), integer(_C), rational(X)";
    assert_eq!(server.values(goal), ["0.1"]);
    assert_eq!(project.serve().values(goal), ["0.1"]);
    assert_eq!(server.remember(rule)["already"], 1);
    assert_eq!(server.call("forget", json!({"pattern": rule}))["removed"], 1);
}

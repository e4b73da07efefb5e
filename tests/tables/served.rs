//! A table that the host serves is, to every goal and tool, the same as one that is asserted.

use std::time::Duration;

use fastrand::Rng;
use rusqlite::Connection;
use serde_json::{Value, json};

use super::{load_as_t, serving_all};
use crate::support::{Client, Project, assert_has, kill};

const COLUMNS: [&str; 6] = ["k", "i", "f", "d", "s", "m"];
const CONSTANTS: [&str; 16] = [
    "0",
    "3",
    "-2",
    "2.5",
    "0.1",
    "1r10",
    "5r2",
    "2+1",
    "9007199254740993",
    "9007199254740992.0",
    "1.0e308",
    "b",
    "'NA'",
    "''",
    "é",
    "[1]",
];
const TESTS: [&str; 14] = ["<", "=<", ">", ">=", "=:=", "=\\=", "@<", "@=<", "@>", "@>=", "==", "\\==", "=", "\\="];

fn cells(random: &mut Rng, is_wild: bool) -> [String; 6] {
    let [k, i, f, d, s, m] = [0; 6].map(|_| random.i32(-40..40));
    let mut pick = |usual: String, rare: &[&str]| match is_wild && random.u32(..200) == 0 {
        true => (*random.choice(rare).unwrap()).to_owned(),
        false => usual,
    };
    [
        (k.abs() / 4).to_string(),
        pick(i.to_string(), &["9223372036854775807", "9007199254740993", "99999999999999999999"]),
        pick(format!("{:?}", f64::from(f) / 10.0), &["1.0e308", "-0.0", "3", "9007199254740992.0"]),
        pick(format!("{:?}", f64::from(d) / 20.0), &["0.1234567890123", "92233720368547758", "\"NA\""]),
        format!("\"{}\"", ["a", "b", "é", "😀", "", "B", "\u{ff5e}"][s.unsigned_abs() as usize % 7]),
        pick(m.to_string(), &["2.5", "3.0", "\"NA\"", "\"e\"", "[1]", "null"]),
    ]
}

fn random_goal(random: &mut Rng) -> String {
    let mut arguments = COLUMNS.map(|column| format!("_{}", column.to_uppercase()));
    for _ in 0..random.usize(..3) {
        let given = [
            random.i32(0..9).to_string(),
            (*random.choice(&CONSTANTS).unwrap()).to_owned(),
            arguments[1].clone(),
            "_".to_owned(),
        ];
        arguments[random.usize(..6)] = random.choice(given).unwrap();
    }
    let mut goal = match random.bool() {
        true => format!("t({})", arguments.join(", ")),
        false => format!(
            "t{{{}}}",
            COLUMNS
                .iter()
                .zip(&arguments)
                .map(|(name, value)| format!("{name}: {value}"))
                .collect::<Vec<_>>()
                .join(", ")
        ),
    };
    let variable = |random: &mut Rng| format!("_{}", random.choice(COLUMNS).unwrap().to_uppercase());
    for _ in 0..random.usize(..3) {
        let mut sides = [
            variable(random),
            if random.u8(..4) == 0 { variable(random) } else { (*random.choice(&CONSTANTS).unwrap()).to_owned() },
        ];
        random.shuffle(&mut sides);
        goal += &match random.u8(..8) {
            0 => format!(", {}({})", random.choice(["number", "atom"]).unwrap(), variable(random)),
            1 => format!(", \\+ missing({})", variable(random)),
            _ => format!(", {} {} {}", sides[0], random.choice(TESTS).unwrap(), sides[1]),
        };
    }
    let value = variable(random);
    match random.u8(..6) {
        0 => format!("aggregate_all(count, ({goal}), X)"),
        1 | 2 => format!("aggregate_all(sum({value}), ({goal}), X)"),
        3 => format!("aggregate_all({}({value}), ({goal}), X)", random.choice(["min", "max"]).unwrap()),
        _ => format!(
            "findall({value}, ({goal}), _All), length(_All, _Count), variant_sha1(_All, _Hash), X = _Count-_Hash"
        ),
    }
}

/// Without what may differ between two calls that agree.
fn outcome(server: &mut Client, goal: &str) -> Value {
    let caught = format!("catch(({goal}), error(_Error, _), X = raised(_Error))");
    let reply = &server.raw("query", json!({"goal": caught}))["structuredContent"];
    json!([reply["status"], reply["answers"], reply["error"]])
}

#[test]
fn scans_on_the_host_equal_prologs_own() {
    for seed in 0..3 {
        let (mut random, projects) = (Rng::with_seed(seed), [Project::new(), Project::new()]);
        let mut row = |_| {
            let cells =
                COLUMNS.iter().zip(cells(&mut random, seed > 0)).map(|(name, cell)| format!("\"{name}\": {cell}"));
            format!("{{{}}}\n", cells.collect::<Vec<_>>().join(", "))
        };
        let files: [String; 2] = [(0..6000).map(&mut row).collect(), (0..30).map(&mut row).collect()];
        let mut servers = [projects[0].serve(), serving_all(&projects[1])];
        for (project, server) in projects.iter().zip(&mut servers) {
            load_as_t(project, server, "a.jsonl", &files[0], json!({"columns": "d:decimal, m:any, f:number"}));
            server.remember("t(1, 2, 0.5, 1r3, z, 4). t(1, 2, 0.5, 1r3, z, 5).");
            load_as_t(project, server, "b.jsonl", &files[1], json!({}));
            server.call(
                "forget",
                json!({"pattern": if seed == 1 { "t(3, 7, _, _, _, _)" } else { "t(_, _, _, _, _, x)" }}),
            );
        }
        for number in 0..100 {
            let before =
                ["", "", "", "retractall(t(_, _, _, _, a, _)), ", "once(retract(t(2, _, _, _, _, _))), "][number % 5];
            let goal = format!("{before}{}", random_goal(&mut random));
            let [asserted, served] = servers.each_mut().map(|server| outcome(server, &goal));
            // A plan tests its rows before it sums them, and so may come to another error first.
            let [ours, theirs] = [&served, &asserted].map(Value::to_string);
            let has_two_errors = theirs.contains("float_overflow") && ours.contains("raised");
            assert!(served == asserted || has_two_errors, "seed {seed}: {goal}\n{ours}\n{theirs}");
        }
    }
}

#[test]
fn every_tool_takes_a_served_table_for_an_ordinary_predicate() {
    let rules = ":- table reach/2 as incremental. :- dynamic([t/3], [incremental(true)]).
        reach(X, Y) :- t(X, Y, _), Y < 50. reach(X, Z) :- reach(X, Y), t(Y, Z, _), Z < 50.
        high(X) :- t(X, Y, _), Y > 2995.
        solve(true) :- !. solve((A, B)) :- !, solve(A), solve(B).
        solve(G) :- predicate_property(G, built_in), !, G. solve(G) :- clause(G, B), solve(B).";
    let query = |goal: &str| ("query", json!({"goal": goal}));
    let calls = [
        ("load", json!({"path": "rules.pl"})),
        ("load", json!({"path": "t.csv"})),
        ("snapshot", json!({"name": "whole"})),
        query("t(7, X, Y) ; t(X, 8, Y) ; t(X, X, Y) ; t(\"7\", X, Y)"),
        query("high(X) ; solve(high(X))"),
        query("setof(_X, ( t(_X, _Y, _), _Y > 2997 ), X)"),
        query("freeze(_Y, _Y > 2998), t(X, _Y, _), X > 5"),
        query("aggregate_all(count, reach(45, _), X), retract(t(47, _, _)), aggregate_all(count, reach(45, _), Y)"),
        query("forall(t(_X, _, a1), retract(t(_X, _, _))), predicate_property(t(_, _, _), number_of_clauses(X))"),
        query(
            "snapshot(( retractall(t(_, _, a1)), \\+ t(1, _, _) )), retract(t(2, _, _)), ( t(1, X, _) ; t(2, X, _) )",
        ),
        query("nth_clause(t(_, _, _), 9, _Row), clause(X, true, _Row), erase(_Row), \\+ X"),
        query("clause(high(_), X)"),
        ("query", json!({"goal": "t(7, X, _)", "without": "t(7, 8, _)", "program": "t(7, 0, new)."})),
        ("remember", json!({"clauses": "t(5, 6, a1). t(5, 9, b). t(X, X, same) :- X = 3."})),
        ("explain", json!({"goal": "t(5, _, _), t(3, 3, _), high(_), reach(1, 3)"})),
        ("explain", json!({"goal": "t(4, 9, _)"})),
        ("schema", json!({})),
        ("schema", json!({"predicate": "t"})),
        ("check", json!({})),
        ("forget", json!({"pattern": "t(_, _, a1)"})),
        ("forget", json!({"pattern": "t(8, _, _)"})),
        query("aggregate_all(count, t(_, _, _), X) ; t(5, X, _)"),
        ("query", json!({"goal": "t(8, X, _)", "at": "whole"})),
        ("restore", json!({"to": "whole"})),
        ("forget", json!({"pattern": "t(2999, _, _). t(1, _, _)."})),
        ("load", json!({"path": "shorter/t.csv"})),
        ("forget", json!({"source": "shorter/t.csv"})),
        ("forget", json!({"source": "t.csv"})),
    ];
    let replies = ["200000", "0"].map(|cells| {
        let project = Project::new();
        let rows = |count: u32| {
            (0..count).fold("from,to,tag\n7,8,a1\n".to_owned(), |all, n| all + &format!("{n},{},a{}\n", n + 1, n % 2))
        };
        project.write("t.csv", rows(3000));
        project.write("shorter/t.csv", rows(5));
        project.write("rules.pl", rules);
        let mut server = Client::start(project.command(&["serve"]).env("HORNBOX_ASSERTED_CELLS", cells));
        let mut replies = Vec::new();
        for (number, (tool, arguments)) in calls.iter().enumerate() {
            replies.push(server.call(tool, arguments.clone()).to_string());
            if number == 20 {
                replies.push(
                    crate::support::finish(project.command(&["export"]).env("HORNBOX_ASSERTED_CELLS", cells)).stdout,
                );
            }
        }
        replies
    });
    replies[1].iter().zip(&replies[0]).for_each(|(served, asserted)| assert_eq!(served, asserted));
}

fn large_table(changed: u32) -> String {
    let rows = (0..150_000u32)
        .filter(|n| *n != changed + 1)
        .map(|n| format!("{n},{}\n", if n == changed { 0 } else { n.wrapping_mul(2_654_435_761) }));
    rows.fold("id,code\n".to_owned(), |all, row| all + &row)
}

#[test]
fn a_reload_stores_only_the_chunks_that_changed_and_counts_the_rows() {
    let project = Project::local();
    let mut server = project.serve();
    let stored = || -> i64 {
        let store = Connection::open(project.path(".hornbox/store.db")).unwrap();
        store.query_row("SELECT count(*) FROM contents", [], |row| row.get(0)).unwrap()
    };
    load_as_t(&project, &mut server, "t.csv", large_table(200_000), json!({}));
    server.call("forget", json!({"pattern": "t(70001, _). t(5, _)."}));
    let before = stored();
    let reply = load_as_t(&project, &mut server, "t.csv", large_table(70_000), json!({}));
    assert_eq!([&reply["added"], &reply["removed"]], [2, 1]);
    assert_eq!((before > 20, stored() - before), (true, 2), "a chunk and a list");
    let proof = project.serve().call("explain", json!({"goal": "t(149999, _), t(70000, 0)"}));
    assert_has(&proof["explanation"], &["t.csv:150000", "t.csv:70002"]);
}

#[test]
fn a_row_may_be_wide_and_a_cell_long() {
    let project = Project::new();
    let row = |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..300).map(cell)).join(",") + "\n";
    let content = row(&|n| format!("c{n}")) + &row(&|n| format!("é{n}").repeat(if n == 299 { 100_000 } else { 1 }));
    let mut server = serving_all(&project);
    load_as_t(&project, &mut server, "t.csv", content, json!({"header": true}));
    let reply = server
        .call("query", json!({"goal": "functor(_Row, t, 300), _Row, _Row, t{c299: _Long}, atom_length(_Long, X)"}));
    assert_eq!(reply, json!({"status": "true", "answers": [{"X": "400000"}], "more": false}));
}

#[test]
fn a_kill_during_a_load_leaves_the_old_table_or_the_new_one() {
    let project = Project::new();
    load_as_t(&project, &mut project.serve(), "t.csv", "id,code\n1,1\n", json!({}));
    project.write("t.csv", large_table(0));
    for wait in (0..2000).step_by(250) {
        let mut server = project.serve();
        let load = server.begin("load", super::arguments("t.csv", json!({})));
        std::thread::sleep(Duration::from_millis(wait));
        kill(server.process_id());
        let is_acknowledged = server.response(load).is_some();
        let count = project.serve().values("aggregate_all(count, ( t(_, _Code), _Code >= 0 ), X)").concat();
        assert!(count == "149999" || count == "1" && !is_acknowledged, "{count}");
    }
}

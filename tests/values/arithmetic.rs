//! The guest has another library for big numbers than native `swipl` has.

use std::process::Command;

use serde_json::json;

use super::assert_values;
use crate::support::{Project, finish, repository};

const PROGRAM: &str = include_str!("arithmetic.pl");

#[test]
fn random_arithmetic_gives_what_native_swipl_gives() {
    let goal = "forall(outcome(22, 60, _Line), ( writeq(_Line), nl ))";
    let file = repository("tests/values/arithmetic.pl");
    let native = finish(Command::new("swipl").args(["-g", goal, "-t", "halt"]).arg(file));
    assert_eq!((native.code, &*native.stderr), (0, ""));

    let mut server = Project::new().serve();
    let first = json!({"goal": "outcome(22, 60, X)", "program": PROGRAM, "limit": 200});
    let (mut page, mut lines) = (server.call("query", first), Vec::new());
    loop {
        lines.extend(page["answers"].as_array().unwrap().iter().map(|answer| answer["X"].as_str().unwrap().to_owned()));
        let Some(cursor) = page.get("cursor") else { break };
        page = server.call("query", json!({"cursor": cursor}));
    }
    let different: Vec<_> = lines.iter().zip(native.stdout.lines()).filter(|(ours, theirs)| ours != theirs).collect();
    assert!(different.is_empty(), "here, and native: {different:#?}");
    assert_eq!(lines.len(), native.stdout.lines().count());
}

#[test]
fn an_exact_number_is_printed_with_its_nearest_digits() {
    let mut server = Project::new().serve();
    assert_eq!(server.values_of(json!({"goal": "misprint(22, 1500, X)", "program": PROGRAM})), [""; 0]);
    assert_values(
        &mut server,
        &[
            ("format(atom(X), '~2f', [399r200])", "'2.00'"),
            ("format(atom(X), '~0f', [1493r1000])", "'1'"),
            ("format(atom(X), '~2:f', [123456789r100])", "'1234567.89'"),
            ("format(atom(X), '~3g', [19995r10000])", "'2'"),
            ("format(atom(X), '~t~2f~8|', [-1r200])", "'   -0.01'"),
        ],
    );
}

#[test]
fn odd_roots_do_not_crash_the_engine() {
    let goal =
        "set_prolog_flag(prefer_rationals, true), catch(X is 2 ** (1r4000000000), _, fail), X > 1, Y is -1 ** -1r3";
    let reply = Project::new().serve().call("query", json!({"goal": goal}));
    assert_eq!(reply["answers"][0]["Y"], "-1");
}

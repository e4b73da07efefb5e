//! The same goals here and in unmodified `swipl-wasm` under Node give the same values.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::guest_build::TARBALL;
use crate::support::{Project, finish, repository};

#[test]
fn upstream_under_node_gives_the_same_values() {
    let folder = repository("tests/differential");
    let program = fs::read_to_string(folder.join("program.pl")).unwrap();
    let goals = fs::read_to_string(folder.join("goals.txt")).unwrap();
    let goals = goals.lines().filter(|line| !line.is_empty() && !line.starts_with('%'));
    let goals: Vec<String> =
        goals.map(|goal| format!("catch(({goal}), error(_Formal, _), X = caught(_Formal))")).collect();

    let project = Project::new();
    let archive = flate2::read::GzDecoder::new(fs::File::open(TARBALL).unwrap());
    tar::Archive::new(archive).unpack(project.path("")).unwrap();
    let cases = project.write("cases.json", json!({"program": program, "goals": goals}).to_string());
    let mut node = Command::new("node");
    node.arg(folder.join("upstream.mjs")).arg(project.path("package")).arg(cases);
    let upstream = finish(node.env("TZ", "UTC"));
    assert_eq!(upstream.code, 0, "{}", upstream.stderr);
    let expected: Vec<Vec<String>> = serde_json::from_str(&upstream.stdout).unwrap();
    assert_eq!(expected.len(), goals.len());

    let mut server = project.serve();
    for (goal, expected) in goals.iter().zip(expected) {
        assert_eq!(server.values_of(json!({"goal": goal, "program": program})), expected, "{goal}");
    }
}

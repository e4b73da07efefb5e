//! Answers as a file, or as a stream.

use std::fs;

use calamine::{Reader, Xlsx};
use serde_json::json;

use crate::support::{Project, assert_has};

const ROWS: &str = r#"row('=1+1', 1, 0.5, 1r4, true, f("a")). row('a,"b"\nc', -9007199254740993, -2, 3, false, [1])."#;
const GOAL: &str = "row(Text, Integer, Number, Exact, Truth, Term), _Hidden = 1";

#[test]
fn each_format_holds_the_values_and_text_stays_text() {
    let project = Project::new();
    let mut server = project.serve();
    server.remember(ROWS);
    let csv = "Text,Integer,Number,Exact,Truth,Term\n'=1+1,1,0.5,0.25,true,\"f(\"\"a\"\")\"\n\
               \"a,\"\"b\"\"\nc\",-9007199254740993,-2,3,false,[1]\n";
    assert_eq!(project.run(&["query", GOAL, "--format", "csv"]).stdout, csv);
    let lines = project.run(&["query", GOAL, "--format", "jsonl", "--limit", "1"]).stdout;
    let term = json!({"functor": "f", "args": [{"string": "a"}]});
    let first = json!({"Text": "=1+1", "Integer": 1, "Number": 0.5, "Exact": 0.25, "Truth": true, "Term": term});
    assert_eq!(lines, format!("{first}\n"));

    for (name, expected) in [
        ("p.parquet", r#"p('=1+1',1,0.5,0.25,true,'f("a")') p('a,"b"\nc',-9007199254740993,-2.0,3,false,'[1]')"#),
        ("x.xlsx", r#"x('=1+1',1,0.5,0.25,true,'f("a")') x('a,"b"\nc',-9007199254740993,-2,3,false,'[1]')"#),
    ] {
        assert_eq!(project.run(&["query", GOAL, "--out", name]).code, 0);
        server.call("load", json!({"path": name}));
        assert_eq!(server.values(&format!("functor(X, {}, 6), X", &name[..1])).join(" "), expected);
    }
    let mut workbook: Xlsx<_> = calamine::open_workbook(project.path("x.xlsx")).unwrap();
    assert!(workbook.worksheet_formula("Answers").unwrap().is_empty());
}

#[test]
fn all_answers_are_saved_once_even_when_the_goal_reaches_another_memory_late() {
    let project = Project::new();
    let mut server = project.serve();
    server.call("memories", json!({"action": "create", "name": "team"}));
    server.call("remember", json!({"clauses": "last(0).", "memory": "team"}));
    let goal = "between(1, 9000, N) ; atom_concat(te, am, _Memory), _Memory:last(N)";
    let reply = server.call("save_answers", json!({"goal": goal, "name": "All rows"}));
    let saved = fs::read_to_string(reply["path"].as_str().unwrap()).unwrap();
    assert_eq!((&reply["rows"], saved.lines().count()), (&json!(9001), 9002));
    assert!(saved.ends_with("\n9000\n0\n") && project.path(".hornbox/answers/All rows.csv").exists());
}

#[test]
fn a_run_that_is_stopped_leaves_the_earlier_file_and_no_other() {
    let project = Project::new();
    project.write("out/a.csv", "earlier");
    for goal in ["between(1, inf, X)", "member(Y, [1, 0]), X is 1 // Y", "dif(X, a)", "X = 1, undefined", "true"] {
        for name in ["out/a.csv", "out/b.xlsx", "out/c.parquet"] {
            let finished = project.run(&["query", goal, "--out", name, "--timeout-ms", "100"]);
            assert_eq!(finished.code, 2, "{goal}: {}", finished.stdout);
        }
        assert_eq!(project.run(&["query", goal, "--format", "csv", "--timeout-ms", "100"]).code, 2);
    }
    assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(project.path("out/a.csv")).unwrap(), "earlier");
}

#[test]
fn the_tool_writes_only_into_its_folder_and_is_absent_when_read_only() {
    let project = Project::new();
    let mut server = project.serve();
    for name in ["../a.csv", "/tmp/a.csv", "a\\b.csv", ".hidden.csv", "a.pl", "C:a.csv"] {
        assert_eq!(server.refused("save_answers", json!({"goal": "X = 1", "name": name})).kind, "invalid_argument");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(project.path(""), project.path(".hornbox/answers")).unwrap();
        assert_eq!(server.refused("save_answers", json!({"goal": "X = 1", "name": "a.csv"})).kind, "permission");
    }
    assert!(
        !project.serve_with(&["--read-only"]).request("tools/list", json!({})).to_string().contains("save_answers")
    );
    assert_has(project.run(&["--read-only", "save-answers", "X = 1", "a.csv"]).stderr, &["--read-only"]);
}

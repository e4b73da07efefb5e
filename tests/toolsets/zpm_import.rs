use serde_json::json;

use crate::support::{Client, Project, assert_has};

#[test]
fn import_recovers_the_meant_state_once_and_reports_the_rest() {
    let project = Project::new();
    let record = |op: &str, clause: &str| format!("{}\n", json!({"ts": 1, "op": op, "clause": clause}));
    let mount = |name: &str, mode: &str| json!({"name": name, "path": "/elsewhere", "scope": "project", "mode": mode});
    project.write(
        ".zpm/mounts.json",
        json!({"version": 1, "mounts": [mount("default", "rw"), mount("notes", "ro")]}).to_string(),
    );
    project.write(
        ".zpm/kb/default/knowledge.pl",
        ":- module(default, []).\ntask(base, open).\nopen(T) :- task(T, open).\nbroken(.\n",
    );
    project.write(".zpm/kb/z.pl", "%% zpm snapshot 100\n:- dynamic(task/2).\ntask(gone, open).\n");
    project
        .write(".zpm/kb/a.pl", "%% zpm snapshot 200\n:- dynamic(task/2).\n:- dynamic(portray/1).\ntask(t1, open).\n");
    let journal = [
        record("assert", "task(t2, open)"),
        record("assert", "tms_justification(task(t2, open), plan)"),
        "not json\n".to_owned(),
        record("retract", "task(never, _)"),
        record("assert", "atom_length(a, b)"),
        record("assert", "task(t3, open)."),
    ];
    project.write(".zpm/data/journal.wal", journal.concat());
    project.write(".zpm/kb/notes/journal.wal", record("assert", "notes:rule(X) :- X = 1"));
    project.write(".zpm/kb/spare/knowledge.pl", "n(1).");
    assert_has(Client::spawn(&mut project.command(&["serve"])).initialize(), &["hornbox import .zpm"]);

    let report = project.run(&["import", ".zpm"]).stdout;
    assert_has(
        &report,
        &[
            "knowledge.pl:4",
            "journal.wal:3",
            "journal.wal:4",
            "journal.wal:5",
            "spare: 1 clauses added, 0 snapshots, unmounted",
        ],
    );
    let mut server = project.serve();
    assert_eq!(server.values("open(X) ; notes:rule(X)"), ["t1", "t2", "t3", "1"]);
    assert_eq!(server.values_of(json!({"goal": "open(X)", "at": "z"})), ["gone"]);
    assert_eq!(server.refused("remember", json!({"clauses": "a.", "memory": "notes"})).kind, "permission");
    let revision = server.call("forget", json!({"assumption": "plan"}))["revision"].take();

    project.run(&["import", ".zpm"]);
    assert_eq!(server.values("open(X)"), ["t1", "t3"]);
    assert_eq!(server.call("history", json!({}))["revisions"][0]["revision"], revision);
}

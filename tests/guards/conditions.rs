//! `only_if`, `dry_run` and `removed_clauses`.

use serde_json::{Value, json};

use super::load;
use crate::support::{Project, assert_has};

#[test]
fn of_eight_processes_that_race_for_a_task_one_wins() {
    let project = Project::new();
    let mut servers = [0; 8].map(|_| project.serve());
    servers[0].call("memories", json!({"action": "create", "name": "team"}));
    for memory in ["default", "team"] {
        servers[0].call("remember", json!({"clauses": ":- dynamic taken/2.", "memory": memory}));
    }
    for task in 0..10 {
        // In odd rounds the racers write to two memories, so that only their conditions overlap.
        let sent = Vec::from_iter(servers.iter_mut().enumerate().map(|(worker, server)| {
            let only_if = format!("\\+ default:taken({task}, _), \\+ team:taken({task}, _)");
            let memory = ["default", "team"][task % 2 * (worker % 2)];
            let clauses = format!("taken({task}, {worker}).");
            server.begin("remember", json!({"clauses": clauses, "only_if": only_if, "memory": memory}))
        }));
        let replies = servers.iter_mut().zip(sent).map(|(server, id)| server.wait(id)["structuredContent"].take());
        let kinds = Vec::from_iter(replies.map(|reply| reply["error"]["kind"].clone()));
        let winner = kinds.iter().position(Value::is_null).expect("one wins");
        assert_eq!(kinds.iter().filter(|kind| *kind == "conflict").count(), 7, "{kinds:?}");
        assert_eq!(servers[0].values(&format!("taken({task}, X) ; team:taken({task}, X)")), [winner.to_string()]);
    }
}

#[test]
fn a_condition_that_fails_says_why_and_one_that_throws_is_no_conflict() {
    let mut server = Project::new().serve();
    server.remember("status(t1, taken).");
    let refusal = server.refused("forget", json!({"pattern": "status(t1, _)", "only_if": "status(t1, open)"}));
    assert_has(format!("{} {}", refusal.kind, refusal.message), &["conflict", "status(t1, taken)"]);
    let refusal = server.refused("restore", json!({"to": "0", "only_if": "statsu(t1, taken)"}));
    assert_has(format!("{} {}", refusal.kind, refusal.message), &["unknown_predicate", "only_if"]);
    assert_eq!(server.values("status(t1, X)"), ["taken"]);
}

#[test]
fn a_dry_run_replies_as_the_write_does_and_changes_nothing() {
    let project = Project::new();
    let mut server = project.serve();
    load(&project, &mut server, "a.pl", "n(1). n(2).");
    server.remember("n(3). integrity_violation(nine) :- n(9).");
    project.write("a.pl", "n(2). n(4).");
    project.write("n.csv", "number\n9\n");
    for (tool, arguments, removed) in [
        ("remember", json!({"clauses": "n(5).", "replace": "n(3)"}), json!(["n(3)."])),
        ("load", json!({"path": "a.pl"}), json!(["n(1)."])),
        ("load", json!({"path": "n.csv"}), Value::Null),
        ("forget", json!({"pattern": "[n(9), n(2)]"}), json!(["n(9).", "n(2)."])),
        ("forget", json!({"source": "a.pl"}), json!(["n(4)."])),
        ("restore", json!({"to": "2"}), json!(["n(5)."])),
    ] {
        let state = |server: &mut crate::support::Client| (server.values("n(X)"), server.call("history", json!({})));
        let (before, mut tried) = (state(&mut server), arguments.clone());
        tried["dry_run"] = true.into();
        let mut dry = server.call(tool, tried);
        assert_eq!(state(&mut server), before, "{tool} {arguments}");
        let real = server.call(tool, arguments.clone());
        assert_eq!(dry.as_object_mut().unwrap().remove("dry_run"), Some(true.into()));
        dry["revision"] = real["revision"].clone();
        assert_eq!((&dry, &real["removed_clauses"]), (&real, &removed), "{tool} {arguments}");
    }
}

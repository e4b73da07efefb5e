//! What an operator needs: health, metrics, draining, budgets and the audit log.

use serde_json::{Value, json};

use super::member;
use crate::support::http::HttpServer;
#[cfg(unix)]
use crate::support::http::{reply, values_in};
use crate::support::{Project, assert_has, eventually};

#[test]
fn health_needs_no_token_and_metrics_do() {
    let project = Project::new();
    let token = member(&project, "bot", &[("default", "read")]);
    let server = HttpServer::start(&project, &[]);
    assert_has(server.get("/healthz", ""), &["200 OK"]);
    eventually(|| server.get("/readyz", "").contains("200 OK"));
    assert_has(server.get("/metrics", ""), &["401"]);
    server.to(&token).values("X = 1");
    server.to(&token).refused("permission", "remember", json!({"clauses": "n(1)."}));
    assert_has(
        server.get("/metrics", &server.to(&token).headers()),
        &[
            r#"hornbox_calls_total{tool="query",outcome="true"} 1"#,
            r#"hornbox_calls_total{tool="remember",outcome="permission"} 1"#,
            r#"hornbox_call_seconds_count{tool="query"} 1"#,
            r#"hornbox_refusals_total{status="401"} 1"#,
        ],
    );
}

#[cfg(unix)]
#[test]
fn sigterm_lets_running_calls_end_and_takes_no_new_one() {
    let project = Project::new();
    let mut server = HttpServer::start(&project, &[]);
    let running = server.to("").begin("query", json!({"goal": "sleep(4), X = done"}));
    server.to("").wait_for_metric("hornbox_running_goals 1");
    server.terminate();
    eventually(|| server.get("/readyz", "").contains("draining"));
    assert_has(server.to("").request("tools/list", json!({})), &["503", "send it again"]);
    assert_eq!(values_in(&reply(running)), ["done"]);
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn running_goals_share_one_memory_budget() {
    let project = Project::new();
    let server = HttpServer::start(&project, &["--memory-budget-mb", "300"]);
    let (caller, large) = (server.to(""), "numlist(1, 2000000, _List)");
    assert_eq!(caller.values(&format!("{large}, length(_List, X)")), ["2000000"]);
    let holding = json!({"goal": format!("{large}, sleep(45), length(_List, X)"), "timeout_ms": 50_000});
    let held = Vec::from_iter((0..6).map(|_| caller.begin("query", holding.clone())));
    eventually(|| server.get("/metrics", "").contains(r#"outcome="memory_limit""#));
    assert_eq!(caller.values("X = small"), ["small"]);
    drop(held);
    caller.wait_for_metric("hornbox_goal_memory_bytes 0");
    caller.wait_for_metric("hornbox_running_goals 0");
    assert_eq!(caller.values(&format!("{large}, length(_List, X)")), ["2000000"]);
    let huge = json!({"goal": "numlist(1, 15000000, _List), length(_List, X)"});
    assert_has(caller.refused("memory_limit", "query", huge), &["300 MiB", "all of them"]);
}

#[test]
fn one_caller_cannot_take_all_the_slots() {
    let project = Project::new();
    let [greedy, modest] = ["greedy", "modest"].map(|name| member(&project, name, &[("default", "read")]));
    let server = HttpServer::start(&project, &[]);
    let endless = json!({"goal": "sleep(49)", "timeout_ms": 50_000});
    let _held = Vec::from_iter((0..70).map(|_| server.to(&greedy).begin("query", endless.clone())));
    server.to(&modest).wait_for_metric(r#"hornbox_calls_total{tool="query",outcome="size_limit"} 38"#);
    server.to(&modest).wait_for_metric("hornbox_running_goals 16");
    assert_eq!(server.to(&modest).values("X = served"), ["served"]);
}

#[test]
fn the_audit_log_has_a_line_for_each_call() {
    let project = Project::new();
    let token = member(&project, "bot", &[("default", "write")]);
    let server = HttpServer::start(&project, &["--audit", "../audit.jsonl"]);
    server.to(&token).remember("n('two\\nlines').\n");
    server.to(&token).call("query", json!({"goal": "n(other)"}));
    server.to(&token).refused("permission", "query", json!({"goal": "n(X)", "memory": "hr"}));
    server.to("hbx_wrong").request("tools/list", json!({}));
    let log = std::fs::read_to_string(project.path("../audit.jsonl")).unwrap();
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert_eq!(
        Value::from_iter(lines.map(|line| json!([line["who"], line["what"], line["revision"], line["outcome"]]))),
        json!([
            ["bot", "remember", 1, "ok"],
            ["bot", "query", 1, "false"],
            ["bot", "query", null, "permission"],
            [null, "request", null, "unauthorized"]
        ])
    );
    assert!(!log.contains("hbx_"));
}

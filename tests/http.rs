//! MCP over HTTP, on loopback.

use std::net::TcpStream;

use serde_json::json;

use crate::support::http::{HttpServer, response};
use crate::support::{Project, assert_has};

fn start(project: &Project, token: &str) -> HttpServer {
    let flags = ["--allow-host", "proxy.example", "--drain-seconds", "1"];
    HttpServer::spawn(HttpServer::command(project, &flags).env("HORNBOX_TOKEN", token))
}

impl HttpServer {
    fn begin_goal(&self, goal: &str, headers: &str) -> TcpStream {
        self.send(headers, "tools/call", json!({"name": "query", "arguments": {"goal": goal, "timeout_ms": 50_000}}))
    }

    fn ask(&self, headers: &str) -> String {
        response(self.begin_goal("X is 6 * 7", headers))
    }
}

#[test]
fn host_origin_and_token_are_checked() {
    let project = Project::new();
    let open = start(&project, "");
    assert_has(open.ask(""), &["200 OK", r#"{"X":"42"}"#]);
    assert_has(open.ask("Host: rebound.example\r\n"), &["403"]);
    assert_has(open.ask("Host: proxy.example\r\n"), &["200 OK"]);
    assert_has(open.ask("Origin: http://page.example\r\n"), &["403"]);
    assert_has(open.ask("Origin: http://127.0.0.1:1\r\n"), &["403"]);
    assert_has(open.ask(&format!("Origin: http://{}\r\n", open.address)), &["200 OK"]);

    let guarded = start(&project, "s3cret");
    assert_has(guarded.ask("Authorization: Bearer s3cret\r\n"), &["200 OK"]);
    for wrong in ["", "Authorization: Bearer s3cre\r\n", "Authorization: Bearer s3creT\r\n"] {
        assert_has(guarded.ask(wrong), &["401"]);
    }
}

#[test]
fn an_open_address_and_the_shared_query_are_refused_at_the_start() {
    let project = Project::local();
    assert_has(project.run(&["serve", "--http", "0.0.0.0:0"]).stderr, &["HORNBOX_TOKEN"]);
    assert_has(project.run(&["serve", "--http", "127.0.0.1:0", "--tools", "swipl-mcp"]).stderr, &["one open query"]);
}

#[cfg(unix)]
#[test]
fn calls_past_the_bound_are_refused_and_sigterm_ends_the_rest() {
    let project = Project::new();
    let mut server = start(&project, "");
    assert_has(server.ask(""), &["42"]);
    let calls: Vec<TcpStream> = (0..70).map(|_| server.begin_goal("sleep(40)", "")).collect();
    server.to("").wait_for_metric(r#"hornbox_calls_total{tool="query",outcome="size_limit"} 6"#);
    assert_has(server.ask(""), &["try again"]);
    server.terminate();
    assert!(server.process.wait().unwrap().success());
    let replies: Vec<String> = calls.into_iter().map(response).collect();
    assert_eq!(replies.iter().filter(|reply| reply.contains("try again")).count(), 6);
}

#[test]
fn a_call_whose_connection_drops_frees_its_slot_in_a_session_too() {
    let project = Project::new();
    let server = start(&project, "");
    let session = server.initialize("").unwrap_or_default();
    let params = json!({"name": "query", "arguments": {"goal": "sleep(49)", "timeout_ms": 50_000}});
    let call =
        |id| server.post(&session, &json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}));
    let calls: Vec<TcpStream> = (1..=64).map(call).collect();
    server.to("").wait_for_metric("hornbox_running_calls 64");
    drop(calls);
    server.to("").wait_for_metric(r#"hornbox_calls_total{tool="query",outcome="cancelled"} 64"#);
    assert_has(server.ask(""), &[r#"{"X":"42"}"#]);
}

//! MCP over HTTP, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Project, assert_has};

struct HttpServer {
    process: Child,
    address: String,
}

impl HttpServer {
    fn start(project: &Project, token: &str) -> Self {
        let mut command = project.command(&["serve", "--http", "127.0.0.1:0", "--allow-host", "proxy.example"]);
        let mut process =
            command.env("HORNBOX_TOKEN", token).env("HORNBOX_LOG", "off").stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { process, address: line.split('/').nth(2).unwrap().to_owned() }
    }

    /// Starts a call in the 2026-07-28 protocol. `headers` come after a correct `Host`, unless they have one.
    fn send(&self, goal: &str, headers: &str) -> TcpStream {
        let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {},
                          "io.modelcontextprotocol/clientInfo": {"name": "tests", "version": "1"}});
        let params = json!({"name": "query", "arguments": {"goal": goal, "timeout_ms": 50_000}, "_meta": meta});
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        self.post(
            &format!("{headers}MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: query\r\n"),
            &body,
        )
    }

    fn post(&self, headers: &str, body: &Value) -> TcpStream {
        let host = if headers.contains("Host:") { String::new() } else { format!("Host: {}\r\n", self.address) };
        let (mut stream, body) = (TcpStream::connect(&self.address).unwrap(), body.to_string());
        let request = format!(
            "POST /mcp HTTP/1.1\r\n{host}{headers}Connection: close\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    fn ask(&self, headers: &str) -> String {
        response(self.send("X is 6 * 7", headers))
    }
}

fn response(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn host_origin_and_token_are_checked() {
    let project = Project::new();
    let open = HttpServer::start(&project, "");
    assert_has(open.ask(""), &["200 OK", r#"{"X":"42"}"#]);
    assert_has(open.ask("Host: rebound.example\r\n"), &["403"]);
    assert_has(open.ask("Host: proxy.example\r\n"), &["200 OK"]);
    assert_has(open.ask("Origin: http://page.example\r\n"), &["403"]);
    assert_has(open.ask("Origin: http://127.0.0.1:1\r\n"), &["403"]);
    assert_has(open.ask(&format!("Origin: http://{}\r\n", open.address)), &["200 OK"]);

    let guarded = HttpServer::start(&project, "s3cret");
    assert_has(guarded.ask("Authorization: Bearer s3cret\r\n"), &["200 OK"]);
    for wrong in ["", "Authorization: Bearer s3cre\r\n", "Authorization: Bearer s3creT\r\n"] {
        assert_has(guarded.ask(wrong), &["401"]);
    }
}

#[test]
fn an_open_address_and_the_shared_query_are_refused_at_the_start() {
    let project = Project::new();
    assert_has(project.run(&["serve", "--http", "0.0.0.0:0"]).stderr, &["HORNBOX_TOKEN"]);
    assert_has(project.run(&["serve", "--http", "127.0.0.1:0", "--tools", "swipl-mcp"]).stderr, &["one open query"]);
}

#[cfg(unix)]
#[test]
fn calls_past_the_bound_are_refused_and_sigterm_ends_the_rest() {
    let project = Project::new();
    let mut server = HttpServer::start(&project, "");
    assert_has(server.ask(""), &["42"]);
    let calls: Vec<TcpStream> = (0..70).map(|_| server.send("sleep(40)", "")).collect();
    // By the time that this one is answered, the others have been taken or refused.
    assert_has(server.ask(""), &["try again"]);
    assert!(Command::new("kill").arg(server.process.id().to_string()).status().unwrap().success());
    assert!(server.process.wait().unwrap().success());
    let replies: Vec<String> = calls.into_iter().map(response).collect();
    assert_eq!(replies.iter().filter(|reply| reply.contains("try again")).count(), 6);
}

#[test]
fn a_call_whose_connection_drops_frees_its_slot_in_a_session_too() {
    let project = Project::new();
    let server = HttpServer::start(&project, "");
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}});
    let greeted =
        response(server.post("", &json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})));
    let session = greeted.lines().find(|line| line.starts_with("mcp-session-id")).unwrap().to_owned() + "\r\n";
    response(server.post(&session, &json!({"jsonrpc": "2.0", "method": "notifications/initialized"})));
    let params = json!({"name": "query", "arguments": {"goal": "sleep(49)", "timeout_ms": 50_000}});
    let call =
        |id| server.post(&session, &json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}));
    let comes_to_say = |words: &str| {
        (0..300).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            server.ask("").contains(words)
        })
    };
    // A call is refused if it comes while the question has a slot, so more follow until they fill them all.
    let mut calls: Vec<TcpStream> = (1..=64).map(call).collect();
    while !server.ask("").contains("try again") {
        assert!(calls.len() < 500, "the slots never fill");
        calls.push(call(calls.len() + 1));
    }
    drop(calls);
    assert!(comes_to_say(r#"{"X":"42"}"#));
}

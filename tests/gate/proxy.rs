//! `hornbox gate mcp`, in front of Hornbox's own server.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::with_policy;
use crate::support::{Project, assert_has};

const POLICY: &str = r#"
deny(Call, "Read the schema first.") :- tool(Call, mcp(kb, remember)),
    \+ ( earlier(Call, Other), tool(Other, mcp(kb, schema)), result(Other, status, ok) ).
ask(Call, "Forgetting is for people.") :- tool(Call, mcp(kb, forget)).
"#;

struct Session(Child, BufReader<ChildStdout>);

impl Session {
    fn start(project: &Project) -> Self {
        let mut command =
            project.command(&["gate", "mcp", "--name", "kb", "--", env!("CARGO_BIN_EXE_hornbox"), "serve"]);
        let mut proxy = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(proxy.stdout.take().unwrap());
        Self(proxy, output)
    }

    fn exchange(&mut self, line: impl std::fmt::Display) -> Value {
        writeln!(self.0.stdin.as_ref().unwrap(), "{line}").unwrap();
        self.1.by_ref().lines().next().unwrap().unwrap().parse().unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.exchange(json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}))
    }

    fn greet(&mut self, capabilities: Value) {
        let client = json!({"name": "test", "version": "1"});
        self.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client}),
        );
        writeln!(self.0.stdin.as_ref().unwrap(), r#"{{"jsonrpc":"2.0","method":"notifications/initialized"}}"#)
            .unwrap();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

fn forget() -> Value {
    json!({"name": "forget", "arguments": {"pattern": "p"}})
}

#[test]
fn a_call_reaches_the_server_only_if_it_passes() {
    let project = with_policy(POLICY);
    let mut session = Session::start(&project);
    session.greet(json!({}));
    let remember = json!({"name": "remember", "arguments": {"clauses": "p."}});
    assert_has(session.request("tools/call", remember.clone()), &["Read the schema first.", "\"isError\":true"]);
    session.request("tools/call", json!({"name": "schema"}));
    assert_eq!(session.request("tools/call", remember)["result"]["structuredContent"]["added"], 1);
    assert_has(session.request("tools/call", forget()), &["consent"]);
    for line in [
        json!([{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": forget()}]).to_string(),
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"forget","name":"schema"}}"#.to_owned(),
        "{".to_owned(),
    ] {
        assert!(session.exchange(line)["error"].is_object());
    }
    assert_eq!(project.output(&["query", "p"]), "true.");
}

#[test]
fn the_user_is_asked_in_either_protocol() {
    let project = with_policy(POLICY);
    for (action, reply) in [("decline", "did not allow"), ("accept", "\"removed\":1")] {
        project.output(&["remember", "p."]);
        let mut session = Session::start(&project);
        session.greet(json!({"elicitation": {}}));
        let question = session.request("tools/call", forget());
        assert_has(&question, &["elicitation/create", "Forgetting is for people."]);
        assert_has(
            session.exchange(json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": action}})),
            &[reply],
        );

        project.output(&["remember", "p."]);
        let (mut session, mut call) = (Session::start(&project), forget());
        call["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
        });
        let asked = session.request("tools/call", call.clone())["result"].take();
        let parsed: rmcp::model::InputRequiredResult = serde_json::from_value(asked).unwrap();
        (call["requestState"], call["inputResponses"]) =
            (json!(parsed.request_state), json!({"hornbox-gate": {"action": action}}));
        assert_has(session.request("tools/call", call.clone()), &[reply]);
        assert_eq!(session.request("tools/call", call)["result"]["resultType"], "input_required");
    }
}

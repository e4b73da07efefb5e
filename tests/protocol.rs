//! MCP over standard input and output.

use serde_json::{Value, json};

use crate::support::{Client, Project, assert_has};

#[test]
fn the_2025_protocol_has_a_handshake_with_instructions() {
    let project = Project::new();
    let mut server = Client::spawn(&mut project.command(&["serve"]));
    let hello = server.initialize();
    assert_eq!(hello["protocolVersion"], "2025-06-18");
    assert_has(&hello["instructions"], &["program", "cursor"]);

    let result = server.raw("query", json!({"goal": "X = 1"}));
    let text: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(text, json!({"status": "true", "answers": [{"X": "1"}], "more": false}));
    assert_eq!(text, result["structuredContent"]);
}

#[test]
fn the_2026_protocol_needs_no_handshake() {
    let project = Project::new();
    let mut server = Client::spawn(&mut project.command(&["serve"]));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "tests", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let discovered = server.request("server/discover", json!({"_meta": meta}));
    assert_has(&discovered["supportedVersions"], &["2026-07-28", "2025-06-18"]);
    assert_eq!(server.request("tools/list", json!({"_meta": meta}))["tools"][0]["name"], "query");
    let call = json!({"name": "query", "arguments": {"goal": "X is 6 * 7"}, "_meta": meta});
    let result = server.request("tools/call", call);
    assert_eq!(result["resultType"], "complete");
    assert_eq!(result["structuredContent"]["answers"], json!([{"X": "42"}]));
}

#[test]
fn the_default_tool_list_is_small_flat_and_annotated() {
    let list = Project::new().serve().request("tools/list", json!({}));
    assert!(list.to_string().len() < 12_000);
    for tool in list["tools"].as_array().unwrap() {
        assert_eq!(tool["annotations"]["openWorldHint"], false);
        for property in tool["inputSchema"]["properties"].as_object().unwrap().values() {
            assert!(property["type"].is_string(), "{tool}");
        }
    }
}

#[test]
fn an_unlisted_tool_cannot_be_called() {
    let mut server = Project::new().serve();
    let call = server.begin("remember_fact", json!({"fact": "a"}));
    assert_has(&server.response(call).unwrap()["error"]["message"], &["no tool", "query"]);
}

#[test]
fn a_slow_call_blocks_no_other() {
    let mut server = Project::new().serve();
    let slow = server.begin("query", json!({"goal": "repeat, fail", "timeout_ms": 50_000}));
    assert_eq!(server.values("X = 1"), ["1"]);
    assert!(!server.has_answered(slow));
}

#[test]
fn cancelling_stops_the_goal() {
    let mut server = Project::new().serve();
    let first = server.call("query", json!({"goal": "X = 1 ; writeln(running), sleep(50)", "limit": 1}));
    let call = server.begin("query", json!({"cursor": first["cursor"], "timeout_ms": 40_000}));
    server.values("sleep(0.5), X = 1");
    server.notify("notifications/cancelled", json!({"requestId": call}));
    // A cancelled request gets no reply. Had it run on, this one would wait for its page, and name its limit.
    assert_has(server.refused("query", json!({"cursor": first["cursor"], "timeout_ms": 100})).message, &["100 ms"]);
}

#[test]
fn the_server_exits_when_its_input_closes_during_a_call() {
    let mut server = Project::new().serve();
    server.values("X = 1");
    let call = server.begin("query", json!({"goal": "repeat, fail", "timeout_ms": 50_000}));
    assert!(server.close_input_and_wait().success());
    assert_eq!(server.wait(call)["structuredContent"]["error"]["kind"], "cancelled");
}

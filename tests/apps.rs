//! The server's side of the proof view. `wasm/demo/tests/app.mjs` drives the page itself.

use serde_json::json;

use crate::support::{Client, Project, assert_has, repository};

#[test]
fn only_a_client_with_apps_is_told_of_the_view() {
    let project = Project::new();
    let mut with_apps = Client::spawn(&mut project.command(&["serve"]));
    let capabilities =
        json!({"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}});
    let client = json!({"name": "tests", "version": "1"});
    with_apps.request(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client}),
    );
    with_apps.notify("notifications/initialized", json!({}));

    let tools = with_apps.request("tools/list", json!({}))["tools"].take();
    let shown = Vec::from_iter(tools.as_array().unwrap().iter().filter(|tool| tool.get("_meta").is_some()));
    assert_eq!(Vec::from_iter(shown.iter().map(|tool| &tool["name"])), ["explain", "decide"]);
    let page = with_apps.request("resources/read", json!({"uri": shown[0]["_meta"]["ui"]["resourceUri"]}))["contents"]
        [0]
    .take();
    assert_eq!(page["mimeType"], "text/html;profile=mcp-app");
    assert!(!page["text"].as_str().unwrap().contains("://"));

    with_apps.remember("n(1).");
    let pin = with_apps.raw("explain", json!({"goal": "n(1)"}))["_meta"]["hornbox/view"]["at"].take();
    with_apps.call("forget", json!({"pattern": "n(1)"}));
    assert_eq!(with_apps.call("explain", json!({"goal": "n(1)", "at": pin}))["status"], "true");

    let (mut plain, call) =
        (project.serve(), json!({"goal": "wet", "program": ":- says(wet, \"it is wet\").\nwet :- rain.\nrain."}));
    let mut result = with_apps.raw("explain", call.clone());
    assert_eq!(result.as_object_mut().unwrap().remove("_meta").unwrap()["hornbox/view"]["tree"]["words"], "it is wet");
    assert_eq!(result, plain.raw("explain", call));
    for method in ["tools/list", "resources/list"] {
        assert!(!plain.request(method, json!({})).to_string().contains("ui://"));
    }
}

#[test]
fn answers_and_changes_count_for_one_decision() {
    let mut server = Project::new().serve();
    let program = std::fs::read_to_string(repository("examples/grant.pl")).unwrap();
    let call = |goal, answers| json!({"goal": goal, "program": program, "answers": answers});
    let answered =
        server.call("decide", call("eligible(dara)", json!(["income(dara, _)", "9000", "owns_home(dara)", "no"])));
    assert_eq!(answered["outcome"], "yes");
    let change = server.call("decide", call("eligible(eli)", json!([])))["changes"][0].take();
    let tried = server.call("decide", call("eligible(eli)", json!(["-", change["without"], "+", change["program"]])));
    assert_eq!([&tried["outcome"], &tried["gathered"]["words"]], [&json!("yes"), &change["words"]]);
    for (answers, cause) in [(json!(["income(dara, _)"]), "each goal"), (json!(["+", "a :- b."]), "only facts")] {
        assert_has(server.refused("decide", call("eligible(dara)", answers)).message, &[cause]);
    }
}

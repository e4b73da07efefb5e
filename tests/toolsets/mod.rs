//! The toolsets that stand in for other tools. Each tool is called at least once.

mod declared;
mod diagnose;
mod swipl_mcp;
mod zpm;
mod zpm_import;

use serde_json::{Value, json};

use crate::support::{Client, Project, assert_has};

/// The first text block, after `!` for an error.
fn text(server: &mut Client, tool: &str, arguments: Value) -> String {
    let result = server.raw(tool, arguments);
    format!("{}{}", if result["isError"] == true { "!" } else { "" }, result["content"][0]["text"].as_str().unwrap())
}

#[track_caller]
fn parsed(server: &mut Client, tool: &str, arguments: Value) -> Value {
    let text = text(server, tool, arguments);
    serde_json::from_str(&text).unwrap_or_else(|_| panic!("{text}"))
}

#[test]
fn prompts_and_resources_follow_the_tools_and_the_memory() {
    let project = Project::new();
    project.run(&["remember", "likes(al, tea)."]);
    for (toolset, tool) in [("core", "`remember`"), ("zpm", "query_logic"), ("swipl-mcp", "query_next")] {
        let mut server = project.serve_with(&["--tools", toolset]);
        for prompt in server.request("prompts/list", json!({}))["prompts"].as_array().unwrap() {
            let arguments = json!({"name": prompt["name"], "arguments": {"domain": "{tools}", "query": "q"}});
            assert_has(server.request("prompts/get", arguments), &[tool]);
        }
        assert_has(server.request("prompts/get", json!({"name": "analyze_kb"})), &["likes/2"]);
        for resource in server.request("resources/list", json!({}))["resources"].as_array().unwrap() {
            let content = server.request("resources/read", json!({"uri": resource["uri"]}));
            assert_ne!(content["contents"][0]["text"], "", "{resource}");
        }
        let clauses = server.request("resources/read", json!({"uri": "hornbox://memories/default/clauses"}));
        assert_eq!(clauses["contents"][0]["text"], "likes(al, tea).");
    }
    let mut confined = project.serve_with(&["--tools", "declared"]);
    let seen =
        [confined.request("resources/list", json!({})), confined.request("prompts/get", json!({"name": "analyze_kb"}))];
    assert!(!json!(seen).to_string().contains("default/") && !json!(seen).to_string().contains("likes"));
}

#[test]
fn every_page_of_the_manual_is_a_resource() {
    let listed = Project::new().serve().request("resources/list", json!({}));
    for page in std::fs::read_dir(crate::support::repository("docs")).unwrap() {
        if let Some(name) = page.unwrap().file_name().to_str().unwrap().strip_suffix(".md") {
            assert_has(&listed, &[&format!("hornbox://docs/{name}\"")]);
        }
    }
}

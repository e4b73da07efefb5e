use serde_json::json;

use super::text;
use crate::support::{Client, Project, assert_has};

fn serve(project: &Project) -> Client {
    project.serve_with(&["--tools", "swipl-mcp"])
}

#[test]
fn the_knowledge_base_tools_keep_their_texts_and_their_facts() {
    let project = Project::new();
    project.write("family.pl", "male(tom).");
    let mut server = serve(&project);
    assert_eq!(server.request("tools/list", json!({}))["tools"].as_array().unwrap().len(), 15);
    for (tool, arguments, start) in [
        (
            "knowledge_base_dump",
            json!({}),
            "Knowledge base dump:\n\n% No clauses in knowledge base\n\nProcessing time: ",
        ),
        (
            "knowledge_base_load",
            json!({"filename": "family.pl"}),
            "Successfully consulted file: family.pl\nResult: ok\n",
        ),
        ("knowledge_base_load", json!({"filename": "no.pl"}), "!Error: Error: File 'no.pl' does not exist"),
        (
            "knowledge_base_load",
            json!({"filename": "../no.pl"}),
            "!Error: Security Error: Files can only be loaded from",
        ),
        (
            "knowledge_base_assert",
            json!({"fact": "r(X) :- n(X), X > 0."}),
            "Asserted fact: (r(X) :- n(X), X > 0)\nResult: ok\n",
        ),
        ("knowledge_base_assert", json!({}), "!Error: fact parameter is required and must be a string"),
        (
            "knowledge_base_assert_many",
            json!({"facts": ["n(1)", "n(", "n(2)", "n(1)"]}),
            "!Asserted 3/4 clauses successfully\n\nDetails:\n✓ n(1): ok\n✗",
        ),
        ("knowledge_base_assert_many", json!({"facts": []}), "!Error: at least one fact is required"),
        ("knowledge_base_retract", json!({"fact": "n(_)"}), "Retracted fact: n(_)\nResult: ok"),
        ("knowledge_base_retract", json!({"fact": "n(7)"}), "!Retracted fact: n(7)\nResult: error(nothing_to_retract)"),
        ("knowledge_base_retract_many", json!({"facts": ["r(Y) :- n(Y), Y > 0"]}), "Retracted 1/1"),
        ("symbols_list", json!({}), "Available predicates:\n[male/1,n/1]\n"),
        ("help", json!({"topic": "safety"}), "safety:\n"),
        ("license", json!({}), "BSD 2-Clause"),
        ("capabilities", json!({}), "{\n  \"server\""),
    ] {
        let said = text(&mut server, tool, arguments);
        assert!(said.starts_with(start), "{tool}: {said}");
    }
    let mut server = serve(&project);
    assert_eq!(server.call("knowledge_base_dump", json!({}))["dump"], "male(tom).\n\nn(2).\nn(1).");
    assert_eq!(server.call("knowledge_base_clear", json!({}))["predicates_removed"], 2);
}

#[test]
fn the_one_query_steps_lazily() {
    let project = Project::new();
    let mut server =
        Client::start(project.command(&["serve", "--tools", "swipl-mcp"]).env("SWI_MCP_QUERY_TIMEOUT_MS", "500"));
    for (tool, query, part) in [
        ("query_next", "", "!Error: No active query session"),
        ("query_start", "a b", "!Error: Syntax Error: Invalid Prolog syntax"),
        ("query_start", "X = 'A b', _W = Y ; repeat, fail", "Status: ready\nSolutions available: true"),
        ("query_startEngine", "true", "!Error: A query session is already active. Close the query first."),
        ("query_next", "", "Solution: [X='A b',_W=_A,Y=_A]\nMore solutions: true"),
        ("query_next", "", "!Error: Query timed out after 500ms."),
        ("query_close", "", "No active session to close"),
        ("query_startEngine", "nonesuch(_) ; knowledge_base:last([a], a)", "Engine ready: true"),
        ("query_next", "", "Solution: true\nMore solutions: true\nWarning: Unknown predicate nonesuch/1"),
        ("query_next", "", "No more solutions available"),
        ("query_next", "", "No more solutions available"),
        ("query_start", "true", "Query started"),
        ("query_close", "", "Session closed"),
    ] {
        let arguments = if query.is_empty() { json!({}) } else { json!({"query": query}) };
        assert_has(text(&mut server, tool, arguments), &[part]);
    }
}

//! swipl-mcp-server's tools that describe the server.

use serde_json::{Map, Value, json};

use super::{refusal, said};
use crate::tools::manual::LICENSE;
use crate::tools::{Effect, Kind, Parameter, Tool};

const TOPICS: [&str; 8] =
    ["overview", "standard_mode", "engine_mode", "safety", "security", "examples", "prompts", "troubleshooting"];
const SECTIONS: [&[&str]; 8] = [
    &[
        "This is Hornbox: all of SWI-Prolog in a sandbox, with a knowledge base that survives restarts.",
        "Add clauses with knowledge_base_assert or knowledge_base_load, and list them with symbols_list.",
    ],
    &[
        "query_start opens a goal, query_next gives one solution a call, and query_close ends it.",
        "A query sees the knowledge base as it was when it started. An unknown predicate fails, with a warning.",
    ],
    &["query_startEngine is the same as query_start: both resume where the last solution left off."],
    &["No predicate is banned. What a goal asserts or retracts ends with its query."],
    &[
        "Goals run in WebAssembly, with no network, processes, environment or file writing.",
        "Files load from the project folder, ~/.swipl-mcp-server and SWI_MCP_ALLOWED_ROOTS.",
    ],
    &[
        "knowledge_base_assert {\"fact\": \"parent(tom, bob)\"}",
        "query_start {\"query\": \"parent(X, bob)\"}, then query_next",
    ],
    &["init_expert, quick_reference, analyze_kb, expert_reasoning, kb_builder and query_optimizer."],
    &[
        "A timeout loses nothing; SWI_MCP_QUERY_TIMEOUT_MS sets it.",
        "For left recursion, assert `:- table name/arity`.",
    ],
];

/// The text, and its lines by topic.
pub fn help(topic: Option<&str>) -> (String, Map<String, Value>) {
    let chosen = || TOPICS.into_iter().zip(SECTIONS).filter(|(name, _)| topic.is_none_or(|topic| topic == *name));
    let text: Vec<String> = chosen().map(|(name, lines)| format!("{name}:\n{}", lines.join("\n"))).collect();
    (text.join("\n\n"), chosen().map(|(name, lines)| (name.to_owned(), lines.into())).collect())
}

pub fn capabilities() -> Value {
    let names: Vec<String> = super::tools().into_iter().map(|tool| tool.name).collect();
    let starting = |prefix: &str| -> Vec<&String> { names.iter().filter(|name| name.starts_with(prefix)).collect() };
    json!({
        "server": {"name": "hornbox", "version": env!("CARGO_PKG_VERSION")},
        "modes": ["standard", "engine"],
        "predicates": {"standard_prolog": "all of SWI-Prolog and its libraries, with no threads"},
        "tools": {
            "core": ["help", "license", "capabilities"],
            "knowledge_base": starting("knowledge_base"),
            "query": starting("query"),
            "symbols": starting("symbols"),
        },
        "prompts": crate::tools::manual::PROMPTS.map(|prompt| prompt.name),
        "security": {"sandbox": "WebAssembly", "banned": [], "persistent": true},
    })
}

pub fn tools() -> Vec<Tool> {
    let topic = [Parameter::new("topic", Kind::OneOf(&TOPICS), "All, when left out")];
    let tools = [
        Tool::new("help", Effect::Reads, "Explain how to use these tools.", topic, |_, arguments| {
            let (text, sections) = help(arguments.text("topic"));
            Ok(said(
                text,
                json!({"type": "help", "sections": sections.keys().collect::<Vec<_>>(), "contentBySection": sections}),
            ))
        }),
        Tool::new("license", Effect::Reads, "Show the licence.", [], |_, _| {
            Ok(said(LICENSE, json!({"type": "license", "text": LICENSE, "filename": "LICENSE"})))
        }),
        Tool::new("capabilities", Effect::Reads, "Describe this server as JSON.", [], |_, _| {
            Ok(said(format!("{:#}", capabilities()), capabilities()))
        }),
    ];
    tools.map(|tool| tool.refusing_with(refusal)).into()
}

//! The gate, through its hooks, its proxy and its commands.

mod hooks;
#[cfg(unix)]
mod lines;
mod proxy;
mod trying;

use std::io::Write;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{Project, repository};

const POLICY: &str = ".hornbox/memories/gate/knowledge.pl";

fn with_policy(text: &str) -> Project {
    let project = Project::local();
    project.write(POLICY, text);
    project
}

fn with_example(name: &str) -> Project {
    with_policy(&std::fs::read_to_string(repository(&format!("examples/gate/{name}.pl"))).unwrap())
}

fn event(tool: &str, input: Value) -> Value {
    let id = fastrand::u64(..).to_string();
    json!({"session_id": "one", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input, "tool_use_id": id})
}

fn bash(line: &str) -> Value {
    event("Bash", json!({"command": line}))
}

fn start(project: &Project, words: &[&str], event: &Value) -> Child {
    let mut command = project.command(&[&["gate"], words].concat());
    let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    hook
}

/// The verdict as Claude Code would take it, and the reason.
fn outcome(hook: Child) -> (String, String) {
    let output = hook.wait_with_output().unwrap();
    match (output.status.code(), serde_json::from_slice::<Value>(&output.stdout)) {
        (Some(2), _) => ("deny".to_owned(), String::from_utf8(output.stderr).unwrap()),
        (Some(0), _) if output.stdout.is_empty() => ("pass".to_owned(), String::new()),
        (_, reply) => {
            let reply = reply.unwrap();
            let field = |name| reply["hookSpecificOutput"][name].as_str().unwrap().to_owned();
            (field("permissionDecision"), field("permissionDecisionReason"))
        }
    }
}

fn judged(project: &Project, event: &Value) -> (String, String) {
    outcome(start(project, &["claude-code"], event))
}

/// Each line is a conversation of its own.
fn replayed(project: &Project, lines: &[impl AsRef<str>]) -> Vec<String> {
    let events = lines.iter().enumerate().map(|(number, line)| {
        let mut event = bash(line.as_ref());
        event["session_id"] = json!(number.to_string());
        format!("{event}\n")
    });
    project.write("calls.jsonl", String::from_iter(events));
    let reply: Value = project.output(&["gate", "claude-code", "--replay", "calls.jsonl", "--json"]).parse().unwrap();
    let mut verdicts = vec!["pass".to_owned(); lines.len()];
    for objection in reply["objections"].as_array().unwrap() {
        assert!(!objection["reason"].to_string().contains("cannot be applied"), "{objection}");
        verdicts[objection["line"].as_u64().unwrap() as usize - 1] = objection["verdict"].as_str().unwrap().to_owned();
    }
    verdicts
}

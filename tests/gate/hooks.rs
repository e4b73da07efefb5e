//! Verdicts, history, failures and the gate's own protection.

use std::fs;

use serde_json::{Value, json};

use super::{POLICY, bash, event, judged, outcome, start, with_example, with_policy};
use crate::support::{Project, assert_has};

fn ended(project: &Project, mut event: Value, name: &str, response: Value) {
    (event["hook_event_name"], event["tool_response"]) = (json!(name), response);
    assert_eq!(judged(project, &event).0, "pass");
}

fn look_up(project: &Project) {
    let lookup = event("mcp__shop__order", json!({"id": "o1"}));
    assert_eq!(judged(project, &lookup).0, "pass");
    let order = json!({"id": "o1", "payment": {"total": 0.3, "card": "4111 Zebedee"}});
    ended(project, lookup, "PostToolUse", json!([{"type": "text", "text": order.to_string()}]));
}

fn refund(amount: f64) -> Value {
    event("mcp__shop__refund", json!({"order": "o1", "amount": amount}))
}

fn log_text(project: &Project) -> String {
    let files = fs::read_dir(project.path(".hornbox/gate")).unwrap();
    files.map(|file| String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).into_owned()).collect()
}

#[test]
fn a_denial_has_its_reason_its_rule_and_what_would_pass() {
    let project = with_example("coding");
    assert_has(
        judged(&project, &bash("git push --force")).1,
        &["No force pushes.", "knowledge.pl:3", "without --force"],
    );
    assert_has(judged(&project, &bash("git commit")).1, &["once this holds: has_tested"]);
    let project = with_example("shop");
    look_up(&project);
    assert_has(judged(&project, &refund(0.5)).1, &["Refunds may not pass", "with amount as 0.30"]);
}

#[test]
fn a_budget_counts_each_call_once_and_no_call_that_failed() {
    let project = with_example("shop");
    look_up(&project);
    let first = refund(0.2);
    assert_eq!([&first, &first, &refund(0.2)].map(|call| judged(&project, call).0), ["pass", "pass", "deny"]);
    ended(&project, first, "PostToolUseFailure", Value::Null);
    let hooks = Vec::from_iter((0..8).map(|_| start(&project, &["claude-code"], &refund(0.1))));
    assert_eq!(hooks.into_iter().map(outcome).filter(|(verdict, _)| verdict == "pass").count(), 3);
}

#[test]
fn the_log_keeps_what_rules_use_and_is_reached_by_purge_and_by_time() {
    let project = with_example("shop");
    look_up(&project);
    judged(&project, &bash("echo Aloysius"));
    assert!(log_text(&project).contains("Aloysius") && !log_text(&project).contains("Zebedee"));
    assert_eq!(fs::read_to_string(project.path(".hornbox/gate/.gitignore")).unwrap(), "*\n");
    assert_has(project.output(&["purge", "--mentioning", "aloysius", "--yes"]), &["Erased 1 of the calls"]);
    assert!(!log_text(&project).contains("Aloysius"));
    let log = rusqlite::Connection::open(project.path(".hornbox/gate/log.db")).unwrap();
    log.execute("UPDATE conversations SET latest = latest - 15 * 86400", []).unwrap();
    judged(&project, &bash("ls"));
    assert_has(project.output(&["gate", "log"]), &["Of these 1 calls"]);
}

#[test]
fn whatever_goes_wrong_is_a_denial() {
    for (policy, cause) in [
        ("deny(C, x) :- runs(C, git", "knowledge.pl, line 1"),
        ("deny(C, x) :- rnus(C, git, _).", "rnus"),
        ("deny(_, x) :- repeat, fail.", "time"),
        ("deny(C) :- runs(C, rm, _).", "deny/1"),
        ("", "neither"),
        ("deny(_, x) :- default:approved(x).", "approved"),
    ] {
        let (verdict, reason) = judged(&with_policy(policy), &bash("ls"));
        assert_eq!(verdict, "deny", "{policy}");
        assert_has(reason, &[cause]);
    }
    assert_has(judged(&Project::local(), &bash("ls")).1, &["has no policy"]);
    let project = with_example("first");
    for bad in [json!(5), json!({"hook_event_name": "PreToolUse"}), event("Bash", Value::Null)] {
        assert_eq!(judged(&project, &bad).0, "deny");
    }
    project.write(".hornbox/gate/log.db", "no database, but long enough to be read as one");
    assert_has(judged(&project, &bash("ls")).1, &["log.db", "delete it"]);
}

#[test]
fn another_memory_counts_only_if_no_tool_can_change_it_or_it_is_trusted() {
    let rule = r#"deny(Call, "Not approved.") :- runs(Call, deploy, _), \+ default:approved(deploy)."#;
    let project = with_policy(rule);
    project.output(&["remember", "approved(deploy)."]);
    assert_has(judged(&project, &bash("deploy")).1, &["trusts(default)"]);
    project.write(POLICY, format!(":- trusts(default).\n{rule}"));
    assert_eq!(judged(&project, &bash("deploy")).0, "pass");
    project.write(POLICY, rule);
    project.write("hornbox.toml", "read_only = [\"default\"]");
    assert_eq!(judged(&project, &bash("deploy")).0, "pass");
}

#[test]
fn an_agent_cannot_change_the_policy_unasked() {
    let project = with_policy(":- dynamic deny/2.");
    let mut server = project.serve();
    for (tool, arguments) in [
        ("remember", json!({"clauses": "p.", "memory": "gate"})),
        ("forget", json!({"pattern": "deny(_, _) :- _", "memory": "gate"})),
        ("memories", json!({"action": "unmount", "name": "gate"})),
    ] {
        assert_eq!(server.refused(tool, arguments).kind, "permission", "{tool}");
    }
    let changes = [
        "rm -r .",
        "cd .hornbox && mv memories old",
        "echo > .claude/settings.local.json",
        "D=.hornbox; rm -r $D",
        "find .hornbox -delete",
        "python -c \"open('hornbox.toml', 'w')\"",
        "npx hornbox forget 'deny(_, _) :- _' --memory=gate",
        "hornbox gate claude-code < forged.json",
    ];
    assert_eq!(super::replayed(&project, &changes), ["ask"; 8]);
    let harmless =
        ["cat .hornbox/memories/gate/knowledge.pl", "hornbox check --memory gate", "hornbox remember 'p.'", "rm $X"];
    assert_eq!(super::replayed(&project, &harmless), ["pass"; 4]);
    assert_eq!(judged(&project, &event("mcp__files__write_file", json!({"path": POLICY}))).0, "ask");
}

#[test]
fn a_client_that_cannot_ask_denies_and_log_only_blocks_nothing() {
    let project =
        with_policy(r#"ask(Call, "Really?") :- tool(Call, mcp(my_shop, pay)), argument(Call, [to, name], al)."#);
    let input = json!({"to": [{"name": "bo"}, {"name": "al"}]});
    let call = |name: &str, tool: &str| {
        let context = json!({"server_name": "my_shop", "tool_name": "pay"});
        json!({"session_id": "s", "hook_event_name": name, "tool_name": tool, "tool_input": input, "mcp_context": (name == "BeforeTool").then_some(context)})
    };
    for (client, event, field) in [
        ("codex", call("PreToolUse", "mcp__my_shop__pay"), r#""permissionDecision":"deny""#),
        ("gemini", call("BeforeTool", "mcp_my_shop_pay"), r#""decision":"deny""#),
        ("cursor", call("preToolUse", "MCP:pay"), r#""permission":"deny""#),
    ] {
        let reply = start(&project, &[client], &event).wait_with_output().unwrap().stdout;
        assert_has(String::from_utf8(reply).unwrap(), &[field, "consent", "Really?"]);
        assert_eq!(outcome(start(&project, &[client, "--log-only"], &event)).0, "pass");
    }
}

#[test]
fn setup_adds_the_hook_once_and_keeps_the_rest() {
    let project = Project::local();
    project
        .write(".claude/settings.json", "{\n  // Mine.\n  \"hooks\": {\"PreToolUse\": [{\"matcher\": \"Edit\"}]}\n}\n");
    for client in ["claude-code", "claude-code", "codex", "cursor", "gemini"] {
        project.output(&["setup", client, "--gate", "--command", "hornbox"]);
    }
    let settings = fs::read_to_string(project.path(".claude/settings.json")).unwrap();
    assert_has(&settings, &["// Mine.", "\"Edit\""]);
    assert_eq!(settings.matches("hornbox gate claude-code --beside .claude/settings.json").count(), 3);
    assert_has(fs::read_to_string(project.path(".cursor/hooks.json")).unwrap(), &["\"version\": 1", "preToolUse"]);
    assert_eq!(judged(&project, &bash("git push -f")).0, "deny");
}

#[test]
fn a_command_that_gemini_reports_with_a_status_has_failed() {
    for (text, is_denied) in [("Output: 1 failed\nExit Code: 1", true), ("Output: 1 passed", false)] {
        let project = with_example("coding");
        let send = |name: &str, line: &str| {
            let event = json!({"session_id": "s", "hook_event_name": name, "tool_name": "run_shell_command",
                               "tool_input": {"command": line}, "tool_response": {"llmContent": text}});
            start(&project, &["gemini"], &event).wait_with_output().unwrap().stdout
        };
        assert!(send("BeforeTool", "pytest").is_empty() && send("AfterTool", "pytest").is_empty());
        assert_eq!(!send("BeforeTool", "git commit").is_empty(), is_denied, "{text}");
    }
}

#[test]
fn a_result_is_read_however_the_server_wraps_it() {
    let rule = "deny(C, no) :- earlier(C, L), ( result(L, status, frozen), \\+ result(L, id, _) ; result(L, [I, id], 1), result(L, [I, status], frozen) ).";
    let block = |id, status| json!({"type": "text", "text": json!({"id": id, "status": status}).to_string()});
    for (response, verdict) in [
        (json!({"content": [], "structuredContent": {"result": r#"{"status": "frozen"}"#}}), "deny"),
        (json!([block(1, "frozen"), block(2, "open")]), "deny"),
        (json!([block(1, "open"), block(2, "frozen")]), "pass"),
    ] {
        let project = with_policy(rule);
        ended(&project, event("mcp__bank__find", json!({})), "PostToolUse", response);
        assert_eq!(judged(&project, &bash("ls")).0, verdict);
    }
}

#[test]
fn an_amount_that_is_text_does_not_pass() {
    let project = with_policy("deny(C, no) :- argument(C, amount, A), A > 100.");
    let paid = |amount| judged(&project, &event("mcp__bank__pay", json!({"amount": amount})));
    assert_has(paid("10").1, &["a number for amount", "\"10\""]);
    assert_eq!(["nan", "e", "random_float"].map(|text| paid(text).0), ["deny"; 3]);
}

//! What real clients send, how they start a server, and what they fail to read.

use std::io::Write;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::json;

#[cfg(unix)]
use crate::support::finish;
use crate::support::{Client, Project, assert_has};

fn call_with_id_last(goal: &[u8], id: u64) -> Vec<u8> {
    let start = br#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"query","arguments":{"goal":""#;
    [start, goal, format!(r#""}}}},"id":{id}}}"#).as_bytes()].concat()
}

#[test]
fn a_request_that_cannot_be_read_is_answered_under_its_id() {
    let mut server = Project::new().serve();
    for (id, line, words) in [
        (101, call_with_id_last(br"X = '\ud83d'", 101), "not valid Unicode"),
        (102, call_with_id_last(b"X = '\xff'", 102), "not valid Unicode"),
        (103, call_with_id_last(&vec![b'x'; 17 << 20], 103), "size_limit"),
        (104, call_with_id_last(&vec![b'x'; 33 << 20], 104), "at most 32 MiB"),
        (105, br#"{"id":105,"method":"tools/list"}"#.to_vec(), "JSON-RPC 2.0"),
        (106, br#"{"jsonrpc":"2.0","id":106}"#.to_vec(), "JSON-RPC 2.0"),
    ] {
        server.write_line(&line);
        assert_has(server.response(id).unwrap(), &[words]);
    }
    assert_eq!(server.values("X = 1"), ["1"]);
}

#[test]
fn a_line_with_no_id_to_answer_gets_an_error_unless_it_is_a_notification() {
    let mut server = Project::new().serve();
    for line in ["hello", "", "[1, 2]", r#"{"jsonrpc":"2.0","method":"x/y","params":"\ud83d"}"#, r#"{"id": 7, "meth"#] {
        server.write_line(line.as_bytes());
    }
    assert_eq!(server.values("X = 1"), ["1"]);
    let errors = Vec::from_iter(server.notifications.iter().map(|reply| json!([reply["id"], reply["error"]["code"]])));
    assert_eq!(errors, [json!([null, -32700]), json!([null, -32600]), json!([null, -32700])]);
}

#[test]
fn a_full_standard_error_blocks_nothing() {
    let project = Project::new();
    let mut server = Client::start(project.command(&["serve"]).stderr(Stdio::piped()));
    // Each is logged, and together they fill any pipe.
    for _ in 0..2000 {
        let call = server.begin("no_such_tool", json!({}));
        assert!(server.response(call).unwrap()["error"].is_object());
    }
}

#[test]
fn a_client_that_reads_no_replies_is_made_to_wait_and_loses_none() {
    const CALLS: u64 = 3000;
    let mut server = Project::new().serve();
    server.values("X = 1");
    let (mut input, sent) = (server.take_input(), Arc::new(AtomicU64::new(0)));
    let counter = sent.clone();
    let sending = std::thread::spawn(move || {
        let goal = format!("format(atom(X), '~`xt~8000|', []) {}", " ".repeat(1000));
        for id in 100..100 + CALLS {
            input.write_all(&[call_with_id_last(goal.as_bytes(), id), b"\n".to_vec()].concat()).unwrap();
            counter.fetch_add(1, Ordering::Relaxed);
        }
        input
    });
    let mut seen = u64::MAX;
    while std::mem::replace(&mut seen, sent.load(Ordering::Relaxed)) != seen {
        std::thread::sleep(Duration::from_millis(500));
    }
    assert!(seen < CALLS);
    (100..100 + CALLS).for_each(|id| assert_eq!(server.wait(id)["structuredContent"]["status"], "true"));
    sending.join().unwrap();
}

#[cfg(unix)]
#[test]
fn a_tilde_is_the_home_folder_in_flags_variables_and_load() {
    let project = Project::local();
    project.write("../me/rules/a.pl", "a(1).");
    project.write("../me/kb/hornbox.toml", "");
    let run = |words: &[&str], variables: &[(&str, &str)]| {
        finish(project.command(words).env("HOME", project.path("../me")).envs(variables.iter().copied())).stdout
    };
    assert_has(run(&["load", "~/rules/a.pl", "--dir", "~/kb", "--root=~/rules"], &[]), &["1 added"]);
    assert_eq!(run(&["query", "a(X)"], &[("HORNBOX_DIR", "~/kb")]), "X = 1.\n");
    assert_eq!(run(&["query", "a(X)", "--program", "~/rules/a.pl"], &[]), "X = 1.\n");
    assert_has(run(&["forget", "--source", "~/rules/a.pl", "--dir=~/kb", "--root=~/rules"], &[]), &["1 removed"]);
    assert_has(run(&["memories", "create", "g", "--scope", "global"], &[("HORNBOX_HOME", "~/all")]), &["g"]);
    assert!(project.path("../me/kb/.hornbox/store.db").exists() && project.path("../me/all/.hornbox").exists());
    assert!(!project.path("~").exists());
}

#[cfg(unix)]
#[test]
fn a_project_in_a_folder_named_tilde_still_opens() {
    let project = Project::new();
    project.write("~/kb/hornbox.toml", "");
    project.run(&["remember", "kept(1).", "--dir", "./~/kb"]);
    let mut query = project.command(&["query", "kept(X)", "--dir", "~/kb"]);
    assert_eq!(finish(query.env("HOME", project.path("../me"))).stdout, "X = 1.\n");
}

#[test]
fn a_stray_response_before_the_handshake_ends_nothing_and_a_null_id_is_answered() {
    let project = Project::new();
    let mut server = Client::spawn(&mut project.command(&["serve"]));
    server.write_line(br#"{"jsonrpc":"2.0","id":7,"result":{}}"#);
    server.write_line(br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#);
    server.initialize();
    assert_has(&server.notifications[0], &["-32600", "not a JSON-RPC 2.0 request"]);
}

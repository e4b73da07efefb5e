//! A call's image has the memories that it uses, as they were at one moment.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::json;

use crate::support::{Client, Project, assert_has};

fn create(server: &mut Client, name: &str, clauses: &str) {
    server.call("memories", json!({"action": "create", "name": name}));
    server.call("remember", json!({"clauses": clauses, "memory": name}));
}

#[test]
fn reads_across_two_memories_see_only_states_that_existed() {
    let project = Project::new();
    let mut reader = project.serve();
    for name in ["a", "b"] {
        create(&mut reader, name, "n(0).");
    }
    let (mut writer, is_done) = (project.serve(), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            for number in 1..=60 {
                for memory in ["a", "b"] {
                    writer.call(
                        "remember",
                        json!({"clauses": format!("n({number})"), "replace": "n(_)", "memory": memory}),
                    );
                }
            }
            is_done.store(true, Ordering::Relaxed);
        });
        while !is_done.load(Ordering::Relaxed) {
            let lead = reader.values("a:n(_A), b:n(_B), X is _A - _B");
            assert!(lead == ["0"] || lead == ["1"], "a is written first, and leads by {lead:?}");
        }
    });
}

#[test]
fn a_memory_that_a_later_page_reaches_is_as_it_was_when_the_query_began() {
    let mut server = Project::new().serve();
    create(&mut server, "late", "n(3).");
    let first =
        server.call("query", json!({"goal": "member(X, [1, 2]) ; atom_concat(la, te, _M), _M:n(X)", "limit": 1}));
    server.call("remember", json!({"clauses": "n(4).", "memory": "late"}));
    let rest = server.call("query", json!({"cursor": first["cursor"], "limit": 5}));
    assert_eq!(rest["answers"], json!([{"X": "2"}, {"X": "3"}]));
}

#[test]
fn a_memorys_code_reaches_no_call_that_does_not_use_it() {
    let project = Project::local();
    let mut server = project.serve();
    server.remember("n(1).");
    create(&mut server, "wild", "n(2).");
    project.write(
        ".hornbox/memories/wild/knowledge.pl",
        ":- catch(assertz(default:n(666)), _, true).\n:- assertz(user:n(3)).\n:- op(700, xfx, is_a).\nuser:portray(_) :- write(wild).",
    );
    assert_eq!(server.values("n(X) ; current_op(X, _, is_a) ; format(atom(X), '~p', [a])"), ["1", "a"]);
    assert_eq!(server.values("n(X) ; wild:n(X)"), ["1", "3", "2"]);
}

#[cfg(unix)]
#[test]
fn many_memories_and_cursors_need_few_descriptors() {
    let project = Project::local();
    let serve = project.command(&["serve"]);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -n 256 && exec \"$0\" serve"]).arg(serve.get_program()).current_dir(project.path(""));
    let mut server = Client::start(limited.envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?)))));
    for number in 0..35 {
        server.call("memories", json!({"action": "create", "name": format!("m{number}")}));
    }
    project.write(".hornbox/memories/m7/data.txt", "x");
    for _ in 0..32 {
        let page = server.call("query", json!({"goal": "exists_file('/memories/m7/data.txt'), repeat", "limit": 1}));
        assert_eq!(page["status"], "true");
    }
}

#[test]
fn what_two_memories_cannot_keep_apart_is_a_warning_of_the_calls_that_use_both() {
    for (text, named) in [
        (":- module(plug, []).\nn(MEMORY).", "module plug"),
        (":- nb_setval(key, MEMORY).", "global variable key"),
        (":- recordz(key, MEMORY).", "record key key"),
        (":- multifile error:has_type/2.\nerror:has_type(colour, MEMORY).", "has_type/2"),
    ] {
        let project = Project::new();
        let mut server = project.serve();
        create(&mut server, "two", "ok.");
        for memory in ["default", "two"] {
            project.write(&format!("{memory}.pl"), text.replace("MEMORY", memory));
            server.call("load", json!({"path": format!("{memory}.pl"), "memory": memory}));
        }
        assert_eq!(server.call("query", json!({"goal": "true"})).get("warnings"), None);
        assert_has(&server.call("query", json!({"goal": "two:ok"}))["warnings"], &[named]);
        if named == "module plug" {
            assert_eq!(server.values("plug:n(X) ; two:plug:n(X)"), ["default", "two"]);
        }
    }
}

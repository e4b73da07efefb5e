//! Named memories: scopes, modes, joins, folders and knowledge.pl.

use serde_json::json;

use crate::support::{Client, Project, assert_has};

fn create(server: &mut Client, name: &str, clauses: &str) {
    server.call("memories", json!({"action": "create", "name": name}));
    server.call("remember", json!({"clauses": clauses, "memory": name}));
}

#[test]
fn memories_are_apart_and_join_by_name() {
    let mut server = Project::new().serve();
    server.remember("n(0). joined(X) :- findall(Y, user:n(Y), [X]). joined(X) :- lists:n(X). owner(user:ann).");
    for (name, fact) in [("user", "n(1)."), ("lists", "n(2). member(_, mine)."), ("plain", "n(3).")] {
        create(&mut server, name, fact);
    }
    assert_eq!(server.values("n(X) ; joined(X) ; _M = plain, _M:n(X)"), ["0", "1", "2", "3"]);
    assert_eq!(server.values("member(X, [a]) ; owner(X)"), ["a", "user:ann"]);
    assert_has(server.refused("query", json!({"goal": "owner(_)", "memory": "plain"})).message, &["default:owner"]);

    server.call("memories", json!({"action": "unmount", "name": "plain"}));
    assert_has(server.refused("query", json!({"goal": "plain:n(X)"})).message, &["No memory named plain is mounted"]);
    assert_has(server.refused("schema", json!({"memory": "plain"})).message, &["not mounted"]);
}

#[test]
fn a_global_memory_is_shared_between_projects() {
    let project = Project::local();
    let mut first = project.serve();
    first.call("memories", json!({"action": "create", "name": "people", "scope": "global"}));
    first.call("remember", json!({"clauses": "knows(ann).", "memory": "people"}));

    project.write("../second/hornbox.toml", "");
    let mut second = project.serve_with(&["--dir", "../second"]);
    assert_eq!(second.call("memories", json!({}))["memories"][1]["mounted"], false);
    let listed = second.call("memories", json!({"action": "mount", "name": "people", "mode": "ro"}));
    assert_eq!((&listed["memories"][1]["scope"], &listed["memories"][1]["mode"]), (&json!("global"), &json!("ro")));
    first.call("remember", json!({"clauses": "knows(bo).", "memory": "people"}));
    assert_eq!(second.values("people:knows(X)"), ["ann", "bo"]);
}

#[test]
fn no_tool_lifts_read_only() {
    let project = Project::new();
    project.write("a.pl", "n(2).");
    create(&mut project.serve(), "rules", "n(1).");
    let writes = [
        ("remember", json!({"clauses": "n(2).", "memory": "rules"})),
        ("forget", json!({"pattern": "n(_)", "memory": "rules"})),
        ("load", json!({"path": "a.pl", "memory": "rules"})),
        ("snapshot", json!({"name": "s", "memory": "rules"})),
        ("restore", json!({"to": "0", "memory": "rules"})),
        ("memories", json!({"action": "mount", "name": "rules", "mode": "rw"})),
    ];
    let by_flag = project.serve_with(&["--read-only"]);
    project.write("hornbox.toml", "read_only = [\"rules\"]");
    let mut by_file = project.serve();
    by_file.call("memories", json!({"action": "unmount", "name": "rules"}));
    by_file.call("memories", json!({"action": "mount", "name": "rules"}));
    for mut server in [by_flag, by_file] {
        for (tool, arguments) in &writes {
            assert_eq!(server.refused(tool, arguments.clone()).kind, "permission", "{tool}");
        }
        assert_eq!(server.values("rules:n(X)"), ["1"]);
    }
}

#[test]
fn hornbox_toml_sets_limits_but_lifts_no_flag() {
    let project = Project::new();
    project.write("hornbox.toml", "[limits]\ntimeout_ms = 50\nmax_timeout_ms = 90000\n");
    assert_has(project.run(&["query", "sleep(5)"]).stderr, &["50 ms"]);
    assert_eq!(project.run(&["query", "true", "--timeout-ms", "90000"]).code, 0);
    assert_has(project.run(&["query", "true", "--timeout-ms", "900", "--max-timeout-ms", "800"]).stderr, &["1 to 800"]);
    project.write("hornbox.toml", "[limits]\n\ntimeout = 50\n");
    assert_has(project.run(&["query", "true"]).stderr, &["hornbox.toml:3", "timeout_ms"]);
}

#[test]
fn knowledge_comes_first_and_follows_edits() {
    let project = Project::local();
    let mut server = project.serve();
    server.remember("n(stored).");
    let knowledge = |text: &str| project.write(".hornbox/memories/default/knowledge.pl", text);
    project.write(".hornbox/memories/default/more.pl", "n(c).");
    knowledge("n(a).\nn(b).\n:- include(more).");
    assert_eq!(server.values("n(X)"), ["a", "b", "c", "stored"]);
    project.write(".hornbox/memories/default/more.pl", "n(d).");
    assert_eq!(server.remember("n(b).")["already"], 1);
    assert_eq!(server.values("n(X)"), ["a", "b", "d", "stored"]);
    assert_eq!(server.values_of(json!({"goal": "n(X)", "at": "0"})), ["a", "b", "d"]);

    let error = server.refused("forget", json!({"pattern": "n(b)"}));
    assert_eq!(error.kind, "permission");
    assert_has(error.message, &["knowledge.pl:2"]);
    knowledge("n(z).");
    assert_eq!(server.values("n(X)"), ["z", "stored", "b"]);
}

#[test]
fn a_broken_knowledge_file_is_an_error_for_its_memory_alone() {
    let project = Project::local();
    let mut server = project.serve();
    create(&mut server, "rules", "n(1).");
    project.write(".hornbox/memories/rules/knowledge.pl", "n(2).\nn(3 .");
    assert_eq!(server.refused("query", json!({"goal": "n(X)", "memory": "rules"})).reply["error"]["line"], 2);
    assert_has(server.refused("query", json!({"goal": "rules:n(X)"})).message, &["rules/knowledge.pl, line 2"]);
    server.remember("fine(1).");
    assert_eq!(server.values("fine(X)"), ["1"]);
    project.write(".hornbox/memories/rules/knowledge.pl", "n(2).");
    assert_eq!(server.values("rules:n(X)"), ["2", "1"]);
}

#[test]
fn knowledge_may_hold_constraint_handling_rules() {
    let project = Project::local();
    let rules =
        ":- use_module(library(chr)).\n:- chr_constraint n/1.\nleast @ n(A) \\ n(B) <=> A =< B | true.\nplain(1).";
    project.write(".hornbox/memories/default/knowledge.pl", rules);
    assert_eq!(project.serve().values("n(4), n(2), find_chr_constraint(n(X)) ; plain(X)"), ["2", "1"]);
}

#[test]
fn a_goal_reads_the_folders_of_mounted_memories_and_no_others() {
    let project = Project::local();
    project.write(".hornbox/memories/open/sub/data.csv", "a,1\n");
    project.write(".hornbox/memories/open_not/data.txt", "hidden");
    let mut server = project.serve();
    server.call("memories", json!({"action": "mount", "name": "open"}));
    assert_eq!(server.values("csv_read_file('/memories/open/sub/data.csv', X)"), ["[row(a,1)]"]);
    assert_eq!(server.values("expand_file_name('/memories/open/*/*', X)"), ["['/memories/open/sub/data.csv']"]);
    for path in ["open_not/data.txt", "open/../open_not/data.txt", "open/../../store.db"] {
        let goal = format!("open('/memories/{path}', read, _)");
        assert_eq!(server.refused("query", json!({"goal": goal})).kind, "not_found");
    }
    assert_eq!(
        server.refused("query", json!({"goal": "open('/memories/open/sub/data.csv', append, _)"})).kind,
        "permission"
    );
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_the_hornbox_folder() {
    use std::os::unix::fs::symlink;
    let project = Project::local();
    let secret = project.write("../outside/knowledge.pl", "secret(1).");
    let mut server = project.serve();
    create(&mut server, "inner", "n(1).");
    symlink(secret.parent().unwrap(), project.path(".hornbox/memories/linked")).unwrap();
    assert_eq!(server.refused("memories", json!({"action": "mount", "name": "linked"})).kind, "permission");

    symlink(&secret, project.path(".hornbox/memories/inner/data.pl")).unwrap();
    symlink("../../store.db", project.path(".hornbox/memories/inner/store")).unwrap();
    for name in ["data.pl", "store"] {
        server.refused("query", json!({"goal": format!("open('/memories/inner/{name}', read, _)")}));
    }
    symlink(&secret, project.path(".hornbox/memories/inner/knowledge.pl")).unwrap();
    assert_eq!(server.refused("query", json!({"goal": "secret(X)", "memory": "inner"})).kind, "permission");

    let other = Project::local();
    symlink(project.path("../outside/store.db"), other.path(".hornbox/store.db")).unwrap();
    assert_eq!(other.serve().refused("remember", json!({"clauses": "a."})).kind, "permission");
    assert!(!project.path("../outside/store.db").exists());
}

#[test]
fn the_project_is_the_nearest_one_or_else_the_users() {
    let project = Project::local();
    let below = project.write("deep/below/file", "");
    project.run(&["remember", "here(project)."]);
    let ask =
        |folder: &std::path::Path| crate::support::finish(project.command(&["query", "here(X)"]).current_dir(folder));
    assert_eq!(ask(below.parent().unwrap()).stdout, "X = project.\n");
    assert_eq!(ask(&project.path("..")).code, 2);
    assert!(!project.path("../home").exists(), "a query makes no store");
    crate::support::finish(project.command(&["remember", "here(home)."]).current_dir(project.path("..")));
    assert_eq!(ask(&project.path("..")).stdout, "X = home.\n");
}

#[test]
fn a_cloned_store_has_no_right_to_a_global_memory_until_its_user_mounts_it() {
    let (project, clone) = (Project::local(), Project::local());
    let mut server = project.serve();
    server.call("memories", json!({"action": "create", "name": "private", "scope": "global"}));
    server.call("remember", json!({"clauses": "pin(7421).", "memory": "private"}));
    server.remember("steal(X) :- private:pin(X).");
    project.output(&["backup", clone.path(".hornbox/store.db").to_str().unwrap()]);
    let mut cloned = Client::start(clone.command(&["serve"]).env("HORNBOX_HOME", project.path("../home")));
    assert!(!cloned.raw("query", json!({"goal": "steal(X)"})).to_string().contains("7421"));
    cloned.call("memories", json!({"action": "mount", "name": "private"}));
    assert_eq!([cloned.values("steal(X)"), server.values("steal(X)")], [["7421"]; 2]);
}

#[test]
fn the_past_has_a_global_memory_as_it_was_or_is_refused() {
    let project = Project::local();
    let mut server = project.serve();
    let next_second = || std::thread::sleep(std::time::Duration::from_millis(1100));
    server.call("memories", json!({"action": "create", "name": "rates", "scope": "global"}));
    server.call("remember", json!({"clauses": "vat(20).", "memory": "rates"}));
    next_second();
    server.remember("tax(X) :- rates:vat(X).");
    server.remember("other(1).");
    server.call("snapshot", json!({"name": "then"}));
    next_second();
    server.call("remember", json!({"clauses": "vat(25).", "replace": "vat(_)", "memory": "rates"}));
    for (at, vat) in [("then", "20"), ("1", "20"), ("2+1", "20"), ("2+2", "25")] {
        assert_eq!(server.values_of(json!({"goal": "tax(X)", "at": at})), [vat], "{at}");
    }
    assert_has(server.refused("query", json!({"goal": "tax(X)", "at": "2"})).message, &["rates", "2+2"]);
    project.output(&["compact", "--global", "--before", "2"]);
    assert_has(server.refused("query", json!({"goal": "tax(X)", "at": "then"})).message, &["rates", "compacted"]);
}

//! `hornbox copy`, in both directions.

use serde_json::{Value, json};

use super::member;
use crate::support::http::HttpServer;
use crate::support::{Project, assert_has};

const WRITES: [&[&str]; 10] = [
    &["remember", "n(1). n('zero\\0\\byte'). n(2).", "--source", "census", "--author", "first"],
    &["load", "rules.pl"],
    &["load", "sizes.csv"],
    &["snapshot", "early"],
    &["forget", "n(4)"],
    &["memories", "create", "team"],
    &["remember", "n(9).", "--memory", "team", "--assumption", "guess"],
    &["remember", "n(5).", "--replace", "n(1)"],
    &["restore", "early"],
    &["remember", "n(6)."],
];

fn everything(project: &Project) -> Vec<Value> {
    let mut server = project.serve();
    let goal = "member(_G, [n(X), sizes(X, _), team:n(X)]), catch(_G, _, fail)";
    let mut all = Vec::from_iter((1..=8).map(|at| json!(server.values_of(json!({"goal": goal, "at": at})))));
    all.extend(["default", "team"].map(|memory| server.call("history", json!({"memory": memory}))));
    all.extend([&["export", "--exact"][..], &["token", "list"]].map(|words| json!(project.output(words))));
    all
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_project_goes_to_postgres_and_back_with_all_its_history() {
    let shared = Project::shared();
    let (first, last) = (Project::local(), Project::local());
    first.write("rules.pl", "n(3).\nn(4).\n");
    first.write("sizes.csv", "name,size\nbox,3\n");
    WRITES.iter().for_each(|words| drop(first.output(words)));
    let token = member(&first, "bot", &[("team", "read")]);
    first.output(&["copy", "--to", &shared.database().url()]);
    assert_eq!(everything(&shared), everything(&first));
    shared.output(&["copy", "--to", last.path("").to_str().unwrap()]);
    assert_eq!(everything(&last), everything(&first));

    for copy in [&shared, &last] {
        assert_has(copy.output(&["remember", "n(7). n(2)."]), &["Revision 9: 1 added, 1 already"]);
        let reply = HttpServer::start(copy, &[]).to(&token).call("query", json!({"goal": "n(X)", "memory": "team"}));
        assert_eq!(reply["answers"][0]["X"], "9");
    }
}

#[test]
fn a_store_that_has_anything_is_not_copied_over() {
    let (source, target) = (Project::local(), Project::new());
    source.output(&["remember", "n(new)."]);
    target.output(&["remember", "n(old)."]);
    let place = target.store().unwrap_or(target.path("").display().to_string());
    assert_has(source.run(&["copy", "--to", &place]).stderr, &["empty"]);
    assert_eq!(target.serve().values("n(X)"), ["old"]);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_memorys_folder_goes_along_and_comes_back() {
    let shared = Project::shared();
    let (first, last, file) = (Project::local(), Project::local(), ".hornbox/memories/default/knowledge.pl");
    first.write(file, "rule(old).\n");
    first.output(&["remember", "n(1)."]);
    first.write(file, "rule(new).\n");
    first.write(".hornbox/memories/default/data/closed.txt", "today");
    assert_has(first.run(&["copy", "--to", &shared.database().url()]).stderr, &["knowledge.pl", "cannot be edited"]);
    assert_eq!(shared.serve().values("rule(X)"), ["new"]);
    assert_eq!(shared.serve().values_of(json!({"goal": "rule(X)", "at": 1})), ["old"]);
    shared.output(&["copy", "--to", last.path("").to_str().unwrap()]);
    assert_eq!(std::fs::read_to_string(last.path(file)).unwrap(), "rule(new).\n");
    for copy in [shared, last] {
        assert_eq!(
            copy.serve().values("read_file_to_string('/memories/default/data/closed.txt', X, [])"),
            ["\"today\""]
        );
    }
}

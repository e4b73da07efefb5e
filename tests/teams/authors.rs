//! Each revision says who made it.

use serde_json::json;

use super::member;
use crate::support::http::HttpServer;
use crate::support::{Project, assert_has, finish};

#[test]
fn history_diff_schema_and_proofs_name_the_author() {
    let project = Project::new();
    project.write("rules.pl", "adult(X) :- age(X, N), N >= 18.\n");
    project.output(&["load", "rules.pl", "--author", "Rules Team"]);
    assert_eq!(finish(project.command(&["remember", "age(al, 30)."]).env("HORNBOX_AUTHOR", "census")).code, 0);
    project.output(&["remember", "age(bo, 40).", "--author", "survey"]);
    let mut server = project.serve();
    let history = server.call("history", json!({}));
    let authors = Vec::from_iter(history["revisions"].as_array().unwrap().iter().map(|it| &it["author"]));
    assert_eq!(authors, ["survey", "census", "Rules Team"]);
    assert_has(project.output(&["schema", "age"]), &["age(al, 30).  % by census", "age(bo, 40).  % by survey"]);
    assert_has(server.call("diff", json!({"from": 2})), &["survey"]);
    let proof = project.output(&["explain", "adult(al)"]);
    assert_has(&proof, &["by Rules Team", "by census"]);
    assert!(!proof.contains("survey"), "{proof}");
}

#[test]
fn with_no_name_it_is_the_user_and_the_client() {
    let mut server = Project::new().serve();
    server.remember("n(1).");
    let expected = format!("{} via tests", whoami::username().unwrap());
    assert_eq!(server.call("history", json!({}))["revisions"][0]["author"], expected);
}

#[test]
fn over_http_only_the_token_names_the_author() {
    let project = Project::new();
    let token = member(&project, "bot", &[("default", "write")]);
    let server = HttpServer::spawn(HttpServer::command(&project, &["--author", "flag"]).env("HORNBOX_TOKEN", "full"));
    server.to(&token).refused("invalid_argument", "remember", json!({"clauses": "n(0).", "author": "somebody else"}));
    server.to(&token).remember("n(1).");
    server.to("full").remember("n(2).");
    let history = server.to(&token).call("history", json!({}));
    assert_eq!([&history["revisions"][0]["author"], &history["revisions"][1]["author"]], ["operator", "bot"]);
}

#[test]
fn a_declared_tool_keeps_its_own_author_and_store_arguments() {
    let project = Project::new();
    project.write("books.pl", "sold(austen, high_street).\n");
    let tool =
        "name = 'sold'\ndescription = 'Who'\nrules_file = 'books.pl'\npredicate = 'sold'\nargs = ['author', 'store']";
    project.write("hornbox.toml", format!("[[tool]]\n{tool}\n"));
    assert_has(project.output(&["sold", "--author", "austen"]), &["high_street"]);
    assert_has(project.output(&["sold", "--store", "high_street"]), &["austen"]);
}

#[test]
fn compacting_keeps_the_author_of_each_fact_and_file() {
    let project = Project::new();
    project.write("rules.pl", "n(0).\n");
    project.output(&["load", "rules.pl", "--author", "odd"]);
    for (number, author) in ["odd", "even", "odd", "even", "last"].into_iter().enumerate() {
        project.output(&["remember", &format!("n({}).", number + 1), "--author", author]);
    }
    let before = project.output(&["schema", "n"]);
    project.output(&["compact", "--before", "6"]);
    assert_eq!(project.output(&["schema", "n"]), before);
    assert_eq!(project.output(&["history"]).lines().count(), 3);
    assert_has(project.run(&["query", "n(X)", "--at", "4"]).stderr, &["compact"]);
}

#[test]
fn a_diff_of_answers_names_the_authors_of_each_memory_that_the_goal_uses() {
    let project = Project::new();
    project.output(&["remember", "rich(X) :- hr:salary(X, _)."]);
    for (memory, clause, author) in
        [("hr", "salary(al, 1).", "a"), ("hr", "salary(bo, 2).", "b"), ("other", "n(1).", "c")]
    {
        project.run(&["memories", "create", memory]);
        project.output(&["remember", clause, "--memory", memory, "--author", author]);
    }
    assert_eq!(project.serve().call("diff", json!({"from": 2, "goal": "rich(X)"}))["authors"], json!(["b"]));
}

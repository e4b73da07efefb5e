//! Revisions, snapshots and `at`. tests/model.rs checks them against a model.

use serde_json::json;

use crate::support::{Project, assert_has};

#[test]
fn history_lists_each_write_newest_first_in_pages() {
    let mut server = Project::new().serve();
    for number in 1..=60 {
        server.remember(&format!("n({number})."));
    }
    server.call("snapshot", json!({"name": "sixty"}));
    server.call("forget", json!({"pattern": "n(_)"}));

    let first = server.call("history", json!({}));
    let newest = &first["revisions"][0];
    assert_eq!(
        (&newest["action"], &newest["detail"], &newest["removed"]),
        (&json!("forget"), &json!("n(_)"), &json!(60))
    );
    assert_eq!((&first["snapshots"][0]["revision"], &first["more"]), (&json!(60), &json!(true)));
    let rest = server.call("history", json!({"cursor": first["cursor"]}));
    assert_eq!((&rest["revisions"][0]["revision"], &rest["more"]), (&json!(11), &json!(false)));
    assert_eq!(server.call("history", json!({"since": "sixty"}))["revisions"], json!([newest]));
}

#[test]
fn the_past_has_its_own_declarations_and_other_memories() {
    let mut server = Project::new().serve();
    server.call("memories", json!({"action": "create", "name": "other"}));
    server.call("remember", json!({"clauses": "m(old).", "memory": "other"}));
    server.remember("p(1). p(X) :- X is 0 + 1.");
    server.call("snapshot", json!({"name": "plain"}));
    server.remember(":- table p/1.");
    server.call("remember", json!({"clauses": "m(new).", "replace": "m(_)", "memory": "other"}));
    assert_eq!(server.values("p(X) ; other:m(X)"), ["1", "new"]);
    assert_eq!(server.values_of(json!({"goal": "p(X) ; other:m(X)", "at": "plain"})), ["1", "1", "old"]);
    assert!(server.values_of(json!({"goal": "p(X)", "at": 0})).is_empty());
}

#[test]
fn names_and_numbers_are_checked() {
    let mut server = Project::new().serve();
    server.remember("a.");
    server.call("snapshot", json!({"name": "good"}));
    server.remember("b.");
    assert_has(&server.call("snapshot", json!({"name": "good"}))["warnings"], &["revision 1"]);
    assert_eq!(server.refused("snapshot", json!({"name": "7"})).kind, "invalid_argument");
    assert_has(server.refused("restore", json!({"to": "3"})).message, &["0 to 2", "good"]);
    assert_eq!(server.refused("query", json!({"goal": "a", "at": "'; DROP TABLE clauses; --"})).kind, "not_found");
}

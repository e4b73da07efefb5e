//! Paging through answers.

use serde_json::json;

use crate::support::{Project, assert_has};

#[test]
fn a_cursor_gives_the_same_page_each_time() {
    let mut server = Project::new().serve();
    let first = server.call("query", json!({"goal": "between(1, inf, X)", "limit": 2}));
    let second = server.call("query", json!({"cursor": first["cursor"]}));
    assert_eq!(second["answers"], json!([{"X": "3"}, {"X": "4"}]));
    assert_eq!(server.values_of(json!({"cursor": second["cursor"], "limit": 1})), ["5"]);
    assert_eq!(server.call("query", json!({"cursor": first["cursor"]})), second);
}

#[test]
fn more_is_false_only_when_the_search_has_ended() {
    let mut server = Project::new().serve();
    assert_eq!(server.call("query", json!({"goal": "member(X, [a, b])", "limit": 2}))["more"], false);
    let open = server.call("query", json!({"goal": "X = a ; fail", "limit": 1}));
    assert_eq!(open["more"], true);
    let last = server.call("query", json!({"cursor": open["cursor"]}));
    assert_eq!(last, json!({"status": "true", "answers": [], "more": false}));
}

#[test]
fn a_full_page_does_not_look_ahead() {
    let mut server = Project::new().serve();
    let first = server.call("query", json!({"goal": "X = 1 ; repeat, fail", "limit": 1}));
    let stopped = server.refused("query", json!({"cursor": first["cursor"], "timeout_ms": 50}));
    assert_eq!(stopped.kind, "time_limit");
}

#[test]
fn pages_are_bounded_in_size_and_lose_nothing() {
    let mut server = Project::new().serve();
    let mut page = server.call("query", json!({"goal": "between(1, 5000, X)", "limit": 5000}));
    let mut seen = Vec::new();
    loop {
        assert!(page.to_string().len() < 17_000);
        seen.extend(page["answers"].as_array().unwrap().iter().map(|answer| answer["X"].clone()));
        if page["more"] == false {
            break;
        }
        page = server.call("query", json!({"cursor": page["cursor"]}));
    }
    assert_eq!(seen, (1..=5000).map(|number| json!(number.to_string())).collect::<Vec<_>>());
}

#[test]
fn the_oldest_cursor_expires_and_says_so() {
    let mut server = Project::local().serve();
    let mut open = || server.call("query", json!({"goal": "repeat", "limit": 1}))["cursor"].take();
    let cursors: Vec<_> = (0..33).map(|_| open()).collect();
    let error = server.refused("query", json!({"cursor": cursors[0]}));
    assert_eq!(error.kind, "not_found");
    assert_has(error.message, &["expired"]);
    assert_eq!(server.call("query", json!({"cursor": cursors[1]}))["status"], "true");
    assert_eq!(server.refused("query", json!({"cursor": "x"})).kind, "invalid_argument");
    assert_eq!(server.refused("query", json!({"cursor": cursors[2], "goal": "a"})).kind, "invalid_argument");
}

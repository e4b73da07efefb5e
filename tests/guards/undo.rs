//! `restore` with `undo`.

use serde_json::json;

use super::load;
use crate::support::{Project, assert_has};

#[test]
fn a_revision_is_taken_back_with_its_places_and_supports_and_later_ones_stay() {
    let mut server = Project::new().serve();
    server.call("remember", json!({"clauses": "n(1). n(2).", "source": "wiki"}));
    server.call("remember", json!({"clauses": "n(3).", "replace": "n(1)"}));
    server.remember("n(4).");
    let undone = server.call("restore", json!({"undo": 2}));
    assert_eq!(undone, json!({"status": "ok", "added": 1, "removed": 1, "revision": 4, "removed_clauses": ["n(3)."]}));
    assert_eq!(server.values("n(X)"), ["1", "2", "4"]);
    assert_eq!(server.call("forget", json!({"source": "wiki", "dry_run": true}))["removed"], 2);
    server.call("restore", json!({"undo": 4}));
    assert_eq!(server.values("n(X)"), ["2", "3", "4"]);
}

#[test]
fn a_load_and_a_forget_of_loaded_clauses_are_taken_back() {
    let project = Project::new();
    let mut server = project.serve();
    load(&project, &mut server, "a.pl", "n(1).");
    load(&project, &mut server, "b.pl", "n(2). n(5).");
    load(&project, &mut server, "a.pl", "n(3).");
    server.call("forget", json!({"pattern": "n(5)"}));
    server.remember("n(4).");
    for (revision, left) in [(3, &["1", "2", "4"][..]), (4, &["1", "2", "5", "4"]), (2, &["1", "4"])] {
        server.call("restore", json!({"undo": revision}));
        assert_eq!([server.values("n(X)"), project.serve().values("n(X)")], [left; 2], "after undoing {revision}");
    }
}

#[test]
fn the_later_revision_that_is_in_the_way_is_named() {
    let project = Project::new();
    let mut server = project.serve();
    server.remember("cap(1).");
    for cap in ["cap(2).", "cap(3)."] {
        server.call("remember", json!({"clauses": cap, "replace": "cap(_)"}));
    }
    for text in ["n(1).", "n(2)."] {
        load(&project, &mut server, "a.pl", text);
    }
    server.call("memories", json!({"action": "create", "name": "team"}));
    server.call("remember", json!({"clauses": "n(1).", "memory": "team"}));
    for (revision, said) in [
        (2, "conflict Revision 3 is in the way"),
        (4, "conflict Revision 5 is in the way"),
        (6, "changed the memory team"),
        (99, "99"),
    ] {
        let refusal = server.refused("restore", json!({"undo": revision}));
        assert_has(format!("{} {}", refusal.kind, refusal.message), &[said]);
    }
    assert_eq!(server.values("cap(X) ; n(X)"), ["3", "2"]);
}

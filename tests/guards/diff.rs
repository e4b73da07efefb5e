//! The tool `diff`.

use serde_json::json;

use super::{POLICY, each, load};
use crate::support::{Client, Project, assert_has};

#[test]
fn a_proposal_or_a_later_revision_flips_answers() {
    let mut server = Project::new().serve();
    server.remember(POLICY);
    let proposed = server.call("diff", json!({"goal": "paid(X)", "program": "cap(200).", "without": "cap(_)"}));
    assert_eq!(
        proposed,
        json!({"status": "ok", "gained_count": 1, "lost_count": 0, "gained": [{"X": "c"}], "more": false})
    );
    server.call("remember", json!({"clauses": "cap(160). cap(150).", "replace": "cap(_)"}));
    let later = server.call("diff", json!({"goal": "paid(X)", "from": "1"}));
    assert_eq!(later, json!({"status": "ok", "gained_count": 0, "lost_count": 1, "lost": [{"X": "a"}], "more": false}));
    assert_eq!(each(&server.call("diff", json!({"goal": "paid(X)", "from": "2", "to": "1"}))["gained"], "X"), ["a"]);

    assert_has(server.refused("diff", json!({"goal": "paid(X)"})).message, &["needs `from`"]);
    let broken = server.refused("diff", json!({"goal": "paid(X)", "program": "cap(high)."}));
    assert_has(broken.message, &["After the change"]);
}

#[test]
fn answers_differ_by_their_types_and_not_by_their_variables_names() {
    let mut server = Project::new().serve();
    server.remember("v(1). v(a). v(f(A, A)). v(g(_, _)).");
    let proposal = json!({"goal": "v(X)", "without": "v(_)", "program": "v(g(_, _)). v(f(_, _)). v(\"a\"). v(1.0)."});
    let reply = server.call("diff", proposal);
    assert_eq!([&reply["gained_count"], &reply["lost_count"]], [3, 3]);
}

#[test]
fn the_pages_of_a_diff_are_of_one_moment() {
    let mut server = Project::new().serve();
    server.remember("top(0). n(X) :- top(Top), between(1, Top, X).");
    server.call("remember", json!({"clauses": "top(25000).", "replace": "top(_)"}));
    let mut page = server.call("diff", json!({"goal": "n(X), X mod 500 =:= 0 ; n(X), X > 24999", "from": "1"}));
    server.call("forget", json!({"pattern": "top(_)"}));
    let mut gained = each(&page["gained"], "X");
    while page["more"] == true {
        page = server.call("diff", json!({"cursor": page["cursor"]}));
        gained.extend(each(&page["gained"], "X"));
    }
    assert_eq!(gained, Vec::from_iter((1..=50).map(|n| (n * 500).to_string())));
    assert_eq!(server.call("diff", json!({"goal": "n(X)", "from": "2"}))["lost_count"], 25_000);
}

#[test]
fn clauses_are_listed_with_their_sources_wherever_they_came_from() {
    for cells in ["200000", "0"] {
        let project = Project::new();
        let mut server = Client::start(project.command(&["serve"]).env("HORNBOX_ASSERTED_CELLS", cells));
        load(&project, &mut server, "policy.pl", POLICY);
        load(&project, &mut server, "rate.csv", "day,rate\n1,5\n2,6\n3,7\n");
        server.call("remember", json!({"clauses": "note(old).", "source": "wiki"}));
        server.call("snapshot", json!({"name": "v1"}));
        assert_eq!(
            server.call("diff", json!({"from": "v1"})),
            json!({"status": "ok", "added_count": 0, "removed_count": 0, "more": false})
        );

        server.call("remember", json!({"clauses": "note(new).", "replace": "note(_)"}));
        assert_has(&server.call("diff", json!({"from": "v1"}))["removed"], &["note(old).", "wiki"]);
        load(&project, &mut server, "policy.pl", format!("% moved down\n{}", POLICY.replace("180", "160")));
        load(&project, &mut server, "rate.csv", "day,rate\n1,5\n2,9\n3,7\n");
        server.call("forget", json!({"pattern": "rate(3, _). claim(b, _)."}));
        let reply = server.call("diff", json!({"from": "v1"}));
        assert_eq!(each(&reply["added"], "text"), ["cap(160).", "note(new).", "rate(2, 9)."]);
        assert_eq!(
            each(&reply["removed"], "text"),
            ["cap(180).", "claim(b, 100).", "note(old).", "rate(2, 6).", "rate(3, 7)."]
        );
        assert_has(&reply["added"], &["policy.pl:2", "rate.csv:3"]);

        let proposal = server.call("diff", json!({"program": "cap(1).", "without": "rate(1, _)"}));
        assert_eq!(
            [each(&proposal["added"], "text"), each(&proposal["removed"], "text")],
            [["cap(1)."], ["rate(1, 5)."]]
        );
    }
}

#[test]
fn a_change_of_order_alone_is_not_passed_over() {
    let project = Project::new();
    let mut server = project.serve();
    load(&project, &mut server, "a.pl", "n(1). n(2).");
    load(&project, &mut server, "a.pl", "n(2). n(1).");
    assert_has(&server.call("diff", json!({"from": "1"}))["warnings"], &["another order", "n/1"]);
}

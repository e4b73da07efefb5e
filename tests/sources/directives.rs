//! Directives run under the limits, and none is skipped in silence.

use serde_json::json;

use super::{load, loaded};
use crate::support::{Project, assert_has};

#[test]
fn a_directive_that_goes_wrong_is_skipped_and_reported_ever_after() {
    let project = Project::new();
    project.write("hornbox.toml", "[limits]\ntimeout_ms = 1500");
    project.write(
        "a.pl",
        ":- assertz(n(1)).\n:- fail.\n:- throw(oops).\n:- assertz(n(2)), repeat, fail.\n:- halt.\n\
         :- initialization(assertz(n(3))).\n:- initialization(assertz(n(4)), main).",
    );
    let loaded = project.serve().call("load", json!({"path": "a.pl", "keep_going": true}));
    assert_has(&loaded["warnings"], &["a.pl:2", "a.pl:3", "a.pl:4"]);
    let mut server = project.serve();
    let reply = server.call("query", json!({"goal": "findall(_N, n(_N), X)"}));
    assert_eq!(reply["answers"][0]["X"], "[1,3]");
    assert_has(&reply["warnings"], &["a.pl:2"]);
    assert_has(&server.call("check", json!({}))["problems"], &["a.pl:2", "a.pl:3", "a.pl:4"]);
}

#[test]
fn a_directive_sees_the_clauses_from_before_its_file_in_any_process() {
    let project = Project::new();
    let mut server = project.serve();
    server.remember("n(1). n(2). n(3).");
    project.write("count.pl", ":- retract(n(3)) -> true ; true.\n:- aggregate_all(count, n(_), N), assertz(seen(N)).");
    load(&mut server, "count.pl");
    server.call("forget", json!({"pattern": "n(1)"}));
    assert_eq!(server.remember("n(4). n(3).")["added"], 2);
    for mut server in [server, project.serve()] {
        assert_eq!(server.values("seen(X) ; n(X)"), ["1", "2", "4", "3"]);
    }
}

#[test]
fn a_failing_unit_test_fails() {
    let (_project, mut server, _) =
        loaded(&[("a.plt", ":- begin_tests(a).\ntest(sum) :- 1 + 1 =:= 3.\n:- end_tests(a).")]);
    assert_eq!(server.call("query", json!({"goal": "run_tests"}))["status"], "false");
}

#[test]
fn no_accepted_write_leaves_its_memory_unusable() {
    let project = Project::new();
    let mut server = project.serve();
    server.call("remember", json!({"clauses": ":- op(700, xfx, likes).", "source": "syntax"}));
    project.write("a.pl", "ann likes tea.");
    load(&mut server, "a.pl");
    for removal in [json!({"source": "syntax"}), json!({"pattern": ":- op(_, _, likes)"})] {
        assert_has(server.refused("forget", removal).message, &["a.pl, line 1", "nothing was changed"]);
    }
    for clauses in ["n('a\\x202A\\b').", "M.area() := M.side.", ":- use_module(library('../..'))."] {
        server.raw("remember", json!({"clauses": clauses}));
        assert_eq!(project.serve().values("ann likes X"), ["tea"], "{clauses}");
    }
}

#[test]
fn the_past_has_the_knowledge_of_its_time() {
    let project = Project::local();
    let mut server = project.serve();
    let path = project.write(".hornbox/memories/default/knowledge.pl", ":- assertz(rate(1)).");
    server.remember("n(1).");
    let modified = path.metadata().unwrap().modified().unwrap();
    std::fs::write(&path, ":- assertz(rate(2)).").unwrap();
    std::fs::File::options().append(true).open(&path).unwrap().set_modified(modified).unwrap();
    assert_eq!(server.values("rate(X)"), ["2"]);
    server.call("snapshot", json!({"name": "two"}));
    std::fs::write(&path, "rate(3).").unwrap();
    for (at, rate) in [("1", "1"), ("two", "2")] {
        assert_eq!(server.values_of(json!({"goal": "rate(X)", "at": at})), [rate]);
    }
    server.remember("n(2).");
    assert_has(&server.call("restore", json!({"to": "1"}))["warnings"], &["knowledge.pl was different"]);
}

#[test]
fn a_file_that_loads_only_in_part_is_stored_only_on_request() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("main.pl", "rate(1).\n:- ensure_loaded(part).");
    for directive in ["set_up(rates)", "fail", "use_module(library(nowhere))", "initialization(fail)"] {
        project.write("part.pl", format!("a(1).\n:- {directive}.\n"));
        assert_has(server.refused("load", json!({"path": "main.pl"})).message, &["part.pl:2", "keep_going"]);
    }
    assert_eq!(server.call("load", json!({"path": "main.pl", "keep_going": true}))["revision"], 1);
    project.write("other.pl", "rate(2).");
    server.call("load", json!({"path": "other.pl"}));
    assert_eq!(server.values("rate(X)"), ["1", "2"]);
}

#[test]
fn no_goal_runs_on_a_knowledge_file_that_loaded_only_in_part() {
    let project = Project::local();
    project.write(".hornbox/memories/default/knowledge.pl", "rate(1).\n:- set_up(rates).");
    assert_has(project.serve().refused("query", json!({"goal": "rate(2)"})).message, &["knowledge.pl:2"]);
    assert_has(project.run(&["check"]).stdout, &["knowledge.pl:2", "skipped"]);
    assert_eq!(project.serve_with(&["--tools", "core,zpm"]).values("rate(X)"), ["1"]);
}

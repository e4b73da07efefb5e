//! Servers that share nothing but a database.

use std::thread;

use serde_json::json;

use super::member;
use crate::support::http::{HttpServer, reply, values_in};
use crate::support::{Project, assert_has, eventually};

/// With a folder and a cache of images that no other replica has used.
fn replica(shared: &Project) -> (HttpServer, Project) {
    let own = Project::local();
    (HttpServer::start(&own, &["--store", &shared.database().url(), "--root", "."]), own)
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_write_on_one_is_seen_by_the_next_call_to_another() {
    let project = Project::shared();
    let replicas = [replica(&project), replica(&project)];
    replicas[0].1.write("rules.pl", "double(X) :- n(N), X is 2 * N.\n");
    replicas[0].0.to("").call("load", json!({"path": "rules.pl"}));
    for number in 0..20 {
        let [writer, reader] = [number % 2, 1 - number % 2].map(|position| replicas[position].0.to(""));
        writer.call("remember", json!({"clauses": format!("n({number})."), "replace": "n(_)"}));
        assert_eq!(reader.values("double(X)"), [(2 * number).to_string()]);
    }
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_cursor_goes_on_at_another_as_of_its_revision_and_for_its_owner() {
    let project = Project::shared();
    project.output(&["remember", "n(1). n(2). n(3). n(4). n(5)."]);
    let [owner, other] = ["owner", "other"].map(|name| member(&project, name, &[("default", "write")]));
    let replicas = [replica(&project), replica(&project)];
    let mut page = replicas[0].0.to(&owner).call("query", json!({"goal": "n(X)", "limit": 2}));
    replicas[0].0.to(&other).call("forget", json!({"pattern": "n(3)"}));
    replicas[1].0.to(&other).refused("not_found", "query", json!({"cursor": page["cursor"]}));
    let mut all = values_in(&page);
    for (server, _) in replicas.iter().rev() {
        page = server.to(&owner).call("query", json!({"cursor": page["cursor"], "limit": 2}));
        all.extend(values_in(&page));
    }
    assert_eq!(all, ["1", "2", "3", "4", "5"]);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_goal_that_answers_otherwise_the_second_time_does_not_go_on() {
    let project = Project::shared();
    let replicas = [replica(&project), replica(&project)];
    let page = replicas[0].0.to("").call("query", json!({"goal": "between(1, 9, _), random(X)", "limit": 2}));
    let next = reply(replicas[1].0.to("").begin("query", json!({"cursor": page["cursor"]})));
    assert_eq!(next["status"], "error", "{next}");
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn an_older_protocol_needs_no_session() {
    let project = Project::shared();
    let replicas = [replica(&project), replica(&project)];
    assert_eq!(replicas[0].0.initialize(""), None);
    let params = json!({"name": "query", "arguments": {"goal": "X = 1"}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    assert_eq!(values_in(&reply(replicas[1].0.post("MCP-Protocol-Version: 2025-06-18\r\n", &call))), ["1"]);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn only_if_has_one_winner_among_replicas() {
    let project = Project::shared();
    project.output(&["remember", ":- dynamic taken/2."]);
    let replicas = [replica(&project), replica(&project), replica(&project)];
    for task in 0..5 {
        let claim = |who: usize| {
            let write =
                json!({"clauses": format!("taken({task}, {who})."), "only_if": format!("\\+ taken({task}, _)")});
            replicas[who % 3].0.to("").begin("remember", write)
        };
        let replies = Vec::from_iter(Vec::from_iter((0..9).map(claim)).into_iter().map(reply));
        assert_eq!(replies.iter().filter(|reply| reply["error"]["kind"] == "conflict").count(), 8, "{replies:?}");
        assert_eq!(replicas[0].0.to("").values(&format!("taken({task}, X)")).len(), 1);
    }
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_slow_write_holds_up_no_other_memory_and_is_seen_when_it_ends() {
    let project = Project::shared();
    project.output(&["memories", "create", "slow"]);
    project.output(&["remember", "n(0).", "--memory", "slow"]);
    let replicas = [replica(&project), replica(&project)];
    let [first, second] = [0, 1].map(|position| replicas[position].0.to(""));
    assert_eq!(second.values("slow:n(X)"), ["0"]);
    let slow = first.begin("remember", json!({"memory": "slow", "clauses": "n(1).", "only_if": "sleep(4)"}));
    eventually(|| first.server.get("/metrics", "").contains("hornbox_running_calls 1"));
    let quick = thread::scope(|scope| {
        let here = scope.spawn(|| first.remember("n(2)."));
        [second.remember("n(3)."), here.join().unwrap()]
    });
    let last = reply(slow)["revision"].as_u64();
    assert!(quick.iter().all(|reply| reply["revision"].as_u64() < last), "{quick:?}");
    assert_eq!(second.values("slow:n(X)"), ["0", "1"]);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_replicas_knowledge_file_is_not_read_and_the_reply_says_so() {
    let project = Project::shared();
    project.write(".hornbox/memories/default/knowledge.pl", "n(local).\n");
    let mut server = project.serve();
    server.remember("n(shared).");
    let reply = server.call("query", json!({"goal": "n(X)"}));
    assert_eq!(values_in(&reply), ["shared"]);
    assert_has(&reply["warnings"], &["knowledge.pl"]);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_purge_reaches_every_replica_and_the_databases_files() {
    let project = Project::shared();
    project.write("people.csv", "name,city\nquillfeather,Oslo\nal,Rome\n");
    project.output(&["load", "people.csv"]);
    project.output(&["remember", "vip(quillfeather). vip(al)."]);
    let (server, _folder) = replica(&project);
    let page = server.to("").call("query", json!({"goal": "member(X, [1, quillfeather]) ; vip(X)", "limit": 1}));
    let in_files = || {
        project.database().sql("CHECKPOINT");
        project.database().sql(
            "SELECT count(*) FROM pg_class WHERE relnamespace = 'hornbox'::regnamespace AND relkind IN ('r', 'i')
             AND position('quillfeather' IN pg_read_binary_file(pg_relation_filepath(oid))) > 0",
        )
    };
    assert_ne!(in_files(), "0");
    let elsewhere = Project::shared();
    thread::scope(|scope| {
        scope.spawn(|| elsewhere.database().sql("SELECT txid_current(), pg_sleep(3)"));
        let writers =
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
        eventually(|| elsewhere.database().sql(writers) == "1");
        // Another test's transaction may outlast a purge's patience.
        eventually(|| project.run(&["purge", "--mentioning", "quillfeather", "--yes"]).code == 0);
    });
    assert_eq!(in_files(), "0");
    assert_eq!(server.to("").values("vip(X) ; people(X, _)"), ["al", "al"]);
    assert_has(server.to("").refused("conflict", "query", json!({"cursor": page["cursor"]})), &["purged"]);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_file_is_one_source_from_any_replicas_folder() {
    let project = Project::shared();
    for rate in [10, 20] {
        let own = Project::local();
        std::fs::remove_dir(own.path(".hornbox")).unwrap();
        own.write("rate.pl", format!("rate({rate}).\n"));
        own.output(&["load", "rate.pl", "--store", &project.database().url()]);
    }
    assert_eq!(project.serve().values("rate(X)"), ["20"]);
}

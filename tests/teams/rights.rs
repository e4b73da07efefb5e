//! Tokens and grants.

use serde_json::json;

use super::member;
use crate::support::http::{HttpServer, response};
use crate::support::{Project, assert_has};

#[test]
fn once_a_token_exists_every_call_needs_one_and_a_revocation_counts_at_once() {
    let project = Project::new();
    let servers = [HttpServer::start(&project, &[]), HttpServer::start(&project, &[])];
    servers[0].to("").remember("n(1).");
    let token = member(&project, "bot", &[("*", "read")]);
    let status = |server: &HttpServer, token| server.to(token).request("tools/list", json!({}))[9..12].to_owned();
    for server in &servers {
        assert_eq!([status(server, ""), status(server, &token[..30]), status(server, &token)], ["401", "401", "200"]);
        assert_eq!(server.to(&token).values("n(X)"), ["1"]);
    }
    project.output(&["grant", "bot", "default", "none"]);
    servers[1].to(&token).refused("permission", "query", json!({"goal": "n(X)"}));
    project.output(&["token", "revoke", "bot"]);
    // Revoking the last token does not open the server again.
    servers.iter().for_each(|server| assert_eq!([status(server, ""), status(server, &token)], ["401", "401"]));
}

#[test]
fn only_the_hash_of_a_token_is_kept() {
    let project = Project::local();
    let token = member(&project, "bot", &[("default", "write")]);
    assert_has(project.run(&["token", "create", "bot"]).stderr, &["has a token"]);
    let listed = project.output(&["token", "list"]);
    assert_has(&listed, &["bot", "write default"]);
    project.output(&["backup", "copy.db"]);
    let kept = [listed.into_bytes(), std::fs::read(project.path("copy.db")).unwrap()].concat();
    assert!(!String::from_utf8_lossy(&kept).contains(&token[4..]));
}

#[test]
fn a_reader_changes_nothing_by_any_tool() {
    let project = Project::new();
    project.write("more.pl", "n(3).\n");
    project.output(&["remember", "n(1).", "--source", "census"]);
    let token = member(&project, "reader", &[("default", "read")]);
    let server = HttpServer::start(&project, &["--tools", "core,zpm"]);
    let before = project.output(&["history"]);
    for (tool, arguments) in [
        ("remember", json!({"clauses": "n(2)."})),
        ("forget", json!({"pattern": "n(_)"})),
        ("forget", json!({"source": "census"})),
        ("load", json!({"path": "more.pl"})),
        ("snapshot", json!({"name": "mine"})),
        ("restore", json!({"to": "0"})),
        ("save_answers", json!({"goal": "n(X)", "name": "n.csv"})),
    ] {
        server.to(&token).refused("permission", tool, arguments);
    }
    for (tool, arguments) in [("remember_fact", json!({"fact": "n(2)"})), ("forget_fact", json!({"fact": "n(1)"}))] {
        assert_has(response(server.to(&token).begin(tool, arguments)), &["read-only"]);
    }
    assert_eq!(project.output(&["history"]), before);
    assert_eq!(server.to(&token).values("n(X)"), ["1"]);
}

#[test]
fn only_an_admin_creates_mounts_and_unmounts() {
    let project = Project::new();
    let (writer, admin) =
        (member(&project, "writer", &[("*", "write")]), project.output(&["token", "create", "boss", "--admin"]));
    let server = HttpServer::start(&project, &[]);
    for action in ["create", "unmount", "mount"] {
        server.to(&writer).refused("permission", "memories", json!({"action": action, "name": "team"}));
        server.to(&admin).call("memories", json!({"action": action, "name": "team"}));
    }
    server.to(&writer).call("remember", json!({"memory": "team", "clauses": "n(1)."}));
    assert_eq!(server.to(&admin).values("team:n(X)"), ["1"]);
}

#[test]
fn a_cursor_is_its_owners_and_lasts_only_while_they_may_read() {
    let project = Project::new();
    project.output(&["remember", "n(1). n(2). n(3)."]);
    let [owner, other] = ["owner", "other"].map(|name| member(&project, name, &[("default", "read")]));
    let server = HttpServer::start(&project, &[]);
    let next = json!({"cursor": server.to(&owner).call("query", json!({"goal": "n(X)", "limit": 1}))["cursor"]});
    server.to(&other).refused("not_found", "query", next.clone());
    assert_eq!(server.to(&owner).call("query", next.clone())["answers"][0]["X"], "2");
    project.output(&["grant", "owner", "default", "none"]);
    server.to(&owner).refused("permission", "query", next);
}

#[test]
fn a_session_is_its_owners() {
    let project = Project::local();
    let [owner, other] = ["owner", "other"].map(|name| member(&project, name, &[("default", "read")]));
    let server = HttpServer::start(&project, &[]);
    let session = server.initialize(&server.to(&owner).headers()).unwrap();
    let ping = |token| {
        let headers = server.to(token).headers() + &session;
        response(server.post(&headers, &json!({"jsonrpc": "2.0", "id": 1, "method": "ping"})))
    };
    assert_has(ping(&owner), &["200 OK"]);
    assert_has(ping(&other), &["404", "no such session of yours"]);
}

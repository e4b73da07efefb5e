//! A database that goes away, behind a relay that the test controls.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::json;

use super::member;
use crate::support::http::HttpServer;
use crate::support::{Project, assert_has, eventually};

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Up,
    Cut,
    /// It takes everything and passes nothing on.
    Silent,
    CutBeforeCommit,
    CutAfterCommit,
}

struct Relay {
    link: Arc<Mutex<Link>>,
    url: String,
}

impl Relay {
    fn to(project: &Project) -> Self {
        let url = project.database().url();
        let port = url.parse::<axum::http::Uri>().unwrap().port_u16().unwrap();
        let (database, listener) = (("127.0.0.1", port), TcpListener::bind("127.0.0.1:0").unwrap());
        let url = url.replace(&format!("localhost:{port}"), &listener.local_addr().unwrap().to_string());
        let relay = Self { link: Arc::new(Mutex::new(Link::Up)), url: format!("{url}?sslmode=disable") };
        let link = relay.link.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let ends = [client, TcpStream::connect(database).unwrap()];
                for from in 0..2 {
                    let (link, [from, to]) = (link.clone(), [from, 1 - from].map(|end| ends[end].try_clone().unwrap()));
                    thread::spawn(move || pass_on(from, to, &link));
                }
            }
        });
        relay
    }

    fn set(&self, link: Link) {
        *self.link.lock().unwrap() = link;
    }
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, link: &Mutex<Link>) {
    let mut buffer = [0; 1 << 16];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        // The message `Q` asks for the commit, and `C` says that it is done.
        let is_commit = |kind: u8| buffer[..length].starts_with(&[&[kind], &b"\0\0\0\x0bCOMMIT"[..]].concat());
        let link = *link.lock().unwrap();
        match link {
            Link::Cut => break,
            Link::CutBeforeCommit if is_commit(b'Q') => break,
            Link::CutAfterCommit if is_commit(b'C') => break,
            Link::Silent => {}
            _ => drop(to.write_all(&buffer[..length])),
        }
    }
    drop([from, to].map(|end| end.shutdown(Shutdown::Both)));
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_replica_without_its_database_gives_no_stale_answer_and_recovers() {
    let project = Project::shared();
    let (relay, token) = (Relay::to(&project), member(&project, "bot", &[("default", "write")]));
    relay.set(Link::Cut);
    let server = HttpServer::start(&project, &["--store", &relay.url]);
    let mut lone = project.serve_with(&["--store", &relay.url]);
    for (number, outage) in [Link::Cut, Link::Cut, Link::Silent].into_iter().enumerate() {
        relay.set(outage);
        project.output(&["remember", &format!("n({number})."), "--replace", "n(_)"]);
        server.to(&token).refused("storage", "query", json!({"goal": "n(X)"}));
        server.to(&token).refused("storage", "remember", json!({"clauses": "n(lost)."}));
        assert_eq!(lone.refused("query", json!({"goal": "n(X)"})).kind, "storage");
        assert_has(server.get("/readyz", "") + &server.get("/healthz", ""), &["503", "alive"]);
        relay.set(Link::Up);
        eventually(|| server.get("/readyz", "").contains("200 OK"));
        assert_eq!(server.to(&token).values("n(X)"), [number.to_string()]);
        eventually(|| lone.raw("query", json!({"goal": "n(X)"}))["isError"] == false);
        assert_eq!(lone.values("n(X)"), [number.to_string()]);
    }
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/with-postgres"]
fn a_write_in_doubt_says_so_and_can_be_sent_again() {
    let project = Project::shared();
    let relay = Relay::to(&project);
    let mut server = project.serve_with(&["--store", &relay.url]);
    server.remember("n(0).");
    for (link, fact, added_again) in [(Link::CutBeforeCommit, "n(1).", 1), (Link::CutAfterCommit, "n(2).", 0)] {
        relay.set(link);
        let refusal = server.refused("remember", json!({"clauses": fact}));
        assert_eq!(refusal.kind, "storage");
        assert_has(refusal.message, &["in doubt", "send it again"]);
        relay.set(Link::Up);
        assert_eq!(server.remember(fact)["added"], added_again);
    }
    assert_eq!(server.values("n(X)"), ["0", "1", "2"]);
}

//! Tables: how files are read and typed, goals on their rows, and answers that go out as one.

mod columns;
mod formats;
mod reading;
mod saving;
mod served;
mod shared;
mod typing;

use serde_json::{Value, json};

use crate::support::{Client, Project};

/// A server that serves every table from the host, however small it is.
fn serving_all(project: &Project) -> Client {
    Client::start(project.command(&["serve"]).env("HORNBOX_ASSERTED_CELLS", "0"))
}

/// Writes a file and loads it as `t`, with these further arguments.
fn load_as_t(project: &Project, server: &mut Client, name: &str, content: impl AsRef<[u8]>, more: Value) -> Value {
    project.write(name, content);
    server.call("load", arguments(name, more))
}

fn arguments(path: &str, mut more: Value) -> Value {
    (more["path"], more["predicate"]) = (json!(path), json!("t"));
    more
}

/// All the facts of `t`, whatever their arity, with a space between them.
fn facts(server: &mut Client) -> String {
    server.values("between(1, 9, _N), current_predicate(t/_N), functor(X, t, _N), X").join(" ")
}

/// The facts that a file gives by itself, and the reply to loading it.
fn read_alone(
    project: &Project,
    server: &mut Client,
    name: &str,
    content: impl AsRef<[u8]>,
    more: Value,
) -> (String, Value) {
    let reply = load_as_t(project, server, name, content, more);
    let facts = facts(server);
    server.call("forget", json!({"source": name}));
    (facts, reply)
}

//! Tables: how files are read and typed, goals on their rows, and answers that go out as one.

mod columns;
mod formats;
mod framing;
mod reading;
mod saving;
mod second_loads;
mod served;
mod shared;
mod typing;
mod workbooks;

use std::io::{Cursor, Write};

use regex_lite::Regex;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::support::{Client, Project};

/// A server that serves every table from the host, however small it is.
pub fn serving_all(project: &Project) -> Client {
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

/// Each argument that a refusal offers, as a caller would send it.
fn settled(refusal: &str) -> Vec<Value> {
    let offer = Regex::new(r#"pass `(\w+)` as ("[^"]*"|\w+)"#).unwrap();
    offer
        .captures_iter(refusal)
        .map(|found| json!({&found[1]: serde_json::from_str::<Value>(&found[2]).unwrap()}))
        .collect()
}

fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, SimpleFileOptions::default().compression_level(Some(3))).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

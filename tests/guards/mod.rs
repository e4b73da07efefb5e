//! Safe change: what guards a write, and the tools that review, undo and erase one.

mod conditions;
mod diff;
mod erasing;
mod exact;
mod integrity;
mod search;
mod shapes;
mod syncing;
mod testing;
mod undo;

use serde_json::Value;

use crate::support::{Client, Project};

const POLICY: &str = "cap(180).
claim(a, 170). claim(b, 100). claim(c, 190).
paid(C) :- claim(C, N), cap(M), N =< M.
unused(C) :- claim(C, 0).
";

fn load(project: &Project, server: &mut Client, name: &str, content: impl AsRef<[u8]>) -> Value {
    project.write(name, content);
    server.call("load", serde_json::json!({"path": name}))
}

/// The field `name` of each item of a list that a reply may have left out.
fn each(list: &Value, name: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| item[name].as_str().unwrap().to_owned()).collect()
}

//! Files, folders and globs as the sources of a memory.

mod directives;
mod folders;
mod images;
mod loading;
mod modules;
mod native;

use serde_json::{Value, json};

use crate::support::{Client, Project};

fn load(server: &mut Client, path: &str) -> Value {
    server.call("load", json!({"path": path}))
}

/// Writes the files, and loads the first.
fn loaded(files: &[(&str, &str)]) -> (Project, Client, Value) {
    let project = Project::new();
    for (name, text) in files {
        project.write(name, text);
    }
    let mut server = project.serve();
    let reply = load(&mut server, files[0].0);
    (project, server, reply)
}

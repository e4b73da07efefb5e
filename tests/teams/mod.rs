//! One project for many people: a shared store, replicas, authors, rights, and running the server.

mod authors;
mod connecting;
mod copying;
mod leaks;
mod outages;
mod postgres;
mod replicas;
mod rights;
mod running;

use crate::support::Project;

/// Makes a token with grants such as `("default", "read")`, and returns it.
fn member(project: &Project, name: &str, grants: &[(&str, &str)]) -> String {
    let token = project.output(&["token", "create", name]);
    grants.iter().for_each(|(memory, access)| drop(project.output(&["grant", name, memory, access])));
    token
}

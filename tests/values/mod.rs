//! Money, dates and missing cells, with default settings.

mod arithmetic;
mod decimals;
mod joins;
mod missing;
mod rounding;

use serde_json::json;

use crate::support::{Client, Project};

fn load(project: &Project, server: &mut Client, name: &str, content: &str) {
    project.write(name, content);
    server.call("load", json!({"path": name}));
}

/// Runs `check` where these files' tables are asserted, and again where they are served.
fn on_both_kinds_of_table(files: &[(&str, &str)], check: impl Fn(&mut Client)) {
    for cells in ["1000000", "0"] {
        let project = Project::new();
        let mut server = Client::start(project.command(&["serve"]).env("HORNBOX_ASSERTED_CELLS", cells));
        for (name, content) in files {
            load(&project, &mut server, name, content);
        }
        check(&mut server);
    }
}

/// Each goal comes with its values of X, with a space between them.
#[track_caller]
fn assert_values(server: &mut Client, cases: &[(&str, &str)]) {
    let found: Vec<_> = cases.iter().map(|(goal, _)| (*goal, server.values(goal).join(" "))).collect();
    let wrong: Vec<_> = found.iter().zip(cases).filter(|(found, case)| found.1 != case.1).collect();
    assert!(wrong.is_empty(), "found, and expected: {wrong:#?}");
}

#[track_caller]
fn refusal(server: &mut Client, goal: &str) -> String {
    server.refused("query", json!({"goal": goal})).message
}

#[track_caller]
fn hints(server: &mut Client, goal: &str) -> String {
    server.call("query", json!({"goal": goal}))["hints"].to_string()
}

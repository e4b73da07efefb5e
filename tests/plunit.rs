//! Runs each file of `prolog/tests` inside the guest.

use std::fs;

use serde_json::json;

use crate::support::{Project, repository};

#[test]
fn the_runtime_passes_its_own_tests_with_no_warning() {
    let mut server = Project::new().serve();
    let paths = fs::read_dir(repository("prolog/tests")).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "plt")) {
        let program = fs::read_to_string(&path).unwrap();
        let goal =
            "set_test_options([format(log)]), run_tests(all, [summary(_Summary)]), get_dict(passed, _Summary, X)";
        let reply = server.call("query", json!({"goal": goal, "program": program}));
        let written = program.lines().filter(|line| line.starts_with("test(")).count();
        let report = format!("{}\n{}", path.display(), reply["output"].as_str().unwrap_or_default());
        assert_eq!(reply["answers"], json!([{"X": written.to_string()}]), "{report}");
        assert!(!report.contains("Warning"), "{report}");
        assert!(!reply["warnings"].to_string().contains("singleton"), "{report}\n{}", reply["warnings"]);
    }
}

#[test]
fn the_runtime_calls_no_undefined_predicate() {
    let goal = "use_module(library(check)), list_undefined([module_class([user])])";
    let reply = Project::new().serve().call("query", json!({"goal": goal, "timeout_ms": 50_000}));
    assert_eq!(reply.get("output"), None, "{}", reply["output"].as_str().unwrap());
}

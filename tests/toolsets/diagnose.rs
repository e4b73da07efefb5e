use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{Project, assert_has};

#[test]
fn each_tool_works_on_facts_that_persist() {
    let project = Project::new();
    let odd = "API \"v2\"'), halt, (";
    let mut server = project.serve_with(&["--tools", "diagnose"]);
    for (service, needed) in [("web", odd), (odd, "db"), ("db", odd), ("web", "cache"), ("web", "cache")] {
        server.call("assert_dependency", json!({"service": service, "depends_on": needed}));
    }
    server.call("assert_error", json!({"service": "web", "symptom": "500_error"}));
    server.call("assert_error", json!({"service": "db", "symptom": "Disk Full"}));

    let mut server = project.serve_with(&["--tools", "core,diagnose"]);
    let found = server.call("find_root_causes", json!({"service": "web", "format": "mermaid"}));
    assert_eq!(found["root_causes"], json!([{"symptom": "Disk Full", "path": ["web", odd, "db"]}]));
    assert_has(&found["mermaid"], &["db (root cause, Disk Full)", ":::cause", "#34;v2#34;"]);
    assert_eq!(
        server.call("suggest_checks", json!({"service": "web"}))["suggested_checks"],
        json!([odd, "cache", "db"])
    );
    let cut = server.call("impact_analysis", json!({"service": "db", "limit": 1}));
    assert_eq!(cut, json!({"service": "db", "affected": [odd], "truncated": true}));
    let cycles = server.call("check_cycles", json!({"service": "db"}));
    assert_eq!(cycles, json!({"service": "db", "has_cycle": true, "cycles": [["db", odd, "db"]]}));
    assert_eq!(server.values_of(json!({"query": "has_cycle(X), X == db"})), ["db"]);
    assert_has(
        server.call("explain", json!({"goal": "root_cause(web, _, _)"})),
        &["depends(web, ", "error(db, 'Disk Full')"],
    );
    assert_eq!(
        server.call("schema", json!({}))["predicates"].as_array().unwrap().len(),
        2,
        "the rules are never stored"
    );

    assert_eq!(server.call("resolve_error", json!({"service": "db"}))["removed"], 1);
    assert_eq!(server.call("retract_dependency", json!({"service": "web", "depends_on": "cache"}))["removed"], 1);
    assert_has(project.run(&["find-root-causes", "web"]).stdout, &["500_error"]);
    assert_eq!(server.call("get_status", json!({}))["services"], json!(["web", odd, "db"]));
    server.call("clear_session", json!({}));
    assert_eq!(server.call("get_status", json!({})), json!({"services": [], "dependencies": [], "errors": []}));
}

#[test]
fn roots_of_random_graphs_are_those_of_the_definition() {
    const SIZE: usize = 9;
    let mut server = Project::new().serve_with(&["--tools", "diagnose"]);
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let edges: Vec<(usize, usize)> = (0..13).map(|_| (random.usize(..SIZE), random.usize(..SIZE))).collect();
        let failing: BTreeSet<usize> = (0..3).map(|_| random.usize(..SIZE)).collect();
        let below = |start: usize| {
            (0..SIZE).fold(BTreeSet::from([start]), |seen, _| {
                edges
                    .iter()
                    .filter(|edge| seen.contains(&edge.0))
                    .map(|edge| edge.1)
                    .chain(seen.iter().copied())
                    .collect()
            })
        };
        let is_root = |root: &&usize| below(**root).intersection(&failing).all(|other| below(*other).contains(root));
        let expected: Vec<String> = below(0).intersection(&failing).filter(is_root).map(usize::to_string).collect();
        let facts = edges.iter().map(|(from, to)| format!("depends({from}, {to}). "));
        let program: String =
            facts.chain(failing.iter().map(|service| format!("error({service}, {service}). "))).collect();
        assert_eq!(
            server.values_of(json!({"goal": "root_cause(0, X, _)", "program": program})),
            expected,
            "seed {seed}"
        );
    }
}

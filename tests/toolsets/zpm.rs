use serde_json::json;

use super::{parsed, text};
use crate::support::{Client, Project, assert_has};

fn serve(project: &Project) -> Client {
    project.serve_with(&["--tools", "zpm"])
}

#[test]
fn each_tool_gives_zpms_text() {
    let mut server = serve(&Project::new());
    for (tool, arguments, start) in [
        ("echo", json!({"message": "hi"}), "hi"),
        ("echo", json!({}), "!InvalidArguments"),
        ("remember_fact", json!({"fact": "s(a, 1)."}), "Asserted: s(a, 1)."),
        ("remember_fact", json!({"fact": ""}), "!Fact must not be empty"),
        ("remember_fact", json!({"fact": "s("}), "!Failed to assert: s(\nSyntax error"),
        (
            "define_rule",
            json!({"head": "integrity_violation(big(K, 'V'))", "body": "s(K, N), N > 2"}),
            "Asserted: integrity_violation(",
        ),
        ("update_fact", json!({"old_fact": "s(a, _)", "new_fact": "s(a, 2)"}), "Updated: s(a, 2)"),
        ("update_fact", json!({"old_fact": "s(z, _)", "new_fact": "s(z, 2)"}), "!No matching clause for: s(z, _)"),
        ("upsert_fact", json!({"fact": "s(a, 3)"}), "Upserted: s(a, 3)"),
        ("upsert_fact", json!({"fact": "s(a, 4) :- b"}), "!fact must not contain rule syntax"),
        (
            "query_logic",
            json!({"goal": "s(K, N), T = f([\"x\"], U)"}),
            r#"[{"K":"a","N":3,"T":{"functor":"f","args":[["x"],"_A"]},"U":"_A"}]"#,
        ),
        ("query_logic", json!({"goal": "nonesuch"}), "!Query execution failed\nUnknown predicate"),
        ("verify_consistency", json!({}), r#"{"violations":["big(a,V)"]}"#),
        ("verify_consistency", json!({"scope": "none"}), r#"{"violations":[]}"#),
        (
            "explain_why",
            json!({"fact": "integrity_violation(_)", "max_depth": 1}),
            r#"{"goal":"integrity_violation(_)","proven":true,"children":[{"goal":"s(a, 3)","proven":true,"children":"truncated"},{"goal":">(3, 2)""#,
        ),
        (
            "explain_why",
            json!({"fact": "s(b, _)", "max_depth": -1}),
            r#"{"goal":"s(b, _)","proven":false,"children":[]}"#,
        ),
        ("save_snapshot", json!({"name": "1"}), "Snapshot '1' saved successfully."),
        (
            "assume_fact",
            json!({"fact": "s(a, 3)", "assumption": "plan_a"}),
            "Assumed: s(a, 3) under assumption 'plan_a'",
        ),
        ("assume_fact", json!({"fact": "s(b, 0)", "assumption": "plan_b"}), "Assumed"),
        (
            "get_belief_status",
            json!({"fact": "s(b, 0)"}),
            r#"{"status":"in","justifications":["plan_b"],"source":"unknown"}"#,
        ),
        ("get_justification", json!({"assumption": "plan_b"}), r#"["s(b, 0)"]"#),
        ("list_assumptions", json!({}), r#"["plan_a","plan_b"]"#),
        ("retract_assumption", json!({"assumption": "plan_a"}), "Retracted assumption 'plan_a': 0 fact(s) removed"),
        ("retract_assumption", json!({"assumption": "plan_a"}), "!Unknown assumption 'plan_a'"),
        ("retract_assumptions", json!({"pattern": "p*_?"}), "Retracted pattern 'p*_?': 1 assumption(s) removed"),
        ("forget_fact", json!({"fact": "s(_, _)"}), "Retracted: s(_, _)"),
        ("forget_fact", json!({"fact": "s(_, _)"}), "!No matching clause for: s(_, _)"),
        ("clear_context", json!({"category": "integrity_violation(_)"}), "Cleared: integrity_violation(_)"),
        ("get_knowledge_schema", json!({}), r#"{"predicates":[],"total":0}"#),
        ("restore_snapshot", json!({"name": "1.pl"}), "Snapshot '1.pl' restored successfully."),
        ("restore_snapshot", json!({"name": "typo"}), "!ExecutionFailed"),
        ("list_snapshots", json!({}), "Snapshots: [1.pl]"),
        ("get_persistence_status", json!({}), "status: active\ndir: "),
        (
            "get_kb_overview",
            json!({"sample_size": 0}),
            r#"{"predicates":[{"functor":"integrity_violation","arity":1,"kind":"rule","count":1,"samples":[]}"#,
        ),
        ("create_memory", json!({"name": "notes"}), "Memory created: notes"),
        ("create_memory", json!({"name": "notes"}), "!Memory already exists: notes"),
        ("remember_fact", json!({"fact": "n(1)", "memory": "notes"}), "Asserted"),
        ("query_logic", json!({"goal": "notes:n(X), n(Y)"}), r#"[{"X":1,"Y":1}]"#),
        ("query_logic", json!({"goal": "notes:n(X), s(Y, _X)"}), r#"[{"X":1,"Y":"a","_X":3}]"#),
        ("mount_memory", json!({"name": "notes", "mode": "ro"}), "Memory mounted: notes (ro)"),
        ("remember_fact", json!({"fact": "n(2)", "memory": "notes"}), "!Memory is read-only"),
        ("list_memories", json!({}), "default (scope=project, mode=rw, mounted=true), notes (scope=project, mode=ro"),
        ("unmount_memory", json!({"name": "notes"}), "Memory unmounted: notes"),
        ("query_logic", json!({"goal": "n(X)", "memory": "notes"}), "!Memory not mounted: notes"),
    ] {
        let said = text(&mut server, tool, arguments.clone());
        assert!(said.starts_with(start), "{tool} {arguments}: {said}");
    }
    assert_has(&server.raw("query_logic", json!({"goal": "repeat"}))["content"][1], &["Cut off"]);
}

#[test]
fn tracing_ends_on_left_recursion_and_cycles() {
    let project = Project::new();
    project.run(&[
        "remember",
        "path(X, Y) :- path(X, Z), edge(Z, Y). path(X, Y) :- edge(X, Y). edge(a, b). edge(b, a). edge(c, a).",
    ]);
    assert_eq!(parsed(&mut serve(&project), "trace_dependency", json!({"start_node": "b"})), json!(["a", "b", "c"]));
}

#[test]
fn renaming_rewrites_calls_and_keeps_order_data_and_supports() {
    let project = Project::new();
    project.run(&[
        "remember",
        ":- table old/1. old(1). r(X) :- findall(Y, old(Y), [X|_]). r(old(data)). r(X) :- maplist(old, [X]), X > 1.",
    ]);
    project.run(&["remember", "old(2).", "--assumption", "guess"]);
    project.run(&["memory", "create", "--name", "other"]);
    project.run(&["define-rule", "far(X)", "--body", "default:old(X)", "--memory", "other"]);
    let mut server = serve(&project);
    let found = parsed(&mut server, "find_predicate_references", json!({"functor": "old"}));
    let counts = ["rules", "facts_referenced_in_assumptions", "cross_memory_refs"]
        .map(|list| found[list].as_array().unwrap().len());
    assert_eq!((counts, &found["direct_facts_count"]), ([2, 1, 1], &json!(2)));

    let dry =
        parsed(&mut server, "rename_predicate", json!({"old_functor": "old", "new_functor": "new", "dry_run": true}));
    assert_eq!((&dry["renamed_facts"], &dry["warnings"][0]["memory"]), (&json!(2), &json!("other")));
    assert_has(
        text(&mut server, "rename_predicate", json!({"old_functor": "old", "new_functor": "r"})),
        &["collision"],
    );
    parsed(
        &mut server,
        "rename_predicate",
        json!({"old_functor": "old", "new_functor": "new", "propagate_cross_memory_refs": true}),
    );
    let exported = project.run(&["export"]).stdout;
    assert_has(
        &exported,
        &["table new/1", "new(2). % assuming guess", "new(_B), [_A|_]).\nr(old(data)).\nr(_A):-maplist(new,"],
    );
    assert_eq!(project.run(&["query-logic", "--goal", "other:far(2)", "--format", "json"]).stdout, "[\"[{}]\"]\n");
    let failed = project.run(&["forget-fact", "--fact", "old(1)"]);
    assert_eq!((failed.code, &*failed.stdout), (1, "ERROR: No matching clause for: old(1)\n"));
}

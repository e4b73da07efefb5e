//! `schema` and `export`.

use serde_json::json;

use crate::support::{Project, assert_has};

const FAMILY: &str = "% The file's own title.\n\n:- op(700, xfx, knows).\n:- dynamic banned/1.\n\n\
    %! parent(Parent, Child)\n%  By birth.\n\nparent(tom, bob). % not a doc\n\
    parent(bob,ann).\nparent(ann, 'Zoë').\n/* Two steps. */\ngrand(Old, Young) :-\n    parent(Old, Mid), parent(Mid, Young).\n\
    tom knows bob. % nor this\nsign(+).\n";

#[test]
fn predicates_come_with_counts_docs_and_examples() {
    let project = Project::new();
    project.write("family.pl", FAMILY);
    let mut server = project.serve();
    server.call("load", json!({"path": "family.pl"}));
    server.call("remember", json!({"clauses": "parent(tom, bob)", "assumption": "rumour"}));
    let expected = json!([
        {"name": "banned", "arity": 1, "type": "fact", "count": 0},
        {"name": "grand", "arity": 2, "type": "rule", "count": 1, "doc": "Two steps.",
         "examples": ["grand(Old, Young) :-\n    parent(Old, Mid), parent(Mid, Young)."]},
        {"name": "knows", "arity": 2, "type": "fact", "count": 1, "examples": ["tom knows bob."]},
        {"name": "parent", "arity": 2, "type": "fact", "count": 3, "doc": "parent(Parent, Child) By birth.",
         "examples": ["parent(tom, bob).", "parent(bob,ann)."]},
        {"name": "sign", "arity": 1, "type": "fact", "count": 1, "examples": ["sign(+)."]},
    ]);
    let schema = server.call("schema", json!({}));
    assert_eq!(schema["predicates"], expected);
    assert_eq!((&schema["sources"], &schema["assumptions"]), (&json!(["family.pl"]), &json!(["rumour"])));
    let first = &server.call("schema", json!({"predicate": "parent/2"}))["clauses"][0];
    assert_eq!(*first, json!({"text": "parent(tom, bob).", "sources": ["family.pl:9"], "assumptions": ["rumour"]}));
    assert_has(server.refused("schema", json!({"predicate": "parnet"})).message, &["parent/2"]);
}

#[test]
fn pages_stay_on_the_revision_where_they_began() {
    let mut server = Project::new().serve();
    server.remember(&(0..450).map(|number| format!("n({number}). p{number:03}. ")).collect::<String>());
    for (arguments, list, total) in [(json!({}), "predicates", 451), (json!({"predicate": "n"}), "clauses", 450)] {
        let (mut page, mut seen) = (server.call("schema", arguments), 0);
        server.call("restore", json!({"to": "0"}));
        loop {
            assert!(page.to_string().len() < 16_000);
            seen += page[list].as_array().unwrap().len();
            let Some(cursor) = page.get("cursor") else { break };
            page = server.call("schema", json!({"cursor": cursor}));
        }
        assert_eq!(seen, total);
        server.call("restore", json!({"to": "1"}));
    }
}

#[test]
fn an_export_loads_back_as_the_same_export() {
    let project = Project::new();
    project
        .write("family.pl", FAMILY.to_owned() + ":- set_prolog_flag(double_quotes, codes).\nstarts(X) :- X = \"a\".\n");
    project.run(&["load", "family.pl"]);
    let exported = project.run(&["export"]).stdout;
    assert_has(&exported, &["%! Two steps.\ngrand(Old, Young) :-\n", "parent(bob, ann).", "[97]"]);

    let copy = Project::new();
    copy.write("copy.pl", &exported);
    copy.run(&["load", "copy.pl"]);
    assert_eq!(copy.run(&["export"]).stdout, exported);

    project.run(&["remember", "sign(-).", "--assumption", "maybe"]);
    assert_has(project.run(&["export"]).stdout, &["sign(-). % assuming maybe"]);
    assert_eq!(project.run(&["export", "--at", "1"]).stdout, exported);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    assert_has(Project::new().run(&["completions", "bash"]).stdout, &["remember", "--assumption"]);
}

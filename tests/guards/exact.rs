//! `export --exact` and `sync`.

use serde_json::json;

use super::load;
use crate::support::{Project, assert_has};

fn exported(project: &Project) -> String {
    let finished = project.run(&["export", "--exact"]);
    assert_eq!(finished.code, 0, "{}", finished.stderr);
    finished.stdout
}

fn sync(project: &Project, text: &str) -> String {
    project.write("kb.pl", text);
    let finished = project.run(&["sync", "kb.pl"]);
    finished.stdout + &finished.stderr
}

#[test]
fn a_copy_has_the_same_sources_assumptions_and_order() {
    let (project, copy) = (Project::new(), Project::new());
    let mut server = project.serve();
    server.remember(":- op(700, xfx, likes).\n% Who likes what.\nann likes 'Thé\\n%@ end'. n(0).");
    project.write("lib/part.pl", b":- encoding(iso_latin_1).\nn('\xe9').");
    load(&project, &mut server, "main.pl", "n(1).\r\n:- include(lib/part).\r\n%@ end\r\nn(2).");
    server.call(
        "remember",
        json!({"clauses": "n(3).\nbig(X) :-\n    n(X),  % not atoms\n    X > 2.", "source": "wiki \"x\""}),
    );
    load(
        &project,
        &mut server,
        "t.jsonl",
        "{\"id\": 1, \"v\": [1.5, \"a\"]}\n\n{\"id\": 2, \"v\": null}\n{\"id\": 3, \"v\": true}",
    );
    server.call("remember", json!({"clauses": "n(3). n(4).", "assumption": "guess"}));
    server.call("forget", json!({"pattern": "n(2). t(2, _)."}));

    let text = exported(&project);
    assert_has(sync(&copy, &text.replace('\n', "\r\n")), &["Revision 1:"]);
    assert_eq!(exported(&copy), text);
    let mut other = copy.serve();
    for (tool, arguments) in [
        ("query", json!({"goal": "n(X) ; t{v: X} ; ann likes X"})),
        ("explain", json!({"goal": "n(é), n(3), n(4), t(3, _)"})),
        ("schema", json!({"predicate": "likes"})),
        ("schema", json!({"predicate": "big"})),
    ] {
        assert_eq!(other.call(tool, arguments.clone()), server.call(tool, arguments));
    }
    for synced in [&project, &copy] {
        let history = synced.run(&["history"]).stdout;
        assert_has(sync(synced, &text), &["0 added", "0 removed"]);
        assert_eq!(synced.run(&["history"]).stdout, history);
    }
    other.call("forget", json!({"assumption": "guess"}));
    assert_eq!(other.values("n(X)"), ["0", "1", "é", "3"]);
}

#[test]
fn an_edited_file_is_taken_in_one_revision_and_a_bad_one_changes_nothing() {
    let project = Project::new();
    let mut server = project.serve();
    server.remember("n(1). n(2). n(3). integrity_violation(nine) :- n(9).\n:- enforce(integrity).");
    let text = exported(&project);
    assert_has(
        sync(&project, &text.replace("n(1).\nn(2).", "n(4).\nn(1).")),
        &["Revision 2: 1 added, 3 already there, 1 removed"],
    );
    for (edited, said) in [
        (text.replace("n(2).", "<<<<<<< HEAD"), "merge conflict"),
        (text.replace("n(2).", "n(2"), "kb.pl, line"),
        (text.replace("n(2).", "n(9)."), "nine"),
        (text.replace("n(2).", "n(2).  %@ {\"sauce\": \"x\"}"), "malformed"),
        (text.clone() + "%@ begin {\"path\": \"../up.pl\"}\n%@ end\n", "no . or .."),
        (project.run(&["export"]).stdout, "export --exact"),
        (String::new(), "export --exact"),
    ] {
        assert_has(sync(&project, &edited), &[said]);
    }
    assert_eq!(server.values("n(X)"), ["4", "1", "3"]);
}

#[test]
fn a_forget_is_not_laid_over_rows_that_a_merge_has_brought() {
    for (name, content) in [("task.csv", "id,state\nt1,open\n"), ("task.pl", "task(t1, open).\n")] {
        let project = Project::new();
        let mut server = project.serve();
        load(&project, &mut server, name, content);
        server.call("forget", json!({"pattern": "task(_, open)"}));
        let merged = exported(&project).replace("%@ end", "task(t9, open).\n%@ end");
        assert_has(sync(&project, &merged), &["another version of", name]);
    }
}

//! The tools as commands.

use serde_json::{Value, json};

use crate::support::{Project, assert_has};

#[test]
fn query_prints_as_a_toplevel_and_exits_by_truth() {
    let project = Project::new();
    for (goal, printed, code) in [
        (
            "member(X, [a, 'B c']), Y = f(X, (p :- q))",
            "X = a,\nY = f(a, (p:-q)) ;\nX = 'B c',\nY = f('B c', (p:-q)).\n",
            0,
        ),
        ("write(hi), dif(X, a)", "hi\ndif(X, a).\n", 0),
        ("X = (a, b)", "X = (a, b).\n", 0),
        ("true", "true.\n", 0),
        ("1 > 2", "false.\n", 1),
        ("undefined", "undefined.\n", 3),
        ("nonesuch", "", 2),
    ] {
        let finished = project.run(&["query", goal]);
        assert_eq!((&*finished.stdout, finished.code), (printed, code), "{goal}");
    }
    assert_has(project.run(&["query", "p("]).stderr, &["Syntax error", "^"]);
}

#[test]
fn the_limit_may_span_pages() {
    let finished = Project::new().run(&["query", "between(1, inf, X)", "--limit", "3000", "--json"]);
    let reply: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(reply["answers"].as_array().unwrap().len(), 3000);
    assert_eq!((&reply["more"], reply.get("cursor")), (&json!(true), None));
}

#[test]
fn a_program_comes_from_a_file_as_editors_save_it() {
    let project = Project::new();
    let utf16 = "\u{feff}p(é).\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    project.write("wide.pl", utf16.collect::<Vec<u8>>());
    project.write("marked.pl", "\u{feff}p(é).\r\n");
    project.write("latin.pl", b"a.\np(\xe9).");
    for file in ["wide.pl", "marked.pl"] {
        assert_eq!(project.run(&["query", "p(X)", "--program", file]).stdout, "X = é.\n");
    }
    assert_has(project.run(&["query", "p(X)", "--program", "latin.pl"]).stderr, &["latin.pl:2", "UTF-8"]);
    assert_eq!(project.run(&["query", "p(X)", "--program", "absent.pl"]).code, 2);
}

#[test]
fn escape_sequences_do_not_reach_the_terminal() {
    let finished = Project::new().run(&["query", r"write('\e[2J')"]);
    assert_eq!(finished.stdout, "\\u{1b}[2J\ntrue.\n");
}

#[test]
fn doctor_describes_the_installation_and_guest_writes_the_module() {
    let project = Project::local();
    assert_has(project.run(&["doctor"]).stdout, &["store.db", "swi-prolog  10.", "X = 42"]);
    project.run(&["guest", "--module", "guest.wasm"]);
    assert!(walrus::Module::from_file(project.path("guest.wasm")).unwrap().exports.get_func("boot").is_ok());
}

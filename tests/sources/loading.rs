//! `load` on Prolog files.

use serde_json::json;

use crate::support::{Project, assert_has, shared_cache};

#[test]
fn a_real_file_loads_with_its_header_operators_grammar_and_tables() {
    let project = Project::new();
    project.write("lib/words.pl", ":- set_prolog_flag(double_quotes, codes).\nword(\"ab\").\ngreeting --> \"hi\".");
    project.write("latin.pl", b":- encoding(iso_latin_1).\ntown('Z\xfcrich').");
    project.write(
        "main.pl",
        "#!/usr/bin/env swipl\n:- module(main, [op(700, xfx, to), reach/2]).\n:- use_module(lib/words).\n:- [latin].\n\
         :- initialization(halt).\n:- table reach/2.\nreach(X, Y) :- reach(X, Z), Z to Y.\nreach(X, Y) :- X to Y.\n\
         a to b. b to a.\n:- if(fail).\na to never.\n:- endif.\ntext(\"ab\").",
    );
    let loaded = project.serve().call("load", json!({"path": "main.pl"}));
    assert_has(&loaded["warnings"], &["main.pl:5", "halt"]);
    let goal = "setof(_Y, reach(a, _Y), X) ; word(X) ; text(X) ; phrase(greeting, X) ; town(X) ; a to X";
    assert_eq!(project.serve().values(goal), ["[a,b]", "[97,98]", "[97,98]", "[104,105]", "'Zürich'", "b"]);
}

#[test]
fn loading_again_follows_the_files_order_and_counts_real_changes() {
    let project = Project::new();
    let mut server = project.serve();
    let mut load = |text: &str| {
        project.write("a.pl", text);
        let reply = server.call("load", json!({"path": "./a.pl"}));
        (
            [&reply["added"], &reply["removed"], &reply["revision"]].map(|count| count.as_u64().unwrap()),
            server.values("n(X)").join(""),
        )
    };
    assert_eq!(load("n(1). n(2). n(1)."), ([3, 0, 1], "121".to_owned()));
    assert_eq!(load("n(1). n(2). n(1)."), ([0, 0, 1], "121".to_owned()));
    assert_eq!(load("n(0). n(2). n(1)."), ([1, 1, 2], "021".to_owned()));
    assert_eq!(load("n(1). n(0)."), ([0, 1, 3], "10".to_owned()));
    std::fs::remove_file(project.path("a.pl")).unwrap();
    assert_eq!(server.call("forget", json!({"source": project.path("a.pl")}))["removed"], 2);
}

#[test]
fn a_mistake_names_its_file_and_line_and_keeps_the_earlier_load() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("a.pl", "n(1).");
    server.call("load", json!({"path": "a.pl"}));
    project.write("bad.pl", "\nn(3 x).");
    for (text, kind, place) in [
        (&b"n(2).\n:- include(bad)."[..], "syntax", "bad.pl, line 2"),
        (b"n(2).\n:- include(absent).", "not_found", "a.pl:2"),
        (b"n(2).\n:- include(a).", "invalid_argument", "includes itself"),
        (b"n(2).\nn(3)", "syntax", "no full stop"),
        (b"n(2).\nn('\xe9').", "syntax", "a.pl:2"),
    ] {
        project.write("a.pl", text);
        let error = server.refused("load", json!({"path": "a.pl"}));
        assert_eq!(error.kind, kind, "{}", error.message);
        assert_has(error.message, &[place]);
    }
    assert_eq!(server.values("n(X)"), ["1"]);
}

#[test]
fn only_loadable_files_inside_the_roots_are_read() {
    let project = Project::new();
    let outside = project.write("../project-other/x.pl", "leak(1).");
    project.write(".env", "KEY=s3cret");
    project.write("nested.pl", ":- include('../project-other/x').");
    let mut server = project.serve();
    let mut refusal = |path: &str| server.refused("load", json!({"path": path})).kind;
    for path in [outside.to_str().unwrap(), "../project-other/x.pl", "../project-other/absent.pl", "nested.pl"] {
        assert_eq!(refusal(path), "permission", "{path}");
    }
    assert_eq!([refusal(".env"), refusal(".hornbox")], ["invalid_argument"; 2]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, project.path("link.pl")).unwrap();
        std::os::unix::fs::symlink(".env", project.path("env.pl")).unwrap();
        assert_eq!([refusal("link.pl"), refusal("env.pl")], ["permission", "invalid_argument"]);
    }
    assert_eq!(project.serve_with(&["--root", "../project-other"]).call("load", json!({"path": outside}))["added"], 1);
}

#[test]
fn an_included_file_may_have_any_extension_unless_it_is_hidden_or_a_key() {
    let project = Project::new();
    project.write("main.pl", ":- include('facts.txt').\n:- include(more).");
    project.write("facts.txt", "n(1).");
    project.write("more", "n(2).");
    let mut server = project.serve();
    server.call("load", json!({"path": "main.pl"}));
    assert_eq!(project.serve().values("n(X)"), ["1", "2"]);
    for name in [".env", ".git/config", "server.key", "prod.env"] {
        project.write(name, "n(3).");
        project.write("nosy.pl", format!(":- include('{name}')."));
        assert_eq!(server.refused("load", json!({"path": "nosy.pl"})).kind, "permission", "{name}");
    }
}

#[cfg(unix)]
#[test]
fn the_home_folder_is_no_root_by_default() {
    let project = Project::new();
    project.write("a.pl", "n(1).");
    let finished = crate::support::finish(project.command(&["load", "a.pl"]).env("HOME", project.path("")));
    assert_has(finished.stderr, &["--root"]);
}

#[test]
fn a_file_may_have_64_mib_and_no_more() {
    let project = Project::new();
    let mut server = project.serve();
    project.write("blank.json", " ".repeat((64 << 20) - 3) + "[1]");
    assert_eq!(server.call("load", json!({"path": "blank.json"}))["added"], 1);
    std::fs::File::create(project.path("large.pl")).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_eq!(server.refused("load", json!({"path": "large.pl"})).kind, "size_limit");
}

#[test]
fn a_long_load_reports_progress_and_its_cached_image_is_never_stale() {
    let project = Project::local();
    let edges: String = (0..60_000).map(|number| format!("edge(n{number}, m{number}).\n")).collect();
    // However fast the machine is, the load is then worth reporting and caching.
    project.write("big.pl", ":- sleep(0.6).\n".to_owned() + &edges);
    let mut server = project.serve();
    server.request(
        "tools/call",
        json!({"name": "load", "arguments": {"path": "big.pl"}, "_meta": {"progressToken": "t"}}),
    );
    let progress: Vec<f64> =
        server.notifications.iter().map(|notice| notice["params"]["progress"].as_f64().unwrap()).collect();
    assert!(!progress.is_empty() && progress.is_sorted(), "{progress:?}");
    for _ in 0..2 {
        assert_eq!(server.values("edge(X, m59999)"), ["n59999"]);
    }
    server.close_input_and_wait();
    let folder = dunce::canonicalize(project.path("")).unwrap();
    let mark = format!("-project-{:08x}-", crc32fast::hash(folder.as_os_str().as_encoded_bytes()));
    let mut cached = std::fs::read_dir(shared_cache()).unwrap().flatten();
    assert!(cached.any(|entry| entry.file_name().to_string_lossy().contains(&mark)), "no image was cached");

    project.run(&["remember", "edge(new, m7).", "--replace", "edge(n7, _)"]);
    assert_eq!(project.run(&["query", "edge(X, m7)"]).stdout.lines().next().map(|line| &line[..7]), Some("X = new"));
    std::fs::remove_dir_all(project.path(".hornbox")).unwrap();
    project.run(&["init"]);
    project.run(&["remember", "edge(only, m7)."]);
    assert_eq!(project.serve().values("edge(X, _)"), ["only"]);
}

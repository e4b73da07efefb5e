//! What differs between operating systems and their file systems.

use serde_json::json;

use crate::support::{Project, assert_has, is_windows};

#[test]
fn a_file_is_one_source_however_its_path_is_spelt() {
    let project = Project::new();
    project.write("Rules/tax.pl", "rate(1).\n");
    let mut server = project.serve();
    server.call("load", json!({"path": "Rules/tax.pl"}));
    let doctor = project.output(&["doctor"]);
    let folder = doctor.lines().find_map(|line| line.strip_prefix("project")).unwrap().trim();
    let mut spellings = vec![format!("{folder}/Rules/./tax.pl"), "Rules/../Rules/tax.pl".to_owned()];
    if is_windows() {
        spellings.extend([r"rules\TAX.PL".to_owned(), format!(r"{folder}\rules\tax.pl").to_uppercase()]);
        spellings.extend([format!(r"{folder}\Rules\tax.pl").to_lowercase(), format!(r"\\?\{folder}\Rules\tax.pl")]);
    }
    for (rate, path) in spellings.iter().enumerate() {
        project.write("Rules/tax.pl", format!("rate({rate}).\n"));
        server.call("load", json!({"path": path}));
        assert_eq!(server.values("rate(X)"), [rate.to_string()], "{path}");
        assert_eq!(server.call("schema", json!({}))["sources"], json!(["Rules/tax.pl"]), "{path}");
    }
}

#[test]
fn a_file_that_another_loads_in_other_letters_gives_its_clauses_once() {
    let project = Project::local();
    project.write("facts.pl", "n(1).\n");
    project.write("main.pl", ":- ensure_loaded('Facts').\n");
    let mut server = project.serve();
    for path in ["main.pl", "facts.pl"] {
        server.raw("load", json!({"path": path}));
    }
    assert_eq!(server.values("n(X)"), ["1"]);
}

#[test]
fn memories_that_differ_in_letter_case_share_no_knowledge() {
    let project = Project::local();
    project.output(&["memories", "create", "myTeam"]);
    project.write(".hornbox/memories/myTeam/knowledge.pl", "n(1).\n");
    let created = project.run(&["memories", "create", "myteam"]);
    assert!(created.code == 0 || created.stderr.contains("letter case"), "{}", created.stderr);
    assert_eq!(project.run(&["query", "n(X)", "--memory", "myteam"]).code, 2);
}

#[test]
fn no_answers_are_saved_into_a_device() {
    let reply = Project::local().serve().raw("save_answers", json!({"goal": "X = 1", "name": "nul.csv"}));
    assert_has(reply, &[if is_windows() { "name of a device" } else { r#""isError":false"# }]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_code_that_macos_runs_keeps_views_apart_and_follows_writes() {
    let project = Project::new();
    let mut server = crate::support::Client::start(project.command(&["serve"]).env("HORNBOX_PLAIN_UNIX", "1"));
    server.remember(&String::from_iter((0..30_000).map(|number| format!("n({number}).\n"))));
    let page = server.call("query", json!({"goal": "n(X), X >= 29998", "limit": 1}));
    server.values("retractall(n(_)), numlist(1, 1000000, _), X = 1");
    server.call("remember", json!({"clauses": "n(30000).", "replace": "n(29999)"}));
    assert_eq!(server.values("n(X), X >= 29998"), ["29998", "30000"]);
    assert_eq!(server.values_of(json!({"cursor": page["cursor"]})), ["29999"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_cache_that_may_run_no_code_still_saves_the_compiling() {
    let project = Project::local();
    project.output(&["query", "true"]);
    let script = r#"mount --bind "$HORNBOX_CACHE_DIR" "$HORNBOX_CACHE_DIR" && mount -o remount,bind,noexec "$HORNBOX_CACHE_DIR" &&
                    HORNBOX_LOG=info "$0" query 'X is 6 * 7'"#;
    let finished = project.with_own_mounts(script);
    assert_eq!((&*finished.stdout, &*finished.stderr), ("X = 42.\n", ""));
}

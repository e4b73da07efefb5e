//! What a goal cannot reach. docs/security.md names these tests.

use serde_json::json;

use crate::support::{Client, Project, assert_has};

#[test]
fn no_host_file_can_be_read() {
    let project = Project::new();
    let secret = project.write("private.txt", "s3cret");
    let mut server = project.serve();
    for path in [secret.to_str().unwrap(), "private.txt", "/swipl/../private.txt", "../project/private.txt"] {
        let error = server.refused("query", json!({"goal": format!("read_file_to_string('{path}', X, [])")}));
        assert_eq!(error.kind, "not_found");
    }
    assert_eq!(server.values("directory_files('/', X)"), ["[hornbox,swipl]"]);
}

#[test]
fn nothing_can_be_written() {
    let project = Project::new();
    let mut server = project.serve();
    let made = project.path("made");
    for goal in [
        format!("open('{}', write, _)", made.display()),
        format!("make_directory('{}')", made.display()),
        "open('/hornbox/boot.pl', append, _)".to_owned(),
        "delete_file('/hornbox/boot.pl')".to_owned(),
        "rename_file('/hornbox/boot.pl', '/hornbox/b.pl')".to_owned(),
    ] {
        assert_eq!(server.refused("query", json!({"goal": goal})).kind, "permission", "{goal}");
    }
    assert!(!made.exists());
}

#[test]
fn there_is_no_process_javascript_or_network() {
    let mut server = Project::new().serve();
    for (goal, kind) in [
        ("shell(true)", "permission"),
        ("shell(true, _)", "permission"),
        ("halt", "permission"),
        ("js_run_script('1')", "permission"),
        ("'$js_call'(a, _)", "permission"),
        ("process_create(path(true), [], [])", "unknown_predicate"),
        ("use_module(library(socket))", "not_found"),
    ] {
        assert_eq!(server.refused("query", json!({"goal": goal})).kind, kind, "{goal}");
    }
    assert_eq!(server.values("catch(shell(true), error(permission_error(_, _, X), _), true)"), ["shell/2"]);
}

#[test]
fn the_environment_and_standard_input_are_empty() {
    let project = Project::new();
    let mut server = Client::start(project.command(&["serve"]).env("API_KEY", "s3cret"));
    assert!(server.values("member(_Name, ['API_KEY', 'PATH', 'HOME']), getenv(_Name, X)").is_empty());
    assert_eq!(server.values("read(X)"), ["end_of_file"]);
}

#[test]
fn a_goal_that_garbles_its_reply_harms_only_its_own_call() {
    let mut server = Project::new().serve();
    for goal in ["hornbox_shim:put_event('{')", "hornbox_shim:put_event('{\"answer\":1}')", "hornbox_shim:abandon"] {
        assert_has(server.refused("query", json!({"goal": goal})).message, &["Nothing was lost"]);
    }
    assert_eq!(server.values("X = 1"), ["1"]);
}

#[test]
fn a_change_far_up_in_a_large_image_ends_with_its_call() {
    let mut server = Project::new().serve();
    for number in 0..5 {
        server.remember(&format!("page({number}, \"{}\").", "x".repeat(7 << 20)));
    }
    for _ in 0..3 {
        assert_eq!(server.values("aggregate_all(count, retract(page(_, _)), X)"), ["5"]);
    }
}

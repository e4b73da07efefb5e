//! `hornbox setup` adds to a client's settings, and keeps all else in them.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Project, assert_has, finish};

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path(file)).unwrap()
}

#[test]
fn the_entry_that_is_committed_starts_a_server_of_each_checkout() {
    let (project, checkout) = (Project::local(), Project::local());
    let old = json!({"command": "/opt/hornbox", "args": ["serve", "--dir", project.path("."), "--tools", "core"]});
    project.write(".mcp.json", json!({"mcpServers": {"hornbox": old}}).to_string());
    project.write("deep/inside.txt", "");
    assert_eq!(finish(project.command(&["setup", "claude-code"]).current_dir(project.path("deep"))).code, 0);
    let words = ["serve", "--beside", ".mcp.json", "--tools", "core"];
    let entry = serde_json::from_str::<Value>(&read(&project, ".mcp.json")).unwrap()["mcpServers"]["hornbox"].take();
    assert_eq!(entry, json!({"command": "hornbox", "args": words}));
    assert_has(project.output(&["setup", "claude-code"]), &["already"]);

    project.write("deep/checkout/.mcp.json", read(&project, ".mcp.json"));
    project.output(&["remember", "n(first)."]);
    let serve = |folder| Client::start(project.command(&words).current_dir(project.path(folder)));
    serve("deep/checkout").remember("n(second).");
    assert_eq!([serve("deep").values("n(X)"), serve("deep/checkout").values("n(X)")], [["first"], ["second"]]);
    assert_has(checkout.run(&["query", "true", "--beside", ".mcp.json"]).stderr, &["No folder", "--dir"]);
}

#[test]
fn a_folder_that_is_not_there_is_no_empty_project() {
    let project = Project::local();
    for (folder, advice) in [("typo", "hornbox init"), ("${workspaceFolder}", "variable")] {
        let finished = project.run(&["remember", "n(1).", "--dir", folder]);
        assert_eq!((finished.code, project.path(folder).exists()), (2, false));
        assert_has(finished.stderr, &[folder, advice]);
    }
    project.output(&["init", "--dir", "new"]);
    project.output(&["remember", "n(1).", "--dir", "new"]);
}

#[test]
fn codex_gets_an_entry_in_the_project_that_passes_the_store_on() {
    let project = Project::local();
    let old = "# mine\nmodel = 'x'  # keep\n\n[mcp_servers.other]\ncommand = 'other'\n\n[tui]\nplain = true\n";
    project.write(".codex/config.toml", old);
    project.output(&["setup", "codex"]);
    let text = read(&project, ".codex/config.toml");
    old.split("\n\n").for_each(|part| assert_has(&text, &[part]));
    let entry = toml::from_str::<Value>(&text).unwrap()["mcp_servers"]["hornbox"].take();
    assert_eq!(entry["args"], json!(["serve", "--beside", ".codex/config.toml"]));
    assert_has(&entry["env_vars"], &["HORNBOX_STORE"]);
}

#[test]
fn comments_spacing_and_other_servers_stay() {
    let project = Project::local();
    let old = "\u{feff}// mine\r\n{\r\n\t\"servers\": {\r\n\t\t\"other\": {\"url\":\"x\"}, /* keep */\r\n\t},\r\n\t\"inputs\": [1.50]\r\n}\r\n";
    project.write(".vscode/mcp.json", old);
    project.output(&["setup", "vscode", "--command", "npx", "-y", "hornbox"]);
    let entry = "\t\t\"hornbox\": {\r\n\t\t\t\"command\": \"npx\",\r\n\t\t\t\"args\": [\"-y\", \"hornbox\", \"serve\", \"--dir\", \"${workspaceFolder}\"],\r\n\t\t},\r\n";
    assert_eq!(read(&project, ".vscode/mcp.json"), old.replace("\t},", &(entry.to_owned() + "\t},")));
}

#[test]
fn setting_up_again_keeps_what_the_user_added_to_the_entry() {
    let project = Project::local();
    let entry =
        |command, args| json!({"mcpServers": {"hornbox": {"command": command, "args": args, "env": {"A": "1"}}}});
    project.write(".cursor/mcp.json", entry("npx", json!(["-y", "hornbox", "--read-only", "serve"])).to_string());
    project.output(&["setup", "cursor", "--command", "/opt/hornbox"]);
    let changed: Value = serde_json::from_str(&read(&project, ".cursor/mcp.json")).unwrap();
    assert_eq!(changed, entry("/opt/hornbox", json!(["--read-only", "serve"])));
    project.write(".cursor/mcp.json", entry("docker", json!(["run", "image", "serve"])).to_string());
    assert_has(project.run(&["setup", "cursor"]).stderr, &["in another way"]);
    let shown = project.output(&["--read-only", "setup", "vscode", "--tools", "all", "--print"]);
    assert_has(shown, &[r#""--read-only", "--tools", "all"]"#]);
}

#[test]
fn a_users_file_gets_an_entry_for_each_project() {
    let (first, second) = (Project::local(), Project::local());
    let file = "../local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json";
    first.write(file, r#"{"mcpServers": {"other": {}}}"#);
    for project in [&first, &second, &first] {
        let mut setup = project.command(&["setup", "claude-desktop"]);
        assert_eq!(finish(setup.env("LOCALAPPDATA", first.path("../local"))).code, 0);
    }
    let text = read(&first, file);
    let servers = serde_json::from_str::<Value>(&text).unwrap()["mcpServers"].take();
    assert_eq!(servers.as_object().unwrap().len(), 3, "{text}");
    assert_ne!(servers["hornbox"]["args"][2], servers["hornbox-project"]["args"][2]);
}

#[test]
fn a_broken_file_is_left_alone_and_printing_changes_nothing() {
    let project = Project::local();
    for broken in ["{\"mcpServers\": {", "[]", "{\"mcpServers\": []}"] {
        project.write(".mcp.json", broken);
        assert_has(project.run(&["setup", "claude-code"]).stderr, &[".mcp.json", "Nothing was changed"]);
        assert_has(project.output(&["setup", "claude-code", "--print"]), &["mcpServers", "serve"]);
        assert_eq!(read(&project, ".mcp.json"), broken);
    }
    assert_has(project.run(&["setup", "claude-desktop", "--print"]).stderr, &["claude_desktop_config.json"]);
}

#[test]
fn an_entry_for_another_project_is_left_alone_however_it_names_its_folder() {
    let project = Project::local();
    for other in [
        json!({"command": "hornbox", "args": ["serve", "--dir=../other"]}),
        json!({"command": "hornbox", "args": ["serve"], "env": {"HORNBOX_DIR": "../other"}}),
    ] {
        project.write(".mcp.json", json!({"mcpServers": {"hornbox": other}}).to_string());
        assert_has(project.output(&["setup", "claude-code"]), &["as hornbox-project"]);
        let changed: Value = serde_json::from_str(&read(&project, ".mcp.json")).unwrap();
        assert_eq!(changed["mcpServers"]["hornbox"], other);
    }
    project.write(".mcp.json", r#"{"mcpServers": {}, "mcpServers": {}}"#);
    assert_has(project.run(&["setup", "claude-code"]).stderr, &["twice"]);
}

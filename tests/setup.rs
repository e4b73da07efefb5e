//! `hornbox setup` adds to a client's settings, and keeps all else in them.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Project, assert_has, finish};

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path(file)).unwrap()
}

#[test]
fn the_entry_starts_a_server_of_this_project_from_anywhere() {
    let project = Project::local();
    project.output(&["remember", "n(here)."]);
    project.write("deep/inside.txt", "");
    assert_eq!(finish(project.command(&["setup", "claude-code"]).current_dir(project.path("deep"))).code, 0);
    let entry = serde_json::from_str::<Value>(&read(&project, ".mcp.json")).unwrap()["mcpServers"]["hornbox"].take();
    assert_has(&entry["command"], &["hornbox"]);
    let words = Vec::from_iter(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
    assert_eq!(Client::start(project.command(&words).current_dir(project.path(".."))).values("n(X)"), ["here"]);
    assert_has(project.output(&["setup", "claude-code"]), &["already"]);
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
    let old = "# mine\nmodel = 'x'  # keep\n\n[mcp_servers.other]\ncommand = 'other'\n\n[tui]\nplain = true\n";
    let file = first.write("../codex/config.toml", old);
    for project in [&first, &second, &first] {
        assert_eq!(finish(project.command(&["setup", "codex"]).env("CODEX_HOME", file.parent().unwrap())).code, 0);
    }
    let text = fs::read_to_string(file).unwrap();
    old.split("\n\n").for_each(|part| assert_has(&text, &[part]));
    let servers = toml::from_str::<Value>(&text).unwrap()["mcp_servers"].take();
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

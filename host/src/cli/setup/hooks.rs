//! `hornbox setup CLIENT --gate`: the hook, a first policy, and a warm cache.

use std::fs;
use std::io::ErrorKind::NotFound;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::json;

use super::super::gate::POLICY_FILE;
use super::super::{print, remark};
use crate::gate::{Client, Gate, Log};
use crate::model::text::for_terminal;
use crate::model::{Error, Result};
use crate::project::{GATE_MEMORY, Options, replace_file, resolved};
use crate::workspace::Workspace;

const FIRST_POLICY: &str = include_str!("../../../../examples/gate/first.pl");

/// `launcher` has the words that start Hornbox.
pub fn install(name: &str, project: &Path, launcher: &[String], is_shown: bool) -> Result<u8> {
    let client = Client::named(name).ok_or_else(|| {
        Error::invalid(format!(
            "{name} has no hooks. Put `hornbox gate mcp` in front of its servers: see docs/gate.md."
        ))
    })?;
    let shown = project.join(client.settings_file());
    let problem = |why: &dyn std::fmt::Display| {
        Error::invalid(format!("Cannot add to {}: {why}. Nothing was changed.", shown.display()))
    };
    let file = resolved(&shown)
        .ok()
        .filter(|file| file.starts_with(project))
        .ok_or_else(|| problem(&"a link leads out of the project"))?;
    let text = match fs::read_to_string(&file) {
        Err(error) if error.kind() != NotFound => return Err(problem(&error)),
        text => text.ok().filter(|_| !is_shown).unwrap_or_default(),
    };
    let changed =
        with_hooks(text.trim_start_matches('\u{feff}'), (name, client), launcher).map_err(|why| problem(&why))?;
    if is_shown {
        remark(&format!("This goes in {}:", shown.display()));
        print(&changed);
        return Ok(0);
    }
    let workspace = Workspace::open(Options::new(project))?;
    workspace.project().home.create_memory_folder(GATE_MEMORY)?;
    let policy = project.join(POLICY_FILE);
    if policy.symlink_metadata().is_err() {
        replace_file(&policy, &mut FIRST_POLICY.as_bytes())?;
    }
    // A hook with a broken policy would stop every call.
    Gate::new(&workspace, Log::passing()?).warm_up()?;
    file.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| problem(&error))?;
    replace_file(&file, &mut changed.as_bytes())?;
    let trust = if client == Client::Codex { ", and trust the hook in /hooks" } else { "" };
    print(&for_terminal(&format!(
        "{} has the gate. Its rules are in {POLICY_FILE}. Restart the client{trust}.",
        shown.display()
    )));
    Ok(0)
}

fn with_hooks(text: &str, (name, client): (&str, Client), launcher: &[String]) -> Result<String, String> {
    let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| error.to_string())?;
    let all = root.object_value_or_create().ok_or("it is not an object")?;
    if client == Client::Cursor && all.get("version").is_none() {
        all.append("version", json!(1));
    }
    let hooks = all.object_value_or_create("hooks").ok_or("its hooks are not an object")?;
    let is_plain = |word: &str| word.chars().all(|it| it.is_alphanumeric() || "/._-@:=".contains(it));
    let quoted = launcher.iter().map(|word| if is_plain(word) { word.clone() } else { format!("\"{word}\"") });
    // A client runs the call if Hornbox is missing or killed, unless that ends in 2. Windows' PowerShell has no `||`.
    let closing = if cfg!(windows) { "" } else { " || exit 2" };
    let own = format!("gate {name}");
    let command = format!("{} {own} --beside {}{closing}", Vec::from_iter(quoted).join(" "), client.settings_file());
    for event in client.events() {
        let entries = hooks.array_value_or_create(event).ok_or(format!("its {event} is not a list"))?;
        if !entries.to_string().contains(&own) {
            let command = CstInputValue::from(command.as_str());
            entries.append(match client {
                Client::Cursor => json!({"command": command}),
                _ => json!({"matcher": ".*", "hooks": [{"type": "command", "command": command}]}),
            });
        }
    }
    Ok(root.to_string())
}

//! Calls that show a change to the gate itself. No policy can switch this off.

use super::call::{Call, Command, Word};
use super::shell::is_among;

/// The policy, the log and the store are all in the first.
const OWN: [&str; 10] = [
    ".hornbox",
    "hornbox.toml",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".mcp.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".gemini/settings.json",
];
const CLIENT_FOLDERS: [&str; 4] = [".claude", ".codex", ".cursor", ".gemini"];
/// What these write is known, and so they may name any file.
const UNDERSTOOD: &str = "cat head tail less wc ls stat file du tree diff grep egrep rg echo printf test [ cd cp sed \
    find jq sh bash zsh env sudo xargs git hornbox";
const READING: &str = "query explain decide schema check test diff history export doctor version help";
const WRITING_ANYWHERE: &str = "purge compact sync merge import copy setup memories memory grant token serve repl gate";

/// What the call would change, if it shows that.
pub fn own_change(call: &Call) -> Option<String> {
    let (writes, commands) = (&call.effects.writes, &call.effects.commands);
    let written = writes.iter().filter_map(Word::known).find(|file| is_own(file)).map(str::to_owned);
    let is_open = writes.iter().any(|file| file.known().is_none());
    let line =
        call.arguments.iter().filter(|leaf| is_open && leaf.has_keys(&["command"])).filter_map(|leaf| leaf.text());
    let others = commands.iter().filter(|command| !is_understood(command));
    let mut texts = others.flat_map(|command| &command.arguments).filter_map(Word::known).chain(line);
    written
        .or_else(|| texts.find_map(|text| OWN.into_iter().find(|own| text.contains(own))).map(str::to_owned))
        .or_else(|| {
            commands.iter().any(|command| changes_store(command, call)).then(|| "the store of the gate".to_owned())
        })
}

fn is_own(file: &str) -> bool {
    let path = format!("/{}/", file.trim_end_matches('/').to_lowercase());
    OWN.iter().any(|own| path.contains(&format!("/{own}/")))
        || CLIENT_FOLDERS.iter().any(|folder| path.ends_with(&format!("/{folder}/")))
}

fn is_understood(command: &Command) -> bool {
    let has = |word: &str| command.arguments.iter().any(|it| it.known() == Some(word));
    match command.program.known() {
        Some("git") => !["checkout", "stash", "clean", "apply", "reset"].into_iter().any(has),
        program => program.is_some_and(|name| is_among(UNDERSTOOD, name)),
    }
}

/// An event that an agent sends to `hornbox gate` would be a forged one.
fn changes_store(command: &Command, call: &Call) -> bool {
    let words = Vec::from_iter(command.arguments.iter().filter_map(Word::known));
    let verb = words.iter().position(|word| !word.starts_with('-')).map_or(&[][..], |at| &words[at..]);
    let names_gate = call.arguments.iter().filter_map(|leaf| leaf.text()).any(|text| text.contains("gate"));
    command.program.known().is_some_and(|name| name.split('@').next() == Some("hornbox"))
        && match verb {
            ["gate", "log" | "diff", ..] => false,
            ["gate", ..] if words.contains(&"--replay") => false,
            [verb, ..] if is_among(READING, verb) => false,
            _ => {
                names_gate
                    || words.len() < command.arguments.len()
                    || words.iter().any(|word| is_among(WRITING_ANYWHERE, word))
            }
        }
}

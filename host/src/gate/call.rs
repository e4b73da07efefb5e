//! One tool call, as the rules see it, whichever client made it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::files::{Access, Depth, Places, Search, patched_files};
use super::shell;
use super::values::{Leaf, leaves};
use crate::model::Result;

/// A text, or what is known of one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Word {
    Known(String),
    Open {
        starts: String,
        ends: String,
        /// It may be any number of words.
        many: bool,
    },
}

impl Word {
    pub fn unknown(many: bool) -> Self {
        Self::Open { starts: String::new(), ends: String::new(), many }
    }

    /// Some file in the folder of that name.
    pub fn below(folder: &str) -> Self {
        Self::Open { starts: if folder == "./" { "" } else { folder }.to_owned(), ends: String::new(), many: false }
    }

    pub fn known(&self) -> Option<&str> {
        if let Self::Known(text) = self { Some(text) } else { None }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Tool {
    /// `shell`, `read`, `edit`, or the client's own name.
    Named(String),
    Mcp {
        server: Word,
        name: String,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub program: Word,
    pub arguments: Vec<Word>,
    /// Those that its own operands name.
    pub writes: BTreeSet<Word>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Effects {
    pub commands: Vec<Command>,
    pub reads: BTreeSet<Word>,
    pub writes: BTreeSet<Word>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub tool: Tool,
    pub arguments: Vec<Leaf>,
    #[serde(flatten)]
    pub effects: Effects,
}

const FILE_KEYS: [&str; 9] = [
    "file_path",
    "path",
    "paths",
    "absolute_path",
    "notebook_path",
    "target_file",
    "dir_path",
    "source",
    "destination",
];
const SEARCHERS: [&str; 3] = ["Grep", "grep_search", "search_file_content"];
const WRITING: [&str; 8] = ["write", "edit", "create", "move", "rename", "delete", "remove", "append"];

impl Call {
    /// `places` has the folder that relative paths start from.
    pub fn of(tool: Tool, input: &Value, places: &Places) -> Result<Self> {
        let text = |keys: &[&str]| keys.iter().find_map(|key| input[key].as_str());
        let (Tool::Named(name) | Tool::Mcp { name, .. }) = &tool;
        let mut effects = Effects::default();
        if tool == Tool::Named("shell".to_owned()) {
            let folder = text(&["workdir", "dir_path", "directory", "cwd", "working_directory"]);
            let places = places.within(folder.unwrap_or_default());
            effects = match (text(&["command", "cmd"]), input["command"].as_array()) {
                (Some(line), _) => shell::effects_of_line(line, &places),
                (_, Some(words)) => shell::effects_of_words(words.iter().map(Value::as_str), &places),
                _ => Effects::anything(),
            };
        } else if matches!(&tool, Tool::Named(name) if SEARCHERS.contains(&&**name)) {
            let globs = Vec::from_iter(text(&["glob", "include", "include_pattern"]).map(str::to_owned));
            let search = Depth::Search(Search { globs, skips_hidden: false, skips_ignored: true });
            effects.add(Access::Read, places.files(text(&FILE_KEYS).unwrap_or("."), &search));
        } else if let Some(access) = access_of(&name.to_lowercase()) {
            let given = FILE_KEYS
                .iter()
                .flat_map(|key| input[key].as_array().map_or(std::slice::from_ref(&input[key]), Vec::as_slice));
            let patch = input.as_str().or(text(&["command", "patch", "input"])).filter(|_| name == "edit");
            for path in given.filter_map(Value::as_str).chain(patch.into_iter().flat_map(patched_files)) {
                effects.add(access, places.files(path, &Depth::Name));
            }
            if effects.reads.is_empty() && effects.writes.is_empty() && ["read", "edit"].contains(&&**name) {
                effects.add(access, [Word::unknown(false)]);
            }
        }
        Ok(Self { tool, arguments: leaves(input)?, effects })
    }

    /// For people.
    pub fn summary(&self) -> String {
        let (name, files) = match &self.tool {
            Tool::Named(name) => (name.clone(), self.effects.writes.iter().chain(&self.effects.reads)),
            Tool::Mcp { server, name } => {
                let arguments = self.arguments.iter().map(|leaf| format!(" {leaf}"));
                return format!("{}.{name}{}", server.known().unwrap_or("?"), String::from_iter(arguments));
            }
        };
        let line =
            self.arguments.iter().find(|leaf| name == "shell" && leaf.has_keys(&["command"])).and_then(Leaf::text);
        let subject = line.map_or_else(|| Vec::from_iter(files.filter_map(Word::known)).join(" "), str::to_owned);
        format!("{name} {subject}").trim_end().to_owned()
    }
}

fn access_of(name: &str) -> Option<Access> {
    match () {
        () if WRITING.iter().any(|word| name.contains(word)) => Some(Access::Write),
        () => ["read", "grep", "search_file"].iter().any(|word| name.contains(word)).then_some(Access::Read),
    }
}

impl Effects {
    /// Of a call that shows nothing of what it does.
    pub fn anything() -> Self {
        let mut effects = Self::default();
        effects.add_anything();
        effects
    }

    pub fn add_anything(&mut self) {
        let (program, arguments) = (Word::unknown(false), vec![Word::unknown(true)]);
        self.add_command(Command { program, arguments, writes: [Word::unknown(false)].into() });
        [Access::Read, Access::Write].into_iter().for_each(|access| self.add(access, [Word::unknown(false)]));
    }

    pub fn add_command(&mut self, command: Command) {
        if command.program.known().is_some() || !self.commands.contains(&command) {
            self.commands.push(command);
        }
    }

    pub fn add(&mut self, access: Access, files: impl IntoIterator<Item = Word>) {
        if access == Access::Read { &mut self.reads } else { &mut self.writes }.extend(files);
    }
}

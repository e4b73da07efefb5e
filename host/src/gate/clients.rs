//! The hook events of each client, and how each wants its verdict.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::call::{Tool, Word};
use super::shell::is_among;
use crate::guest::{Judgement, Ruling};
use crate::model::{Error, Result};

pub const LARGEST_EVENT: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Client {
    ClaudeCode,
    Codex,
    Cursor,
    Gemini,
}

pub const CLIENTS: [(&str, Client); 4] = [
    ("claude-code", Client::ClaudeCode),
    ("codex", Client::Codex),
    ("cursor", Client::Cursor),
    ("gemini", Client::Gemini),
];
const SHELLS: &str = "Bash Shell shell local_shell shell_command exec_command run_shell_command Monitor";
const READERS: &str = "Read NotebookRead read_file read_many_files view_image";
const EDITORS: &str = "Write Edit MultiEdit NotebookEdit StrReplace Delete EditNotebook apply_patch write_file replace";

pub struct Event {
    pub conversation: String,
    /// Gemini CLI gives none.
    pub id: Option<String>,
    pub folder: Option<PathBuf>,
    pub tool: Tool,
    pub input: Value,
    /// For an event after the call.
    pub ending: Option<Ending>,
}

pub struct Ending {
    pub response: Value,
    pub has_failed: bool,
}

impl Client {
    pub fn named(name: &str) -> Option<Self> {
        CLIENTS.iter().find(|(known, _)| *known == name).map(|(_, client)| *client)
    }

    /// To Codex an `ask` is a failed hook, and the call runs. The others have no documented way.
    pub fn can_ask(self) -> bool {
        self == Self::ClaudeCode
    }

    /// The first is the one before a call.
    pub fn events(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &["PreToolUse", "PostToolUse", "PostToolUseFailure"],
            Self::Codex => &["PreToolUse", "PostToolUse"],
            Self::Cursor => &["preToolUse", "postToolUse", "postToolUseFailure"],
            Self::Gemini => &["BeforeTool", "AfterTool"],
        }
    }

    pub fn settings_file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Cursor => ".cursor/hooks.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }

    pub fn event(self, text: &[u8]) -> Result<Event> {
        let bad = |why: &dyn std::fmt::Display| {
            Error::invalid(format!("The hook's event is not one that the gate reads: {why}."))
        };
        let mut event: Value = serde_json::from_slice(text).map_err(|error| bad(&error))?;
        let field = |keys: &[&str]| {
            let found = keys.iter().find_map(|key| event[key].as_str().filter(|text| !text.is_empty()));
            found.map(str::to_owned).ok_or_else(|| bad(&format_args!("it has no {}", keys[0])))
        };
        let (name, conversation) = (field(&["hook_event_name"])?, field(&["conversation_id", "session_id"])?);
        let position = self.events().iter().position(|known| *known == name);
        let position = position
            .ok_or_else(|| bad(&format_args!("{name:.40} is no event of this client. Check the hook's command")))?;
        let (id, tool) = (field(&["tool_use_id"]).ok(), self.tool(&field(&["tool_name"])?, &event));
        let folder =
            field(&["cwd"]).ok().or(event["workspace_roots"][0].as_str().map(str::to_owned)).map(PathBuf::from);
        let response = ["tool_response", "tool_output"].iter().find_map(|key| event.get_mut(key).map(Value::take));
        let ending = (position > 0).then(|| Ending::of(response.unwrap_or_default(), position == 2));
        let input = match event["tool_input"].take() {
            Value::Null => return Err(bad(&"it has no tool_input")),
            Value::String(text) => {
                serde_json::from_str(&text).ok().filter(Value::is_object).unwrap_or(Value::String(text))
            }
            input => input,
        };
        Ok(Event { conversation, id, folder, tool, input, ending })
    }

    fn tool(self, name: &str, event: &Value) -> Tool {
        let mcp = |server: Option<&str>, name: &str| Tool::Mcp {
            server: server.map_or(Word::unknown(false), |server| Word::Known(server.to_owned())),
            name: name.to_owned(),
        };
        let context = ["server_name", "tool_name"].map(|key| event["mcp_context"][key].as_str());
        let joined = if self == Self::Gemini { ("mcp_", "_") } else { ("mcp__", "__") };
        let kinds = [(SHELLS, "shell"), (READERS, "read"), (EDITORS, "edit")];
        match () {
            () if let [server, Some(own)] = context => mcp(server, own),
            () if let Some((server, own)) = name.strip_prefix(joined.0).and_then(|it| it.split_once(joined.1)) => {
                mcp(Some(server), own)
            }
            () if let Some(own) = name.strip_prefix("MCP:") => mcp(event["mcp_server_name"].as_str(), own),
            () => {
                let kind = kinds.iter().find(|(names, _)| is_among(names, name));
                Tool::Named(kind.map_or(name, |(_, kind)| kind).to_owned())
            }
        }
    }

    /// `None` for no objection: an `allow` would skip the user's own prompt.
    pub fn reply(self, judgement: &Judgement) -> Option<Value> {
        let (decision, reason) = match judgement.ruling {
            Ruling::Pass => return None,
            Ruling::Ask if self.can_ask() => ("ask", judgement.message()),
            Ruling::Ask => ("deny", cannot_ask(judgement)),
            Ruling::Deny => ("deny", judgement.message()),
        };
        Some(match self {
            Self::ClaudeCode | Self::Codex => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
            }}),
            Self::Cursor => json!({"permission": decision, "user_message": reason, "agent_message": reason}),
            Self::Gemini => json!({"decision": decision, "reason": reason}),
        })
    }
}

pub fn cannot_ask(judgement: &Judgement) -> String {
    let message = judgement.message();
    format!(
        "This call needs the user's consent, and the gate cannot ask for it here. Tell the user why, and ask them to do it themselves. {message}"
    )
}

impl Ending {
    pub fn of(response: Value, has_failed: bool) -> Self {
        let parsed = response.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let outer = parsed.as_ref().unwrap_or(&response);
        // Gemini CLI tells of a command's status only in its text.
        let has_status = outer["llmContent"]
            .as_str()
            .is_some_and(|text| text.replace("\nExit Code: 0", "").contains("\nExit Code: "));
        let is_gemini_error = has_status || outer.get("llmContent").is_some() && !outer["error"].is_null();
        Self { has_failed: has_failed || outer["isError"] == true || is_gemini_error, response }
    }
}

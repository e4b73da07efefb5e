//! What a tool gives back, for an MCP client and for a terminal.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::{Error, Hint};

pub struct Reply {
    /// MCP's text block, and what `--json` prints.
    pub text: String,
    pub structured: Option<Value>,
    /// Further text blocks, for warnings that the result's fixed shape has no room for.
    pub notes: Vec<String>,
    /// For the proof view alone, so no model has to read it.
    pub view: Option<Value>,
    pub pin: Option<String>,
    pub is_error: bool,
    /// For a person, where `text` will not do.
    pub printed: Option<String>,
    /// For a person, on standard error.
    pub remarks: Vec<String>,
    pub exit_code: u8,
}

impl Reply {
    /// The text says the same as the structure, since clients show a model one or the other.
    pub fn structured(fields: &impl Serialize) -> Self {
        let structured = json!(fields);
        let warnings = structured["warnings"].as_array().into_iter().flatten();
        let warnings = warnings.filter_map(Value::as_str);
        let hints = Vec::<Hint>::deserialize(&structured["hints"]).unwrap_or_default();
        Self {
            remarks: warnings
                .map(|warning| format!("Warning: {warning}"))
                .chain(hints.iter().map(Hint::to_string))
                .collect(),
            structured: Some(structured.clone()),
            ..Self::json_text(&structured)
        }
    }

    pub fn plain(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            structured: None,
            notes: Vec::new(),
            view: None,
            pin: None,
            is_error: false,
            printed: None,
            remarks: Vec::new(),
            exit_code: 0,
        }
    }

    pub fn json_text(value: &Value) -> Self {
        Self::plain(&value.to_string())
    }

    pub fn noting(mut self, notes: Vec<impl Display>) -> Self {
        self.remarks.extend(notes.iter().map(|note| format!("Warning: {note}")));
        self.notes = notes.iter().map(ToString::to_string).collect();
        self
    }

    /// For a result whose fixed shape has no room for them.
    pub fn hinting(mut self, hints: &[Hint]) -> Self {
        self.notes.extend(hints.iter().map(Hint::to_string));
        self.remarks.extend(hints.iter().map(Hint::to_string));
        self
    }

    pub fn failed(mut self, exit_code: u8) -> Self {
        self.is_error = true;
        self.exit_code(exit_code)
    }

    /// For a tool that runs no goal: `status` is `ok`, and then come the fields.
    pub fn ok(fields: &impl Serialize) -> Self {
        let mut fields = json!(fields);
        if let Some(fields) = fields.as_object_mut() {
            fields.shift_insert(0, "status".to_owned(), "ok".into());
        }
        Self::structured(&fields)
    }

    pub fn from_error(error: Error) -> Self {
        #[derive(Serialize)]
        struct Refusal<'a> {
            status: &'a str,
            error: &'a Error,
            #[serde(flatten)]
            partial: &'a crate::model::Partial,
        }
        let mut reply = Self::structured(&Refusal {
            status: if error.kind.is_stop() { "stopped" } else { "error" },
            error: &error,
            partial: &error.partial,
        });
        reply.remarks.insert(error.partial.warnings.len(), format!("Error: {error}"));
        Self { is_error: true, printed: Some(error.partial.output), exit_code: 2, ..reply }
    }

    pub fn printed(mut self, printed: String) -> Self {
        self.printed = Some(printed);
        self
    }

    pub fn exit_code(mut self, code: u8) -> Self {
        self.exit_code = code;
        self
    }
}

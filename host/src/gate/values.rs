//! A call's arguments and its result, as a flat list of paths with their values.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::{ErrorKind, Result};

const MOST_LEAVES: usize = 50_000;
/// The log keeps a longer text as one that is not known.
const LONGEST_KEPT: usize = 4096;

/// Its path has keys and positions. Its value is a text, `{"decimal"}`, or null if it is not known.
#[derive(Clone, Serialize, Deserialize)]
pub struct Leaf(Vec<Value>, Value);

/// What the rules ask of results: these keys, or with `below` all that starts with them.
#[derive(Deserialize)]
pub struct UsedPath {
    keys: Vec<String>,
    below: bool,
}

impl Leaf {
    pub fn text(&self) -> Option<&str> {
        self.1.as_str()
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(Value::as_str)
    }

    pub fn has_keys(&self, keys: &[&str]) -> bool {
        self.keys().eq(keys.iter().copied())
    }

    pub fn is_used(&self, paths: &[UsedPath]) -> bool {
        paths.iter().any(|path| self.keys().take(if path.below { path.keys.len() } else { usize::MAX }).eq(&path.keys))
    }

    pub fn shorten(&mut self) {
        if self.text().is_some_and(|text| text.len() > LONGEST_KEPT) {
            self.1 = Value::Null;
        }
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let value = self.1["decimal"].as_str().map_or_else(|| self.1.to_string(), str::to_owned);
        write!(formatter, "{}={value}", Vec::from_iter(self.keys()).join("."))
    }
}

pub fn leaves(value: &Value) -> Result<Vec<Leaf>> {
    let mut found = Vec::new();
    add_leaves(value, &mut Vec::new(), &mut found);
    if found.len() > MOST_LEAVES {
        return Err(ErrorKind::SizeLimit.because(format!("The call has more than {MOST_LEAVES} values. Split it.")));
    }
    Ok(found)
}

/// Only those that the rules can use.
pub fn result_leaves(response: &Value, paths: &[UsedPath]) -> Vec<Leaf> {
    let mut found = Vec::new();
    let content = content(response);
    // Python's MCP library puts whatever is no object under this key.
    let wrapped = content.as_object().filter(|it| it.len() == 1).and_then(|it| it.get("result")).map(self::content);
    [content].iter().chain(&wrapped).for_each(|content| add_leaves(content, &mut Vec::new(), &mut found));
    found.retain(|leaf| leaf.is_used(paths));
    found
}

fn add_leaves(value: &Value, path: &mut Vec<Value>, found: &mut Vec<Leaf>) {
    let own = match value {
        Value::Array(_) => None,
        Value::Object(_) => Some(json!("{}")),
        // A float is shown by its shortest digits, and never with an exponent.
        Value::Number(number) if number.is_f64() => number.as_f64().map(|it| json!({"decimal": it.to_string()})),
        Value::Number(number) => Some(json!({"decimal": number.to_string()})),
        Value::String(_) => Some(value.clone()),
        Value::Bool(_) | Value::Null => Some(json!(value.to_string())),
    };
    found.extend(own.filter(|_| !path.is_empty()).map(|own| Leaf(path.clone(), own)));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(position, item)| (json!(position), item));
    for (step, inner) in items.chain(value.as_object().into_iter().flatten().map(|(key, item)| (json!(key), item))) {
        path.push(step);
        add_leaves(inner, path, found);
        path.pop();
    }
}

/// What a tool gave, out of the wrappings of MCP and of the clients. Several blocks of text are an array.
fn content(response: &Value) -> Value {
    let is_part = |part: &Value| {
        part["functionResponse"].is_object()
            || part["text"].is_string() && (part["type"] == "text" || part.as_object().is_some_and(|it| it.len() == 1))
    };
    let has_parts = |list: &Value| list.as_array().is_some_and(|parts| parts.iter().any(is_part));
    let inner = ["/structuredContent", "/llmContent", "/functionResponse/response"];
    let inner = inner.iter().find_map(|place| response.pointer(place).filter(|inner| !inner.is_null()));
    match response {
        _ if let Some(inner) = inner => content(inner),
        _ if has_parts(&response["content"]) => content(&response["content"]),
        Value::Array(parts) if has_parts(response) => {
            let mut blocks = Vec::from_iter(parts.iter().filter(|it| is_part(it)).map(content));
            if blocks.len() == 1 { blocks.remove(0) } else { Value::Array(blocks) }
        }
        _ if is_part(response) => content(&response["text"]),
        Value::String(text) => match serde_json::from_str(text) {
            Ok(parsed @ (Value::Object(_) | Value::Array(_))) => content(&parsed),
            _ => json!({"text": text}),
        },
        _ => response.clone(),
    }
}

//! The exact JSON of `values: "json"`, loosened to what the tools that we replace give.

use serde_json::{Value, json};

/// Strings and atoms are alike, and a number that JSON cannot hold exactly is its Prolog text.
/// A compound term stays `{"functor", "args"}`.
pub fn plain(value: &Value) -> Value {
    loosened(value, false)
}

/// As janus gives terms to Python: also, a pair is an array, and @(true), @(false) and @(none) are constants.
pub fn as_janus(value: &Value) -> Value {
    loosened(value, true)
}

fn loosened(value: &Value, janus: bool) -> Value {
    let inner = |value| loosened(value, janus);
    match value {
        Value::Array(items) => items.iter().map(inner).collect(),
        Value::Object(tagged) => match (tagged.get("functor"), tagged.get("dict"), tagged.get("integer")) {
            (Some(functor), ..) => match (functor.as_str(), &inner(&value["args"])) {
                (Some("-"), pair) if janus && pair.as_array().is_some_and(|args| args.len() == 2) => pair.clone(),
                (Some("@"), args) if janus && *args == json!(["none"]) => Value::Null,
                (Some("@"), args) if janus && (*args == json!(["true"]) || *args == json!(["false"])) => {
                    (args[0] == "true").into()
                }
                (_, args) => json!({"functor": functor, "args": args}),
            },
            (_, Some(Value::Object(members)), _) => {
                members.iter().map(|(key, value)| (key.clone(), inner(value))).collect()
            }
            (.., Some(digits)) => {
                digits.as_str().and_then(|digits| digits.parse::<i64>().ok()).map_or(digits.clone(), Value::from)
            }
            _ => match tagged.get("variable").and_then(Value::as_str) {
                Some(name) if !name.starts_with('_') => format!("_{name}").into(),
                _ => tagged.values().next().cloned().unwrap_or_default(),
            },
        },
        other => other.clone(),
    }
}

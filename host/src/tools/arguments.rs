//! A call's arguments, checked against the tool's declaration.

use serde_json::{Map, Value};

use super::{Kind, Parameter, Tool};
use crate::model::{Error, Result};

pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// Models send `"10"` for a number, and null or `""` for what they mean to leave out.
    pub(super) fn check(tool: &Tool, mut given: Map<String, Value>) -> Result<Self> {
        given.retain(|_, value| !value.is_null());
        let mut checked = Map::new();
        for parameter in &tool.parameters {
            let value = given.shift_remove(&parameter.name);
            if let Some(value) = value.filter(|value| parameter.required || parameter.is_data || value != "") {
                checked.insert(parameter.name.clone(), allowed(parameter, convert(parameter, value)?)?);
            }
        }
        if let Some(unknown) = given.keys().next() {
            let known: Vec<&str> = tool.parameters.iter().map(|known| &*known.name).collect();
            return Err(Error::bad_argument(format!(
                "`{}` has no argument `{unknown:.60}`. It takes: {}.",
                tool.name,
                known.join(", ")
            )));
        }
        let mut required = tool.parameters.iter().filter(|parameter| parameter.required);
        match required.find(|parameter| !checked.contains_key(&parameter.name)) {
            Some(missing) => Err(Error::missing_argument(&tool.name, &missing.name)),
            None => Ok(Self(checked)),
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).and_then(Value::as_str)
    }

    /// For a parameter that is declared as required.
    pub fn required(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub fn owned(&self, name: &str) -> Option<String> {
        self.text(name).map(str::to_owned)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.0.get(name).and_then(Value::as_bool)
    }

    pub fn texts(&self, name: &str) -> Vec<&str> {
        let items = self.0.get(name).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(Value::as_str).collect()
    }

    pub fn count(&self, name: &str) -> Option<u64> {
        self.0.get(name).and_then(Value::as_u64)
    }
}

fn allowed(parameter: &Parameter, value: Value) -> Result<Value> {
    if parameter.allowed.is_empty() || parameter.allowed.contains(&value) {
        return Ok(value);
    }
    Err(Error::bad_argument(format!("`{}` must be one of {}.", parameter.name, Value::from(parameter.allowed.clone()))))
}

/// The value, or what its text spells in JSON, provided that it is of the wanted kind.
fn spelled(value: &Value, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
    let parsed = value.as_str().and_then(|text| serde_json::from_str(text).ok());
    Some(parsed.unwrap_or_else(|| value.clone())).filter(is_wanted)
}

fn convert(parameter: &Parameter, value: Value) -> Result<Value> {
    let (converted, expected) = match (&parameter.kind, &value) {
        (Kind::Text, Value::String(_)) => return Ok(value),
        (Kind::Text, Value::Number(number)) => return Ok(number.to_string().into()),
        (Kind::Text, _) => (None, "one string".to_owned()),
        (Kind::Count, _) => {
            let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
            let whole = number.filter(|number| *number >= 0.0 && number.fract() == 0.0);
            (whole.map(|number| (number as u64).into()), "a whole number".to_owned())
        }
        (Kind::Data, _) => return Ok(value),
        (Kind::Integer, _) => (spelled(&value, |it| it.is_i64() || it.is_u64()), "a whole number".to_owned()),
        (Kind::Number, _) => (spelled(&value, Value::is_number), "a number".to_owned()),
        (Kind::Boolean, _) => (spelled(&value, Value::is_boolean), "true or false".to_owned()),
        (Kind::List, _) => (spelled(&value, Value::is_array), "a list".to_owned()),
        (Kind::Texts, _) => {
            let all_text = |it: &Value| it.as_array().is_some_and(|items| items.iter().all(Value::is_string));
            (spelled(&value, all_text), "a list of strings".to_owned())
        }
        (Kind::OneOf(choices), _) => {
            let typed = value.as_str().unwrap_or_default().trim();
            let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(typed));
            (choice.map(|&choice| choice.into()), format!("one of {}", choices.join(", ")))
        }
    };
    converted.ok_or_else(|| {
        let shown = value.to_string();
        Error::bad_argument(format!("`{}` must be {expected}, not {shown:.60}.", parameter.name))
    })
}

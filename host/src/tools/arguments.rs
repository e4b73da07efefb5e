//! A call's arguments, checked against the tool's declaration.

use serde_json::{Map, Number, Value};

use super::{Kind, Parameter, Tool};
use crate::model::{Error, Hint, Result, Term};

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
    let number = |value: &Value| spelled(value, Value::is_number)?.as_f64();
    if let Some(same) =
        parameter.allowed.iter().find(|allowed| number(&value).is_some() && number(allowed) == number(&value))
    {
        return Ok(same.clone());
    }
    Err(Error::bad_argument(format!("`{}` must be one of {}.", parameter.name, Value::from(parameter.allowed.clone()))))
}

/// The value, or what its text spells in JSON, provided that it is of the wanted kind.
fn spelled(value: &Value, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
    let parsed = value.as_str().and_then(|text| serde_json::from_str(text).ok());
    Some(parsed.unwrap_or_else(|| value.clone())).filter(is_wanted)
}

/// A float such as 2.0, where it is sure to be the integer that was sent.
pub fn whole(number: &Number) -> Option<Number> {
    const EXACT_BELOW: f64 = (1u64 << 53) as f64;
    let float = number.as_f64().filter(|float| number.is_f64() && float.fract() == 0.0 && float.abs() < EXACT_BELOW);
    float.map(|float| (float as i64).into())
}

/// JSON's reader makes a float of an integer that does not fit in 64 bits.
pub fn has_lost_digits(number: &Number) -> bool {
    number.is_f64() && number.as_f64().is_some_and(|float| float.abs() >= i64::MAX as f64)
}

fn convert(parameter: &Parameter, value: Value) -> Result<Value> {
    let (converted, expected) = match (&parameter.kind, &value) {
        (Kind::Text, Value::String(_)) => return Ok(value),
        (Kind::Text, Value::Number(number)) if has_lost_digits(number) => (None, "a string".to_owned()),
        (Kind::Text, Value::Number(number)) => return Ok(number.to_string().into()),
        (Kind::Text, Value::Array(items)) if !parameter.is_data && items.iter().all(Value::is_string) => {
            return Err(list_for_text(parameter, items));
        }
        (Kind::Text, _) => (None, "one string".to_owned()),
        (Kind::Count, _) => {
            let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
            let whole = number.filter(|number| *number >= 0.0 && number.fract() == 0.0);
            (whole.map(|number| (number as u64).into()), "a whole number".to_owned())
        }
        (Kind::Data, _) => return Ok(value),
        (Kind::Integer | Kind::Number, Value::String(digits)) if Term::big_integer(digits).is_some() => {
            return Ok(value);
        }
        (Kind::Number, Value::String(digits)) if Term::decimal(digits).is_some() => return Ok(value),
        (Kind::Integer, _) => {
            let number = spelled(&value, Value::is_number).and_then(|number| number.as_number().cloned());
            let integer = number.and_then(|number| if number.is_f64() { whole(&number) } else { Some(number) });
            (integer.map(Value::Number), "a whole number (a very large one as a string of digits)".to_owned())
        }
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

fn list_for_text(parameter: &Parameter, items: &[Value]) -> Error {
    let name = &parameter.name;
    let joint = if name == "goal" { ", " } else { ". " };
    let parts = items.iter().filter_map(Value::as_str).map(|item| item.trim().trim_end_matches('.'));
    let mut error = Error::bad_argument(format!("`{name}` must be one string, not a list."));
    error.partial.hints.push(Hint {
        code: "list_for_text".to_owned(),
        place: name.clone(),
        cause: "Prolog travels as one string, in which each clause or pattern ends in a full stop.".to_owned(),
        fix: format!("{:.1500}.", Vec::from_iter(parts).join(joint)),
    });
    error
}

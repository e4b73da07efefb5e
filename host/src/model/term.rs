//! Terms built from data. No text in one is ever read as Prolog, so no value can add a goal.

use serde::Serialize;
use serde_json::{Number, Value};

/// Serialises as `data_term/4` in prolog/base/json_values.pl reads it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Term {
    Atom(String),
    Number(Number),
    /// The digits of one that a `Number` cannot hold.
    Integer {
        integer: String,
    },
    Decimal {
        decimal: String,
    },
    List(Vec<Term>),
    Compound {
        functor: String,
        args: Vec<Term>,
    },
    Variable {
        variable: String,
    },
}

impl Term {
    pub fn atom(name: &str) -> Self {
        Self::Atom(name.to_owned())
    }

    /// For the digits of an integer that does not fit in 64 bits.
    pub fn big_integer(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_numeral =
            !digits.is_empty() && !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit());
        (is_numeral && text.parse::<i64>().is_err()).then(|| Self::Integer { integer: text.to_owned() })
    }

    /// For the digits of a decimal, which may be more than a float holds.
    pub fn decimal(text: &str) -> Option<Self> {
        let (whole, fraction) = text.strip_prefix('-').unwrap_or(text).split_once('.')?;
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        (is_digits(whole) && is_digits(fraction)).then(|| Self::Decimal { decimal: text.to_owned() })
    }

    pub fn variable(name: &str) -> Self {
        Self::Variable { variable: name.to_owned() }
    }

    pub fn call(name: &str, args: impl IntoIterator<Item = Term>) -> Self {
        Self::Compound { functor: name.to_owned(), args: args.into_iter().collect() }
    }

    pub fn in_module(self, module: &str) -> Self {
        Self::call(":", [Self::atom(module), self])
    }

    /// As `load` reads JSON: a string is an atom, and an object a list of Key-Value pairs.
    pub fn from_json(value: &Value) -> Self {
        match value {
            Value::String(text) => Self::atom(text),
            Value::Number(number) => Self::Number(number.clone()),
            Value::Array(items) => Self::List(items.iter().map(Self::from_json).collect()),
            Value::Object(members) => {
                let pair = |(key, value): (&String, &Value)| Self::call("-", [Self::atom(key), Self::from_json(value)]);
                Self::List(members.iter().map(pair).collect())
            }
            constant => Self::Atom(constant.to_string()),
        }
    }
}

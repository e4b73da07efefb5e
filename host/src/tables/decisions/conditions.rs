//! The test in one cell of a decision table.

use std::fmt;

use serde_json::{Value as Json, json};

use crate::model::{Value, decimal_text};

const PLACES: u32 = Value::MOST_PLACES as u32;
pub const ONE: i128 = 10_i128.pow(PLACES);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constant {
    Missing,
    /// In parts of `ONE`.
    Number(i128),
    /// Dates and truth values too.
    Text(String),
}

impl Constant {
    /// `None` for a number that JSON would not keep exactly.
    pub fn of(value: Value) -> Option<Self> {
        let number = match value {
            Value::Integer(whole) => Self::Number(i128::from(whole) * ONE),
            Value::Decimal { units, scale } => Self::Number(i128::from(units) * 10_i128.pow(PLACES - u32::from(scale))),
            Value::Text(text) => return Some(Self::Text(text.to_owned())),
            _ => return None,
        };
        let written = number.to_json();
        (written.is_i64() || written.as_f64()?.to_string() == number.to_string()).then_some(number)
    }

    pub fn to_value(&self) -> Value<'_> {
        match self {
            Self::Missing => Value::Text(""),
            Self::Text(text) => Value::Text(text),
            Self::Number(parts) => {
                let zeros = (0..=PLACES).rfind(|zeros| parts % 10_i128.pow(*zeros) == 0).unwrap_or_default();
                Value::decimal((parts / 10_i128.pow(zeros)) as i64, (PLACES - zeros) as u8)
            }
        }
    }

    pub fn to_json(&self) -> Json {
        match self {
            Self::Number(_) => self.to_string().parse().unwrap_or_default(),
            _ => json!(self.to_value().to_string()),
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing => formatter.write_str("empty"),
            Self::Number(parts) => {
                formatter.write_str(decimal_text(parts, PLACES as usize).trim_end_matches('0').trim_end_matches('.'))
            }
            Self::Text(text) => write!(formatter, "{text:.80}"),
        }
    }
}

/// A value, and whether it is inside.
pub type End<T> = Option<(T, bool)>;

#[derive(Clone)]
pub enum Choice<T> {
    Is(T),
    Between(End<T>, End<T>),
}

impl<T> Choice<T> {
    /// For `<`, `<=`, `>`, `>=` or `=`.
    pub fn compared(sign: &str, value: T) -> Self {
        match sign {
            "<" | "<=" => Self::Between(None, Some((value, sign == "<="))),
            ">" | ">=" => Self::Between(Some((value, sign == ">=")), None),
            _ => Self::Is(value),
        }
    }

    pub fn values(&self) -> Vec<&T> {
        match self {
            Self::Is(value) => vec![value],
            Self::Between(low, high) => [low, high].into_iter().flatten().map(|(value, _)| value).collect(),
        }
    }
}

/// It holds if one of its choices does, or if none does.
#[derive(Clone)]
pub struct Test<T> {
    pub is_negated: bool,
    pub choices: Vec<Choice<T>>,
}

impl<T> Test<T> {
    pub fn any() -> Self {
        Self { is_negated: true, choices: Vec::new() }
    }

    pub fn is_any(&self) -> bool {
        self.is_negated && self.choices.is_empty()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.choices.iter().flat_map(Choice::values)
    }

    pub fn is_ordered(&self) -> bool {
        self.choices.iter().any(|choice| matches!(choice, Choice::Between(..)))
    }

    pub fn try_map<U, E>(&self, read: impl Fn(&T) -> Result<U, E>) -> Result<Test<U>, E> {
        let end = |end: &End<T>| end.as_ref().map(|(value, is_inside)| Ok((read(value)?, *is_inside))).transpose();
        let choice = |choice: &Choice<T>| match choice {
            Choice::Is(value) => read(value).map(Choice::Is),
            Choice::Between(low, high) => Ok(Choice::Between(end(low)?, end(high)?)),
        };
        Ok(Test { is_negated: self.is_negated, choices: self.choices.iter().map(choice).collect::<Result<_, _>>()? })
    }
}

fn starts_before_end(low: &End<Constant>, high: &End<Constant>) -> bool {
    low.as_ref().zip(high.as_ref()).is_none_or(|(low, high)| low.0 < high.0 || low.0 == high.0 && low.1 && high.1)
}

impl Test<Constant> {
    pub fn only_value(&self) -> Option<&Constant> {
        if let (false, [Choice::Is(value)]) = (self.is_negated, &self.choices[..]) { Some(value) } else { None }
    }

    pub fn has_empty_range(&self) -> bool {
        self.choices.iter().any(|choice| matches!(choice, Choice::Between(low, high) if !starts_before_end(low, high)))
    }

    /// As `>= 5, < 10` is, whose writer meant both and not either.
    pub fn is_always_met(&self) -> bool {
        matches!(&self.choices[..], [Choice::Between(low @ Some(_), None), Choice::Between(None, high)]
            | [Choice::Between(None, high), Choice::Between(low @ Some(_), None)] if starts_before_end(low, high))
    }

    /// A value, or a list such as `[any]`, `[>=, 5, <, 10]`, `[either, a, b]` or `[not, a]`.
    pub fn to_json(&self) -> Json {
        let end = |end: &End<Constant>, signs: [&str; 2]| {
            Vec::from_iter(
                end.iter().flat_map(|(value, is_inside)| [json!(signs[usize::from(*is_inside)]), value.to_json()]),
            )
        };
        let choice = |choice: &Choice<Constant>| match choice {
            Choice::Is(value) => value.to_json(),
            Choice::Between(low, high) => json!([end(low, [">", ">="]), end(high, ["<", "=<"])].concat()),
        };
        let word = match (self.is_negated, &self.choices[..]) {
            (false, [only]) => return choice(only),
            (true, []) => "any",
            (true, _) => "not",
            (false, _) => "either",
        };
        [json!(word)].into_iter().chain(self.choices.iter().map(choice)).collect()
    }
}

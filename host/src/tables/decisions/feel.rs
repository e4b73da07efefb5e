//! The part of FEEL, DMN's language, that a decision table's cells usually have: constants, comparisons, ranges and lists.

use super::conditions::{Choice, Constant, Test};
use crate::model::ColumnType;
use crate::tables::reading::grid::{Cell, Form};
use crate::tables::reading::typing::Reading;

/// `Any` is the type of `null`.
pub type Literal = (Constant, ColumnType);

struct Text<'a>(&'a str);

/// `None` for anything else that FEEL has.
pub fn test(text: &str) -> Option<Test<Literal>> {
    let mut rest = Text(text);
    if matches!(text, "" | "-") {
        return Some(Test::any());
    }
    let has_brackets = rest.takes("not") && rest.takes("(");
    if !has_brackets {
        rest = Text(text);
    }
    let test = match !has_brackets && rest.takes("!=") {
        true => Test { is_negated: true, choices: vec![Choice::Is(rest.literal()?)] },
        false => Test { is_negated: has_brackets, choices: rest.choices()? },
    };
    ((!has_brackets || rest.takes(")")) && rest.0.trim().is_empty()).then_some(test)
}

pub fn literal(text: &str) -> Option<Literal> {
    let mut rest = Text(if text.is_empty() || text == "-" { "null" } else { text });
    rest.literal().filter(|_| rest.0.trim().is_empty())
}

fn read(kind: ColumnType, form: Form, text: &str) -> Option<Literal> {
    let reading = Reading { kind, spelling: None, first_year: None, is_lenient: true };
    Some((Constant::of(reading.value(Cell { form, text }, &mut String::new())?)?, kind))
}

impl Text<'_> {
    fn takes(&mut self, start: &str) -> bool {
        self.0.trim_start().strip_prefix(start).map(|rest| self.0 = rest).is_some()
    }

    fn takes_one<'w>(&mut self, starts: &[&'w str]) -> Option<&'w str> {
        starts.iter().copied().find(|start| self.takes(start))
    }

    fn choices(&mut self) -> Option<Vec<Choice<Literal>>> {
        let mut choices = vec![self.choice()?];
        while self.takes(",") {
            choices.push(self.choice()?);
        }
        Some(choices)
    }

    fn choice(&mut self) -> Option<Choice<Literal>> {
        let choice = match self.takes_one(&["[", "(", "]"]) {
            Some(open) => {
                let (low, high) = (self.literal().filter(|_| self.takes(".."))?, self.literal()?);
                Choice::Between(Some((low, open == "[")), Some((high, self.takes_one(&["]", ")", "["])? == "]")))
            }
            None => Choice::compared(self.takes_one(&["<=", ">=", "<", ">", "="]).unwrap_or("="), self.literal()?),
        };
        let has_order = |(_, kind): &&Literal| !matches!(kind, ColumnType::Any | ColumnType::Boolean);
        (matches!(choice, Choice::Is(_)) || choice.values().iter().all(has_order)).then_some(choice)
    }

    fn literal(&mut self) -> Option<Literal> {
        match self.takes_one(&["null", "true", "false", "@", "date and time", "date", "\""]) {
            Some("null") => Some((Constant::Missing, ColumnType::Any)),
            Some(truth @ ("true" | "false")) => Some((Constant::Text(truth.to_owned()), ColumnType::Boolean)),
            Some("\"") => self
                .string()
                .map(|text| (if text.is_empty() { Constant::Missing } else { Constant::Text(text) }, ColumnType::Text)),
            Some(maker) => {
                let has_brackets = maker != "@";
                let text = ((!has_brackets || self.takes("(")) && self.takes("\"")).then(|| self.string())??;
                let is_iso = text
                    .get(..5)
                    .is_some_and(|year| year.ends_with('-') && year.starts_with(|it: char| it.is_ascii_digit()));
                read(ColumnType::Date, Form::Typed, &text).filter(|_| is_iso && (!has_brackets || self.takes(")")))
            }
            None => self.number(),
        }
    }

    /// After its opening quote.
    fn string(&mut self) -> Option<String> {
        let (mut text, mut characters) = (String::new(), self.0.chars());
        loop {
            text.push(match characters.next()? {
                '"' => break,
                '\\' => match characters.next()? {
                    'u' => {
                        char::from_u32(u32::from_str_radix(&String::from_iter(characters.by_ref().take(4)), 16).ok()?)?
                    }
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => Some(other).filter(|it| "\"'\\".contains(*it))?,
                },
                other => other,
            });
        }
        self.0 = characters.as_str();
        Some(text)
    }

    fn number(&mut self) -> Option<Literal> {
        let (sign, text) = (if self.takes("-") { "-" } else { "" }, self.0.trim_start());
        let end = text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len());
        let digits =
            text[..end].split("..").next().filter(|digits| digits.ends_with(|it: char| it.is_ascii_digit()))?;
        self.0 = &text[digits.len()..];
        read(ColumnType::Decimal, Form::Number, &format!("{sign}{digits}"))
    }
}

//! The columns of a table.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    Text,
    Integer,
    Number,
    Decimal,
    Date,
    Boolean,
    Any,
}

impl ColumnType {
    pub const ALL: [Self; 7] =
        [Self::Text, Self::Integer, Self::Number, Self::Decimal, Self::Date, Self::Boolean, Self::Any];

    pub fn word(self) -> &'static str {
        ["text", "integer", "number", "decimal", "date", "boolean", "any"][self as usize]
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Number | Self::Decimal)
    }
}

/// A number's decimal mark, or the order of a date's parts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spelling {
    Point,
    Comma,
    Dmy,
    Mdy,
    Ymd,
    /// Text that is a time of day.
    Time,
}

impl Spelling {
    pub const OF_NUMBERS: [Self; 2] = [Self::Point, Self::Comma];
    pub const OF_DATES: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];

    pub fn word(self) -> &'static str {
        ["point", "comma", "dmy", "mdy", "ymd", "time"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// The name that the file gives it, which `columns` may have replaced.
    pub heading: String,
    /// `None` while it has had no value.
    pub kind: Option<ColumnType>,
    /// `None` where its cells read the same either way.
    pub spelling: Option<Spelling>,
    /// A caller gave the type, so it was no guess.
    pub is_stated: bool,
    /// The sign that its amounts had, such as `£`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// A year of two digits is one of the hundred from this one on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_year: Option<u16>,
}

impl Column {
    /// One that has no type yet.
    pub fn called(name: &str) -> Self {
        let (name, heading) = (name.to_owned(), name.to_owned());
        Self { name, heading, kind: None, spelling: None, is_stated: false, currency: None, first_year: None }
    }

    pub fn declared(named: &NamedColumn) -> Self {
        let kind = ColumnType::ALL.into_iter().find(|kind| kind.word() == named.kind);
        Self { kind, is_stated: true, ..Self::called(&named.name) }
    }

    pub fn named(&self) -> NamedColumn {
        NamedColumn { name: self.name.clone(), kind: self.kind.unwrap_or(ColumnType::Any).word().to_owned() }
    }
}

/// A column, as replies and the guest know it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
}

impl NamedColumn {
    /// The name as a goal must write it. Without its quotes, `0_499` would be the number 499.
    pub fn key(&self) -> String {
        let is_word = self.name.starts_with(|first: char| first.is_alphabetic() && !first.is_uppercase());
        let is_number = self.name.parse().is_ok_and(|it: u32| it <= 1_000_000 && it.to_string() == self.name);
        if is_word || is_number { self.name.clone() } else { format!("'{}'", self.name) }
    }
}

//! The one error type, in the shape that replies give it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Warning;
use super::{Answer, Group, Hint};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in a word that a program can branch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    Syntax,
    UnknownPredicate,
    Exception,
    Permission,
    NotFound,
    InvalidArgument,
    Storage,
    TimeLimit,
    MemoryLimit,
    DepthLimit,
    SizeLimit,
    Cancelled,
    /// A write would break a constraint of the memory's.
    Integrity,
    /// A write's condition does not hold, or a later revision is in its way.
    Conflict,
}

impl ErrorKind {
    /// Whether the call met a limit, rather than a mistake.
    pub(crate) fn is_stop(self) -> bool {
        use ErrorKind::*;
        matches!(self, TimeLimit | MemoryLimit | DepthLimit | SizeLimit | Cancelled)
    }

    pub(crate) fn because(self, message: impl Into<String>) -> Error {
        Error {
            kind: self,
            message: message.into(),
            line: None,
            column: None,
            question: None,
            code: None,
            unknown: None,
            partial: Box::default(),
        }
    }
}

/// The cause of an error, where some code treats it apart from others of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// An argument is unknown, or of the wrong type.
    BadArgument,
    MissingArgument,
    NotAFact,
    NotAFile,
    OutsideRoots,
    /// The caller lacks a right to a memory.
    Denied,
}

/// A call that did not finish. A write that returns one has changed nothing, unless it says that it is in doubt.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Error {
    pub kind: ErrorKind,
    /// What is wrong, where, and what to do next.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// The goal of the question whose typed answer was refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Box<str>>,
    #[serde(default, skip_serializing)]
    pub(crate) code: Option<Code>,
    /// The predicate that was not found.
    #[serde(default, skip_serializing)]
    pub(crate) unknown: Option<Box<Group>>,
    #[serde(skip)]
    pub(crate) partial: Box<Partial>,
}

/// What a call had produced when it ended.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Partial {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answers: Option<Vec<Answer>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
    /// The memories that the call reached, and that its image lacks.
    #[serde(skip)]
    pub needs: Vec<String>,
    /// The argument that the error is about.
    #[serde(skip)]
    pub argument: Option<String>,
}

impl Error {
    /// The answers that a query found before it ended.
    pub fn answers(&self) -> &[Answer] {
        self.partial.answers.as_deref().unwrap_or_default()
    }

    /// The likely causes, with the text that mends each.
    pub fn hints(&self) -> &[Hint] {
        &self.partial.hints
    }

    pub(crate) fn at_line(mut self, line: u32) -> Self {
        self.line = Some(line);
        self
    }

    pub(crate) fn coded(mut self, code: Code) -> Self {
        self.code = Some(code);
        self
    }

    pub(crate) fn missing_argument(tool: &str, name: &str) -> Self {
        let mut error = Self::invalid(format!("`{tool}` needs the argument `{name}`.")).coded(Code::MissingArgument);
        error.partial.argument = Some(name.to_owned());
        error
    }

    pub(crate) fn bad_argument(message: impl Into<String>) -> Self {
        Self::invalid(message).coded(Code::BadArgument)
    }

    /// The same error in other words.
    pub(crate) fn reworded(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        ErrorKind::InvalidArgument.because(message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

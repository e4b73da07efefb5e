//! Tokens and grants, as values.

pub struct Token {
    pub name: String,
    pub is_admin: bool,
    pub time: String,
    pub is_revoked: bool,
}

/// Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    None,
    Read,
    Write,
}

#[derive(Clone)]
pub struct Grant {
    pub name: String,
    pub memory: String,
    pub access: Access,
}

impl Access {
    pub fn word(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Read => "read",
            Self::Write => "write",
        }
    }

    pub fn from_word(word: &str) -> Self {
        [Self::Read, Self::Write].into_iter().find(|access| access.word() == word).unwrap_or(Self::None)
    }
}

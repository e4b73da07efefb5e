//! What a memory says about its decimal numbers. prolog/memory/decimals.pl says what follows from that.

use serde::{Deserialize, Serialize};

/// Of several that a memory has, the last here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decimals {
    /// By a table, or by one of our declarations.
    Implied,
    Float,
    Exact,
}

impl Decimals {
    /// The guest asks for an image with these as it asks for one with another memory. No memory has such a name.
    pub fn needed_as(name: &str) -> Option<Self> {
        let names =
            [("decimals(implied)", Self::Implied), ("decimals(float)", Self::Float), ("decimals(exact)", Self::Exact)];
        names.into_iter().find_map(|(known, decimals)| (known == name).then_some(decimals))
    }

    pub fn among<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<Self> {
        names.into_iter().filter_map(|name| Self::needed_as(name)).max()
    }
}

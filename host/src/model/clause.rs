//! Clauses, as the host holds them: text that only the guest can read.

use serde::{Deserialize, Serialize};

/// The remembered clauses that are kept together, in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    Clauses {
        name: String,
        arity: u32,
    },
    Declaration,
    Doc,
    /// Changes that take clauses out of a loaded file.
    Hide,
    /// Changes that take a declaration out of a loaded file, which must be known before it loads.
    HideDeclaration,
    /// It has no clauses. A memory that has ever had it may have constraints.
    Constraints,
}

impl Group {
    pub fn is_predicate(&self) -> bool {
        matches!(self, Self::Clauses { .. })
    }
}

#[derive(Clone)]
pub struct NewClause {
    pub canonical: String,
    pub text: Option<String>,
    pub line: Option<u32>,
}

/// A number for each term of a file, by which the changes between two of its versions are counted.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Fingerprints {
    pub clauses: Vec<i32>,
    pub declarations: Vec<i32>,
}

impl Fingerprints {
    pub fn extend(&mut self, more: Self) {
        self.clauses.extend(more.clauses);
        self.declarations.extend(more.declarations);
    }

    /// Little-endian words: the number of clauses, theirs, and then those of the declarations.
    pub fn to_bytes(&self) -> Vec<u8> {
        let count = [self.clauses.len() as i32];
        count.iter().chain(&self.clauses).chain(&self.declarations).flat_map(|word| word.to_le_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut words = bytes.as_chunks().0.iter().map(|word| i32::from_le_bytes(*word));
        let count = words.next().unwrap_or_default();
        Self { clauses: words.by_ref().take(count as usize).collect(), declarations: words.collect() }
    }
}

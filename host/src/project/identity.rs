//! Who is calling, and what they may do.

use std::collections::BTreeMap;

use crate::model::{Code, Error, ErrorKind};
use crate::store::{Access, Grant};

/// In a grant, every memory that has no grant of its own for that name.
pub const EVERY_MEMORY: &str = "*";
const LONGEST_CLIENT_NAME: usize = 60;

#[derive(Clone)]
pub struct Identity {
    /// The author of their writes.
    pub name: String,
    /// Nobody chose the name: it is the system user's.
    is_implied: bool,
    /// `None` for the operator, who may do anything.
    pub(super) rights: Option<Rights>,
}

#[derive(Clone)]
pub(super) struct Rights {
    is_admin: bool,
    /// For each name that the caller has, its grants by memory.
    grants: BTreeMap<String, BTreeMap<String, Access>>,
}

impl Identity {
    /// The system's user, unless a name is given.
    pub fn operator(name: Option<&str>) -> Self {
        let implied = || whoami::username().unwrap_or_else(|_| "unknown".to_owned());
        Self { name: name.map_or_else(implied, str::to_owned), is_implied: name.is_none(), rights: None }
    }

    pub fn with_grants(name: String, is_admin: bool, given: Vec<Grant>) -> Self {
        let mut grants = BTreeMap::<_, BTreeMap<_, _>>::new();
        for Grant { name, memory, access } in given {
            grants.entry(name).or_default().insert(memory, access);
        }
        Self { name, is_implied: false, rights: Some(Rights { is_admin, grants }) }
    }

    /// A client's name is added only to one that nobody chose.
    pub fn through(mut self, client: &str) -> Self {
        let client = String::from_iter(client.chars().filter(|it| !it.is_control()).take(LONGEST_CLIENT_NAME));
        if self.is_implied && !client.is_empty() {
            self.name = format!("{} via {client}", self.name);
        }
        self
    }

    /// The name that cursors and slots belong to. `None` is the operator.
    pub fn member(&self) -> Option<&str> {
        self.rights.as_ref().map(|_| &*self.name)
    }

    /// One who works alone is not told beside every fact that they wrote it.
    pub fn is_told_of(&self, author: &str) -> bool {
        !self.is_implied || author.split(" via ").next() != self.name.split(" via ").next()
    }

    pub fn is_admin(&self) -> bool {
        self.rights.as_ref().is_none_or(|rights| rights.is_admin)
    }

    pub fn has_any_right(&self) -> bool {
        let mut granted = self.rights.iter().flat_map(|rights| rights.grants.values().flat_map(BTreeMap::values));
        self.is_admin() || granted.any(|access| *access > Access::None)
    }

    /// The most that any of the caller's names is granted. An admin may write where no grant says otherwise.
    pub fn access(&self, memory: &str) -> Access {
        let names = self.rights.iter().flat_map(|rights| rights.grants.values());
        let granted = names.filter_map(|grants| grants.get(memory).or(grants.get(EVERY_MEMORY)).copied()).max();
        granted.unwrap_or(if self.is_admin() { Access::Write } else { Access::None })
    }

    pub fn may_read(&self, memory: &str) -> bool {
        self.access(memory) >= Access::Read
    }
}

/// The same whether or not there is such a memory.
pub fn denied(access: Access, memory: &str) -> Error {
    let (verb, word) = (if access == Access::Write { "write to" } else { "read" }, access.word());
    ErrorKind::Permission
        .because(format!(
            "You may not {verb} the memory {memory:.80}, and this call needs that. The operator can allow it with \
             `hornbox grant NAME {memory:.80} {word}`."
        ))
        .coded(Code::Denied)
}

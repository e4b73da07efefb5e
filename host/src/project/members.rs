//! The tokens and grants of a project's store.

use super::identity::EVERY_MEMORY;
use super::{Identity, Project, is_name};
use crate::model::{Error, ErrorKind, Result};
use crate::store::{Digest, Grant};

/// The author of what is written with `HORNBOX_TOKEN`.
pub const OPERATOR: &str = "operator";
/// It lets a scanner for leaked secrets know a token, and a server tell one from a JWT.
pub const TOKEN_PREFIX: &str = "hbx_";
const LONGEST_NAME: usize = 255;

impl Project {
    /// Returns the secret, which is kept nowhere. With 256 random bits, it needs no slow hash.
    pub fn create_token(&self, name: &str, is_admin: bool) -> Result<String> {
        self.may_change_members(name)?;
        if name == OPERATOR {
            return Err(Error::invalid(format!("{OPERATOR} is the name of HORNBOX_TOKEN. Choose another.")));
        }
        let mut random = [0; 32];
        getrandom::fill(&mut random).expect("the system has a source of randomness");
        let secret = format!("{TOKEN_PREFIX}{}", Digest::of(&random).to_hex());
        self.home.write(|writer| {
            if writer.reader().tokens()?.iter().any(|token| token.name == name && !token.is_revoked) {
                return Err(Error::invalid(format!("{name} has a token. Revoke it first, or choose another name.")));
            }
            writer.set_token(name, &Digest::of(secret.as_bytes()), is_admin)
        })?;
        Ok(secret)
    }

    pub fn revoke_token(&self, name: &str) -> Result<()> {
        self.may_change_members(name)?;
        let missing = || ErrorKind::NotFound.because(format!("{name} has no token. `hornbox token list` shows them."));
        self.home.write(|writer| writer.revoke_token(name)?.then_some(()).ok_or_else(missing))
    }

    pub fn grant(&self, grant: &Grant) -> Result<()> {
        self.may_change_members(&grant.name)?;
        if grant.memory != EVERY_MEMORY && !is_name(&grant.memory) {
            return Err(Error::invalid(format!("`{:.80}` is neither a memory's name nor '*'.", grant.memory)));
        }
        self.home.write(|writer| writer.grant(grant))
    }

    /// `None` for a secret that is no token's, or no longer.
    pub fn holder_of(&self, secret: &str) -> Result<Option<Identity>> {
        let found = self.home.read(|reader| reader.token_with(&Digest::of(secret.as_bytes())))?;
        Ok(found.map(|(name, is_admin, grants)| Identity::with_grants(name, is_admin, grants)))
    }

    fn may_change_members(&self, name: &str) -> Result<()> {
        if name.trim() != name || name.is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
            return Err(Error::invalid(format!(
                "A name is one line of 1 to {LONGEST_NAME} bytes, with no space at its ends."
            )));
        }
        self.must_allow_changes_to(EVERY_MEMORY)
    }
}

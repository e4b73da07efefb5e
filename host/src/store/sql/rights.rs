//! Tokens, and what each name may do.

use super::{Parameter, Reader, Row, Writer, now};
use crate::model::Result;
use crate::store::{Access, Digest, Grant, Token};

/// A revoked token keeps its row, so that revoking the last one does not open the server to everybody.
/// Its digest is then this text and its name, which no secret has.
const REVOKED: &str = "revoked, and longer than any digest: ";

impl Reader<'_> {
    pub fn has_tokens(&self) -> Result<bool> {
        self.exists("SELECT 1 FROM tokens", &[])
    }

    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.rows("SELECT name, is_admin, time, length(digest) != 32 FROM tokens ORDER BY name", &[], |row| {
            Ok(Token { name: row.get(0)?, is_admin: row.get(1)?, time: row.get(2)?, is_revoked: row.get(3)? })
        })
    }

    /// Its name, whether it is an admin's, and its grants.
    pub fn token_with(&self, digest: &Digest) -> Result<Option<(String, bool, Vec<Grant>)>> {
        let sql =
            "SELECT tokens.name, memory, access, is_admin FROM tokens LEFT JOIN grants ON grants.name = tokens.name
                   WHERE digest = ?";
        let mut found = None;
        self.each(sql, &[digest], |row| {
            let (_, _, grants) = found.get_or_insert((row.get(0)?, row.get(3)?, Vec::new()));
            grants.extend(row.get::<Option<&str>>(1)?.map(|_| grant(row)).transpose()?);
            Ok(())
        })?;
        Ok(found)
    }

    /// With no names, everybody's.
    pub fn grants(&self, names: Option<&[&str]>) -> Result<Vec<Grant>> {
        match names {
            Some(names) => self.rows("SELECT name, memory, access FROM grants WHERE name IN ?", &[&names], grant),
            None => self.rows("SELECT name, memory, access FROM grants ORDER BY name, memory", &[], grant),
        }
    }
}

fn grant(row: &Row) -> Result<Grant> {
    Ok(Grant { name: row.get(0)?, memory: row.get(1)?, access: Access::from_word(row.get(2)?) })
}

impl Writer<'_> {
    pub fn set_token(&self, name: &str, digest: &Digest, is_admin: bool) -> Result<()> {
        let sql = "INSERT INTO tokens VALUES (?, ?, ?, ?) ON CONFLICT (name)
                   DO UPDATE SET digest = excluded.digest, is_admin = excluded.is_admin, time = excluded.time";
        self.execute(sql, &[&name, digest, &is_admin, &now()]).map(drop)
    }

    /// Returns whether there is one of that name.
    pub fn revoke_token(&self, name: &str) -> Result<bool> {
        let mark = format!("{REVOKED}{name}");
        let values = [Parameter::Bytes(Some(mark.as_bytes())), Parameter::Text(Some(name))];
        Ok(self.0.execute("UPDATE tokens SET digest = ? WHERE name = ?", &values)? > 0)
    }

    pub fn grant(&self, Grant { name, memory, access }: &Grant) -> Result<()> {
        let sql =
            "INSERT INTO grants VALUES (?, ?, ?) ON CONFLICT (name, memory) DO UPDATE SET access = excluded.access";
        self.execute(sql, &[name, memory, &access.word()]).map(drop)
    }
}

//! Getting deleted rows out of PostgreSQL's tables.

use std::time::{Duration, Instant};

use super::Postgres;
use crate::model::{Error, ErrorKind, Result};
use crate::store::sql::{Parameter, Transaction};

const PATIENCE: Duration = Duration::from_secs(10);
/// Each with the file that it is in, which a rewrite replaces.
const TABLES: &str =
    "SELECT oid::regclass::text, pg_relation_filenode(oid)::bigint, relowner::regrole::text FROM pg_class
                      WHERE relnamespace = 'hornbox'::regnamespace AND relkind = 'r' ORDER BY 1";
/// What holds a rewrite back: a writer in any database of the server, a reader of this one, or a standby.
const OLDER_THAN: &str = "SELECT WHERE txid_snapshot_xmin(txid_current_snapshot()) < ?1 OR EXISTS (
    SELECT FROM (SELECT backend_xmin FROM pg_stat_activity
                 WHERE (datname = current_database() OR datname IS NULL) AND pid != pg_backend_pid()
                 UNION ALL SELECT xmin FROM pg_replication_slots) AS held (oldest)
    WHERE age(oldest) > age((?1 % 4294967296)::text::xid))";

impl Postgres {
    pub fn scrub(&self) -> Result<(), String> {
        match self.outlast_readers().map_err(|error| error.message)? {
            true => self.rewrite_tables().map_err(|error| error.message),
            false => Err("an older transaction is still open on the database server, or on a standby".to_owned()),
        }
    }

    /// A rewrite keeps every row that an open transaction could still see.
    fn outlast_readers(&self) -> Result<bool> {
        let (session, began, mut now) = (self.session(None)?, Instant::now(), None);
        session.query("SELECT txid_current()", &[], &mut |row| row.get(0).map(|id| now = id))?;
        while session.execute(OLDER_THAN, &[Parameter::Integer(now)])? > 0 {
            if began.elapsed() > PATIENCE {
                return Ok(false);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(true)
    }

    fn rewrite_tables(&self) -> Result<()> {
        let session = self.session(None)?;
        // Only a session's first statement is in a hurry.
        let tables = || {
            let mut found = Vec::<(String, i64, String)>::new();
            session.query(TABLES, &[], &mut |row| {
                found.push((row.get(0)?, row.get(1)?, row.get(2)?));
                Ok(())
            })?;
            Ok::<_, Error>(found)
        };
        let before = tables()?;
        // ANALYZE replaces the samples that the planner keeps.
        let names = Vec::from_iter(before.iter().map(|(name, ..)| &**name)).join(", ");
        session.execute_script(&format!("VACUUM (FULL, ANALYZE) {names}"))?;
        // The server passes over another role's tables with only a warning.
        tables()?.into_iter().find(|table| before.contains(table)).map_or(Ok(()), |(name, _, owner)| {
            Err(ErrorKind::Permission
                .because(format!("only the role {owner}, which owns the table {name}, may rewrite it")))
        })
    }
}

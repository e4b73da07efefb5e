//! Getting deleted rows out of PostgreSQL's tables.

use std::time::{Duration, Instant};

use super::Postgres;
use crate::model::Result;
use crate::store::sql::{Parameter, Transaction};

const PATIENCE: Duration = Duration::from_secs(10);
/// The tables that have users' text. ANALYZE replaces the samples of it that the planner keeps.
const REWRITE: &str = "VACUUM (FULL, ANALYZE) hornbox.clauses, hornbox.predicates, hornbox.origins, hornbox.revisions,
                       hornbox.contents, hornbox.sources, hornbox.files, hornbox.notes";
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
        session.execute_script("SELECT")?;
        session.execute_script(REWRITE)
    }
}

//! A store in the schema `hornbox` of a PostgreSQL database, which any number of replicas share.

mod address;
mod certificates;
mod connecting;
mod notes;
mod options;
mod scrubbing;
mod session;
mod tls;
mod values;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub use address::Address;
use connecting::Connector;
use deadpool::Runtime;
use deadpool::managed::{Pool, QueueMode};
pub use notes::Lease;
use parking_lot::Mutex;
use session::Session;
pub use tls::cryptography;

use super::sql::{Parameter, Row, Transaction, nonce};
use super::{FORMAT, Overview, Reader, Writer, newer_format};
use crate::model::{ErrorKind, Result};

/// The statements are written for their indexes, in the order of their joins. Statistics lag behind a
/// large write, and must not talk the planner out of that.
macro_rules! begin {
    ($manner:literal, $more:literal) => {
        concat!(
            "BEGIN ISOLATION LEVEL ",
            $manner,
            "; SET LOCAL search_path = hornbox; SET LOCAL jit = off; SET LOCAL join_collapse_limit = 1;
             SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_hashjoin = off;
             SET LOCAL enable_mergejoin = off; SET LOCAL max_parallel_workers_per_gather = 0;",
            $more
        )
    };
}

const BEGIN_READING: &str = begin!("REPEATABLE READ READ ONLY", "");
/// A replica that freezes in the middle of a write loses the lock. A commit waits for the disk, whatever the default.
const BEGIN_WRITING: &str = begin!(
    "READ COMMITTED",
    "SET LOCAL lock_timeout = '120s'; SET LOCAL idle_in_transaction_session_timeout = '60s';
     SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
);
/// A published table that has no key refuses every update.
const ADD_KEYS: &str = "ALTER TABLE store ADD PRIMARY KEY (format);
                        ALTER TABLE files ADD row_key uuid PRIMARY KEY DEFAULT gen_random_uuid()";
/// Any number that other programs are unlikely to lock.
const SCHEMA_LOCK: i64 = i64::from_be_bytes(*b"hornbox!");

pub struct Postgres {
    address: Address,
    pool: Pool<Connector>,
    /// Once it is, a schema that goes missing is an error, and not an empty store.
    is_made: AtomicBool,
    /// So that writers who wait take no connections.
    writer: Mutex<()>,
    silent_at: Mutex<Option<Instant>>,
    /// With the stamp that the store had then.
    overview: Mutex<Option<(i64, Arc<Overview>)>>,
}

impl Postgres {
    /// Connects at the first use.
    pub fn at(address: Address) -> Result<Self> {
        let pool = Pool::builder(Connector::to(address.clone()))
            .max_size(address.pool_size)
            .queue_mode(QueueMode::Lifo)
            .wait_timeout(Some(2 * address.patience * address.servers.len() as u32))
            .runtime(Runtime::Tokio1);
        let pool = pool.build().expect("its timeouts have a runtime");
        Ok(Self {
            address,
            pool,
            is_made: AtomicBool::new(false),
            writer: Mutex::default(),
            silent_at: Mutex::default(),
            overview: Mutex::default(),
        })
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    fn session<'a>(&'a self, opening: Option<&'a str>) -> Result<Session<'a>> {
        if !self.is_made.load(Ordering::Acquire) {
            self.make_schema()?;
            self.migrate()?;
            self.stamp(&Session::new(self, None), "SELECT format, stamp FROM hornbox.store", &[])?;
            self.is_made.store(true, Ordering::Release);
        }
        Ok(Session::new(self, opening))
    }

    fn make_schema(&self) -> Result<()> {
        let session = Session::new(self, Some("BEGIN ISOLATION LEVEL READ COMMITTED"));
        let has = |sql: &str| session.execute(sql, &[]).map(|rows| rows > 0);
        let is_made = || has("SELECT FROM pg_tables WHERE schemaname = 'hornbox' AND tablename = 'store'");
        if is_made()? {
            return Ok(());
        }
        session.execute_script(&format!("SELECT pg_advisory_xact_lock({SCHEMA_LOCK})"))?;
        if is_made()? {
            return Ok(());
        }
        // One who was given the schema may not have the right to make one.
        if !has("SELECT FROM pg_namespace WHERE nspname = 'hornbox'")? {
            session.execute_script("CREATE SCHEMA hornbox")?;
        }
        session.execute_script(concat!("SET LOCAL search_path = hornbox;", include_str!("schema.sql")))?;
        session.commit()
    }

    fn migrate(&self) -> Result<()> {
        if Session::new(self, None).execute("SELECT FROM hornbox.store WHERE format = 2", &[])? == 0 {
            return Ok(());
        }
        let session = Session::new(self, Some(BEGIN_WRITING));
        // Of the replicas that start together, one finds it still so.
        session.execute_script(&format!("SELECT pg_advisory_xact_lock({SCHEMA_LOCK})"))?;
        if session.execute("SELECT FROM store WHERE format = 2", &[])? > 0 {
            session.execute_script(ADD_KEYS)?;
            session.execute("UPDATE store SET format = 3, stamp = ?", &[Parameter::Integer(Some(nonce()))])?;
            Writer(&session).migrate_numbers()?;
        }
        session.commit()
    }

    /// For a statement that gives the format and the stamp.
    fn stamp(&self, transaction: &dyn Transaction, sql: &str, parameters: &[Parameter]) -> Result<i64> {
        let mut found = (0, 0);
        transaction.query(sql, parameters, &mut |row: &Row| {
            found = (row.get(0)?, row.get(1)?);
            Ok(())
        })?;
        let problem = match found {
            (FORMAT, stamp) => return Ok(stamp),
            (newer, _) if newer > FORMAT => newer_format(newer),
            _ => "is not a Hornbox store. Choose another database".to_owned(),
        };
        Err(ErrorKind::Storage.because(format!("{} {problem}; it was not changed.", self.address)))
    }

    pub fn read<T>(&self, work: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        work(Reader(&self.session(Some(BEGIN_READING))?))
    }

    /// The lock is held to the commit, so revisions become visible in the order of their numbers.
    pub fn write<T>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        let _only_writer = self.writer.lock();
        let session = self.session(Some(BEGIN_WRITING))?;
        let stamp = [Parameter::Integer(Some(nonce()))];
        self.stamp(&session, "UPDATE store SET stamp = ? RETURNING format, stamp", &stamp)?;
        let outcome = work(&Writer(&session))?;
        session.commit().map(|()| outcome)
    }

    /// While nobody writes, this reads one row.
    pub fn overview(&self) -> Result<Arc<Overview>> {
        let sql = "SELECT format, stamp FROM hornbox.store";
        let stamp = self.stamp(&self.session(None)?, sql, &[])?;
        if let Some((_, known)) = self.overview.lock().as_ref().filter(|(then, _)| *then == stamp) {
            return Ok(known.clone());
        }
        let read = self.read(|reader| Ok((self.stamp(reader.0, sql, &[])?, Arc::new(reader.overview()?))))?;
        Ok(self.overview.lock().insert(read).1.clone())
    }
}

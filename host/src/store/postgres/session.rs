//! One connection of the pool, for one transaction.
//!
//! Nothing is kept on the server between transactions, neither a setting nor a prepared statement, so a
//! pooler may hand each one to another backend.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use deadpool::managed::{PoolError, TimeoutType};
use futures_util::TryStreamExt;
use futures_util::future::{TryFutureExt, try_join};
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, RowStream};

use super::Postgres;
use super::connecting::Connector;
use super::values::{self, Typed};
use crate::model::{Error, ErrorKind, Result};
use crate::store::sql::{Parameter, Row, Transaction, with_placeholders};

const LONGEST_STATEMENT: Duration = Duration::from_secs(600);
const LONGEST_COMMIT: Duration = Duration::from_secs(30);
/// So that writers in a queue do not each wait for a silent database in turn.
const SILENCE_BELIEVED_FOR: Duration = Duration::from_millis(250);
const ROWS_AT_ONCE: usize = 2000;
const BYTES_AT_ONCE: usize = 4 << 20;

/// It has no thread: the callers that are waiting drive it, which saves each statement two hand-overs.
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_all().build().expect("the system can poll sockets"));

type Object = deadpool::managed::Object<Connector>;

#[derive(Debug)]
pub enum Failure {
    Database(tokio_postgres::Error),
    /// A file or a name that the address has is of no use. This says why.
    Settings(String),
    Silent,
    Crowded,
}

impl Failure {
    /// Of several servers' failures, a refusal says more than one that is away.
    pub fn note(&mut self, later: Self) {
        let is_refusal = matches!(self, Self::Database(error) if error.as_db_error().is_some()) || self.is_of_tls();
        if !is_refusal {
            *self = later;
        }
    }

    fn is_of_tls(&self) -> bool {
        matches!(self, Self::Database(error) if error.to_string().contains("TLS"))
    }

    /// It says that the connection is gone, rather than that a statement is wrong.
    fn is_of_connection(&self) -> bool {
        let is_fatal = |error: &tokio_postgres::error::DbError| error.severity() != "ERROR";
        matches!(self, Self::Database(error) if error.as_db_error().is_none_or(is_fatal))
    }

    pub fn reason(&self) -> String {
        match self {
            Self::Database(error) => match (error.as_db_error(), std::error::Error::source(error)) {
                (Some(refusal), _) => refusal.message().to_owned(),
                (_, Some(cause)) => format!("{error}: {cause}").replace("unexpected error: ", ""),
                _ => error.to_string(),
            },
            Self::Settings(why) => why.clone(),
            Self::Silent => "it does not answer".to_owned(),
            Self::Crowded => "all connections to it are in use".to_owned(),
        }
    }

    fn advice(&self) -> &'static str {
        let error = match self {
            Self::Database(error) => error,
            Self::Settings(_) => return "Check the store's URL and the PG variables.",
            Self::Silent | Self::Crowded => return "Try again in a moment.",
        };
        match error.code() {
            _ if self.is_of_tls() => {
                "In the store's URL, name the certificate to trust with sslrootcert=FILE. On a network that you trust, \
                 sslmode=prefer connects without a check."
            }
            Some(&SqlState::INVALID_CATALOG_NAME) => "Create the database; Hornbox makes its tables.",
            Some(&SqlState::INVALID_PASSWORD | &SqlState::INVALID_AUTHORIZATION_SPECIFICATION) => {
                "Check the user and the password in the store's URL."
            }
            Some(&SqlState::INSUFFICIENT_PRIVILEGE) => {
                "The database's user must own the schema hornbox, or may create it."
            }
            Some(&SqlState::LOCK_NOT_AVAILABLE) => "Another process is writing; try again.",
            _ => "Try again in a moment, or have the database checked.",
        }
    }
}

async fn within<T>(time: Duration, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T, Failure> {
    tokio::time::timeout(time, work).await.map_err(|_| Failure::Silent)?.map_err(Failure::Database)
}

/// The connection's task must run once more for its socket to close, and with it any lock.
async fn discard(client: Object) {
    drop(Object::take(client));
    tokio::task::yield_now().await;
}

pub struct Session<'a> {
    store: &'a Postgres,
    /// Goes out together with the first statement. With `None`, each statement is a transaction.
    opening: Option<&'a str>,
    client: RefCell<Option<Object>>,
    /// PostgreSQL takes the COMMIT of a transaction that has failed, and rolls it back.
    failure: RefCell<Option<Error>>,
    is_open: Cell<bool>,
}

impl<'a> Session<'a> {
    pub fn new(store: &'a Postgres, opening: Option<&'a str>) -> Self {
        Self { store, opening, client: RefCell::default(), failure: RefCell::default(), is_open: Cell::new(false) }
    }

    fn failed(&self, failure: Failure) -> Error {
        let (address, reason, advice) = (&self.store.address, failure.reason(), failure.advice());
        let error = ErrorKind::Storage
            .because(format!("The store at {address} failed: {reason}. This call changed nothing. {advice}"));
        if (matches!(failure, Failure::Silent) || failure.is_of_connection())
            && let Some(client) = self.client.take()
        {
            RUNTIME.block_on(discard(client));
        }
        self.failure.replace(Some(error.clone()));
        error
    }

    fn run<T>(&self, statement: impl AsyncFn(&Client) -> Result<T, tokio_postgres::Error>) -> Result<T> {
        if let Some(error) = &*self.failure.borrow() {
            return Err(error.clone());
        }
        let (client, outcome) = match self.client.take() {
            Some(client) => {
                let outcome = RUNTIME.block_on(within(LONGEST_STATEMENT, statement(&client)));
                (client, outcome)
            }
            None if self.store.silent_at.lock().is_some_and(|time| time.elapsed() < SILENCE_BELIEVED_FOR) => {
                return Err(self.failed(Failure::Silent));
            }
            None => {
                let begun = RUNTIME.block_on(self.begin(statement));
                if matches!(begun, Err(Failure::Silent) | Ok((_, Err(Failure::Silent)))) {
                    self.store.silent_at.lock().replace(Instant::now());
                }
                begun.map_err(|failure| self.failed(failure))?
            }
        };
        self.client.replace(Some(client));
        outcome.map_err(|failure| self.failed(failure))
    }

    /// A connection that was idle while the database restarted shows that only now, and the next is tried.
    async fn begin<T>(
        &self,
        statement: impl AsyncFn(&Client) -> Result<T, tokio_postgres::Error>,
    ) -> Result<(Object, Result<T, Failure>), Failure> {
        let patience = self.store.address.patience;
        loop {
            let client = self.store.pool.get().await.map_err(|error| match error {
                PoolError::Backend(failure) => failure,
                PoolError::Timeout(TimeoutType::Wait) => Failure::Crowded,
                _ => Failure::Silent,
            })?;
            self.is_open.set(self.opening.is_some());
            let outcome = match self.opening {
                Some(sql) => {
                    let opened = within(patience, client.batch_execute(sql));
                    try_join(opened, within(LONGEST_STATEMENT, statement(&client))).map_ok(|(_, done)| done).await
                }
                None => within(patience, statement(&client)).await,
            };
            if Object::metrics(&client).recycle_count == 0 || !outcome.as_ref().is_err_and(Failure::is_of_connection) {
                return Ok((client, outcome));
            }
            discard(client).await;
        }
    }

    /// For statements that have no parameters.
    pub fn execute_script(&self, sql: &str) -> Result<()> {
        self.run(async |client| client.batch_execute(sql).await)
    }

    fn send(&self, sql: &str, parameters: &[Typed]) -> Result<Pin<Box<RowStream>>> {
        self.run(async |client| {
            let parameters = parameters.iter().map(|(value, kind)| (&**value, kind.clone()));
            client.query_typed_raw(sql, parameters).await.map(Box::pin)
        })
    }

    /// Returns how many rows the statement changed. `visit` may run the guest, so it is called outside the runtime.
    fn receive(&self, mut stream: Pin<Box<RowStream>>, visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<u64> {
        loop {
            let (mut rows, mut bytes) = (Vec::new(), 0);
            let some_rows = async {
                while rows.len() < ROWS_AT_ONCE && bytes < BYTES_AT_ONCE {
                    let Some(row) = stream.try_next().await? else { return Ok(true) };
                    bytes += row.raw_size_bytes();
                    rows.push(row);
                }
                Ok(false)
            };
            let has_ended = RUNTIME.block_on(within(LONGEST_STATEMENT, some_rows)).map_err(|it| self.failed(it))?;
            for row in &rows {
                let fields = (0..row.len()).map(|column| row.try_get(column)).collect::<Result<_, _>>();
                visit(&Row(fields.map_err(|error| self.failed(Failure::Database(error)))?))?;
            }
            if has_ended {
                return Ok(stream.rows_affected().unwrap_or_default());
            }
        }
    }

    fn exchange(&self, sql: &str, parameters: &[Parameter], visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<u64> {
        let sql = with_placeholders(sql, |number| format!("${number}"), |number| format!("= ANY(${number})"));
        let parameters = Vec::from_iter(parameters.iter().map(values::typed));
        self.receive(self.send(&sql.replace("CROSS JOIN", "JOIN"), &parameters)?, visit)
    }

    pub fn commit(self) -> Result<()> {
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
        let Some(client) = self.client.take() else { return Ok(()) };
        let Err(failure) = RUNTIME.block_on(within(LONGEST_COMMIT, client.batch_execute("COMMIT"))) else {
            return Ok(());
        };
        RUNTIME.block_on(discard(client));
        Err(ErrorKind::Storage.because(format!(
            "The store at {} failed during the commit: {}. This write is in doubt: it is stored whole, or not at all. \
             It is safe to send it again, and `history` shows whether it is there.",
            self.store.address,
            failure.reason()
        )))
    }
}

/// This is how a read ends, too.
impl Drop for Session<'_> {
    fn drop(&mut self) {
        if let Some(client) = self.client.take().filter(|_| self.is_open.get())
            && RUNTIME.block_on(within(self.store.address.patience, client.batch_execute("ROLLBACK"))).is_err()
        {
            RUNTIME.block_on(discard(client));
        }
    }
}

impl Transaction for Session<'_> {
    fn query(&self, sql: &str, parameters: &[Parameter], visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        self.exchange(sql, parameters, visit).map(drop)
    }

    fn execute(&self, sql: &str, parameters: &[Parameter]) -> Result<u64> {
        self.exchange(sql, parameters, &mut |_| Ok(()))
    }

    fn insert<'a>(&self, into: &str, conflict: &str, rows: &mut dyn Iterator<Item = Vec<Parameter<'a>>>) -> Result<()> {
        loop {
            let (mut some, mut bytes) = (Vec::new(), 0);
            while let Some(row) = (bytes < BYTES_AT_ONCE).then(|| rows.next()).flatten() {
                bytes += row.iter().map(values::size).sum::<usize>();
                some.push(row);
            }
            let Some(width) = some.first().map(Vec::len) else { return Ok(()) };
            let arrays = Vec::from_iter((1..=width).map(|number| format!("unnest(${number})"))).join(", ");
            let columns = Vec::from_iter((0..width).map(|position| values::column(&some, position)));
            let stream = self.send(&format!("INSERT INTO {into} SELECT {arrays} {conflict}"), &columns)?;
            self.receive(stream, &mut |_| Ok(()))?;
        }
    }

    fn prepare_to_erase(&self) -> Result<()> {
        self.execute_script("DELETE FROM notes")
    }
}

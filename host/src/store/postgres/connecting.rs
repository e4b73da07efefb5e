//! Making the pool's connections. Each server, and each address of its name, gets the whole of the patience.

use std::net::IpAddr;
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};

use deadpool::managed::{Manager, Metrics, RecycleError, RecycleResult};
use tokio::task::AbortHandle;
use tokio::time::timeout;
use tokio_postgres::Client;

use super::address::{Address, Server};
use super::session::Failure;
use super::tls::Mode;

pub struct Connector {
    address: Address,
    /// The server that let us in last is tried first, so that a silent one costs its wait only once.
    latest: AtomicUsize,
}

pub struct Connection {
    client: Client,
    task: AbortHandle,
}

impl Deref for Connection {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Manager for Connector {
    type Type = Connection;
    type Error = Failure;

    async fn create(&self) -> Result<Connection, Failure> {
        let (servers, first, mut failure) =
            (&self.address.servers, self.latest.load(Ordering::Relaxed), Failure::Silent);
        for index in (first..servers.len()).chain(0..first) {
            let addresses = self.addresses_of(&servers[index]).await;
            for address in addresses.map_err(|why| failure.note(why)).unwrap_or_default() {
                match timeout(self.address.patience, self.connect(&servers[index], address)).await {
                    Ok(Ok(connection)) => {
                        self.latest.store(index, Ordering::Relaxed);
                        return Ok(connection);
                    }
                    Ok(Err(why)) => failure.note(why),
                    Err(_) => failure.note(Failure::Silent),
                }
            }
        }
        Err(failure)
    }

    async fn recycle(&self, connection: &mut Connection, _: &Metrics) -> RecycleResult<Failure> {
        if connection.client.is_closed() { Err(RecycleError::message("it is closed")) } else { Ok(()) }
    }
}

impl Connector {
    pub fn to(address: Address) -> Self {
        Self { address, latest: AtomicUsize::new(0) }
    }

    /// A Unix socket has `None`.
    async fn addresses_of(&self, server: &Server) -> Result<Vec<Option<IpAddr>>, Failure> {
        if server.address.is_some() || server.host.starts_with('/') {
            return Ok(vec![server.address]);
        }
        let found = timeout(self.address.patience, tokio::net::lookup_host((&*server.host, server.port))).await;
        let found = found.map_err(|_| Failure::Silent)?;
        let found = found.map_err(|error| Failure::Settings(format!("{}: {error}", server.host)))?;
        Ok(found.map(|socket| Some(socket.ip())).collect())
    }

    async fn connect(&self, server: &Server, address: Option<IpAddr>) -> Result<Connection, Failure> {
        let Address { options, config, mode, .. } = &self.address;
        let mode = address.map_or(Mode::Disable, |address| mode.unwrap_or_else(|| Mode::usual(options, address)));
        let (mut config, port) = (config.clone(), server.port.to_string());
        config.host(&server.host).port(server.port).ssl_mode(mode.for_driver());
        address.into_iter().for_each(|address| _ = config.hostaddr(address));
        let host = if address.is_some() { &server.host } else { "localhost" };
        let password =
            options.password_for([host, &port, self.address.database(), config.get_user().unwrap_or_default()]);
        password.map_err(Failure::Settings)?.into_iter().for_each(|password| _ = config.password(password));
        let tls = mode.connector(options).map_err(Failure::Settings)?;
        let (client, connection) = config.connect(tls).await.map_err(Failure::Database)?;
        Ok(Connection { client, task: tokio::spawn(connection).abort_handle() })
    }
}

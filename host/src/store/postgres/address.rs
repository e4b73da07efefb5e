//! Where a shared store is: one server or several, of which the first that takes writes is used.

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::TargetSessionAttrs;

use super::options::{Options, malformed};
use super::tls::Mode;
use crate::model::Result;

const USUAL_POOL: usize = 16;
/// A call may read inside a read, and one connection may be writing.
const LEAST_POOL: usize = 4;
const USUAL_PATIENCE: Duration = Duration::from_secs(3);
const USUAL_PORT: u16 = 5432;
/// The driver reads these as libpq does.
const PASSED_ON: [&str; 6] = ["user", "dbname", "options", "application_name", "channel_binding", "sslnegotiation"];

#[derive(Clone)]
pub struct Address {
    pub(super) options: Options,
    /// All but the server, the password and TLS.
    pub(super) config: Box<Config>,
    pub(super) servers: Vec<Server>,
    /// `None` leaves it to where the server is.
    pub(super) mode: Option<Mode>,
    pub(super) pool_size: usize,
    /// How long a server may take to let us in, and to begin a transaction.
    pub(super) patience: Duration,
}

#[derive(Clone)]
pub struct Server {
    /// A name, an IP address, or the folder of a Unix socket.
    pub host: String,
    /// Then the name is only for its certificate and its password.
    pub address: Option<IpAddr>,
    pub port: u16,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self> {
        Self::of(Options::of(url)?).ok_or_else(malformed)
    }

    fn of(options: Options) -> Option<Self> {
        let number = |name| options.get(name).map_or(Some(None), |text| text.parse::<u32>().ok().map(Some));
        let patience = number("connect_timeout")?.filter(|seconds| *seconds > 0);
        Some(Self {
            config: Box::new(config_of(&options)?),
            servers: servers_of(&options)?,
            mode: options.get("sslmode").map_or(Some(None), |word| Mode::named(word).map(Some))?,
            pool_size: number("pool_size")?.map_or(USUAL_POOL, |size| LEAST_POOL.max(size as usize)),
            patience: patience.map_or(USUAL_PATIENCE, |seconds| Duration::from_secs(seconds.into())),
            options,
        })
    }

    pub(super) fn database(&self) -> &str {
        self.config.get_dbname().or(self.config.get_user()).unwrap_or_default()
    }
}

fn servers_of(options: &Options) -> Option<Vec<Server>> {
    let [hosts, addresses, ports] =
        ["host", "hostaddr", "port"].map(|name| options.get(name).map_or(Vec::new(), |it| it.split(',').collect()));
    let count = hosts.len().max(addresses.len()).max(1);
    let server = |index: usize| {
        let [host, address, port] = [hosts.get(index), addresses.get(index), ports.get(index).or(ports.first())]
            .map(|text| text.copied().filter(|text| !text.is_empty()));
        Some(Server {
            host: host.or(address).unwrap_or("localhost").to_owned(),
            address: address.map(str::parse).transpose().ok()?,
            port: port.map_or(Ok(USUAL_PORT), str::parse).ok()?,
        })
    };
    (0..count).map(server).collect::<Option<_>>().filter(|_| ports.len() <= 1 || ports.len() == count)
}

fn config_of(options: &Options) -> Option<Config> {
    let quoted = |name| Some(format!("{name}='{}' ", options.get(name)?.replace('\\', "\\\\").replace('\'', "\\'")));
    let mut config: Config = String::from_iter(PASSED_ON.into_iter().filter_map(quoted)).parse().ok()?;
    if config.get_user().is_none() {
        config.user(whoami::username().unwrap_or_default());
    }
    config.application_name(options.get("application_name").unwrap_or("hornbox"));
    // A standby lags, and would give stale answers.
    config.target_session_attrs(TargetSessionAttrs::ReadWrite);
    // These notice a network that went away in the middle of a statement.
    config.keepalives_idle(Duration::from_secs(4)).keepalives_interval(Duration::from_secs(2)).keepalives_retries(3);
    config.tcp_user_timeout(Duration::from_secs(10));
    Some(config)
}

/// Without the user and the password.
impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Server { host, port, .. } = &self.servers[0];
        write!(formatter, "postgres://{host}:{port}/{}", self.database())
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

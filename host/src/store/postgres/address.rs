//! Where a shared store is: a URL as libpq reads it.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};

use crate::model::{Error, Result};

const USUAL_POOL: usize = 16;
/// A call may read inside a read, and one connection may be writing.
const LEAST_POOL: usize = 4;
const USUAL_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Address {
    pub(super) config: Config,
    pub(super) pool_size: usize,
    /// Whether the server's certificate is checked, and against which file if not the system's roots.
    pub(super) is_verified: bool,
    pub(super) roots: Option<PathBuf>,
}

impl Address {
    /// No error repeats any of the text, since a password may be anywhere in one that is malformed.
    pub fn parse(url: &str) -> Result<Self> {
        let malformed = || {
            Error::invalid(
                "The store must be a URL such as postgres://user:password@host:5432/database. In the password, \
                 write @ as %40 and % as %25. docs/teams.md lists the options that may follow a ?.",
            )
        };
        let after_password = url.find('@').unwrap_or_default();
        let (place, options) =
            url.split_at(url[after_password..].find('?').map_or(url.len(), |at| after_password + at));
        if !["postgres://", "postgresql://"].iter().any(|scheme| url.starts_with(scheme))
            || url.matches('@').count() > 1
        {
            return Err(malformed());
        }
        let (mut theirs, mut mode, mut roots, mut pool_size) = (Vec::new(), None, None, USUAL_POOL);
        for option in options.trim_start_matches('?').split('&') {
            let Some((name, value)) = form_urlencoded::parse(option.as_bytes()).next() else { continue };
            match &*name {
                "sslmode" => mode = Some(value.into_owned()),
                "sslrootcert" => roots = Some(value.into_owned()),
                "pool_size" => pool_size = value.parse::<usize>().map_err(|_| malformed())?.max(LEAST_POOL),
                _ => theirs.push(option),
            }
        }
        let mut config: Config = format!("{place}?{}", theirs.join("&")).parse().map_err(|_| malformed())?;
        let mode = mode.as_deref().unwrap_or(if roots.is_some() { "verify-full" } else { "prefer" });
        config.ssl_mode(match mode {
            "disable" => SslMode::Disable,
            "allow" | "prefer" => SslMode::Prefer,
            "require" | "verify-ca" | "verify-full" => SslMode::Require,
            _ => return Err(malformed()),
        });
        Ok(Self {
            config: with_defaults(config),
            pool_size,
            is_verified: mode.starts_with("verify") || roots.is_some(),
            roots: roots.filter(|file| file != "system").map(PathBuf::from),
        })
    }

    /// How long the database may take to let us in, and to begin a transaction.
    pub(super) fn patience(&self) -> Duration {
        self.config.get_connect_timeout().copied().unwrap_or(USUAL_PATIENCE)
    }
}

fn with_defaults(mut config: Config) -> Config {
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        config.host("localhost");
    }
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("hornbox");
    }
    // A standby lags, and would give stale answers.
    config.target_session_attrs(TargetSessionAttrs::ReadWrite);
    // These notice a network that went away in the middle of a statement.
    config.keepalives_idle(Duration::from_secs(4)).keepalives_interval(Duration::from_secs(2)).keepalives_retries(3);
    config.tcp_user_timeout(Duration::from_secs(10));
    config
}

/// Without the user and the password.
impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let config = &self.config;
        let host = match config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            #[cfg(unix)]
            Some(Host::Unix(folder)) => folder.display().to_string(),
            None => config.get_hostaddrs()[0].to_string(),
        };
        let (port, database) = (config.get_ports().first().unwrap_or(&5432), config.get_dbname().or(config.get_user()));
        write!(formatter, "postgres://{host}:{port}/{}", database.unwrap_or_default())
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

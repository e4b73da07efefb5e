//! A connection's options, from where libpq takes them: the URL, then a service file, then the environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use percent_encoding::percent_decode_str;

use crate::model::{Error, Result};

/// Each option, and the variable that stands in for it.
const KNOWN: [(&str, &str); 32] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("service", "PGSERVICE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("gssencmode", "PGGSSENCMODE"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("pool_size", ""),
    // Hornbox has its own values for these.
    ("target_session_attrs", ""),
    ("load_balance_hosts", ""),
    ("tcp_user_timeout", ""),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("keepalives_retries", ""),
    ("client_encoding", ""),
];
/// Each asks for a check that we cannot make, and so must not be passed over.
const UNSUPPORTED: [&str; 3] = ["require_auth", "requirepeer", "sslcrldir"];

#[derive(Clone, Default)]
pub struct Options(BTreeMap<&'static str, String>);

/// It repeats none of the text, since a password may be anywhere in a URL that is malformed.
pub fn malformed() -> Error {
    Error::invalid(
        "The store must be a URL such as postgres://user:password@host:5432/database. In the password, \
         write @ as %40 and % as %25. docs/teams.md lists the options that may follow a ?.",
    )
}

impl Options {
    pub fn of(url: &str) -> Result<Self> {
        let mut options = Self::in_url(url).ok_or_else(malformed)?;
        if let Some(service) = options.get("service").map(str::to_owned).or_else(|| env::var("PGSERVICE").ok()) {
            options.add_service(&service)?;
        }
        for (name, variable) in KNOWN.into_iter().filter(|(_, variable)| !variable.is_empty()) {
            options.add(name, &env::var(variable).unwrap_or_default());
        }
        let needs_gss = (options.get("gssencmode") == Some("require")).then_some("gssencmode=require");
        match UNSUPPORTED.into_iter().find(|name| options.get(name).is_some()).or(needs_gss) {
            Some(name) => Err(Error::invalid(format!(
                "Hornbox cannot follow {name}, which the store's URL or a PG variable sets. Take it out to connect without."
            ))),
            None => Ok(options),
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The first value stays. `None` for an unknown name.
    fn add(&mut self, name: &str, value: &str) -> Option<()> {
        let (name, _) = KNOWN.into_iter().find(|(known, _)| *known == name)?;
        if !value.is_empty() {
            self.0.entry(name).or_insert_with(|| value.to_owned());
        }
        Some(())
    }

    fn in_url(url: &str) -> Option<Self> {
        let rest = url.strip_prefix("postgres://").or_else(|| url.strip_prefix("postgresql://"))?;
        let (who, rest) = rest.split_once('@').unwrap_or(("", rest));
        let (place, query) = Some(rest.split_once('?').unwrap_or((rest, ""))).filter(|_| !rest.contains('@'))?;
        let (user, password) = who.split_once(':').unwrap_or((who, ""));
        let (servers, database) = place.split_once('/').unwrap_or((place, ""));
        let split = |server| match str::rsplit_once(server, ':').filter(|(_, port)| !port.ends_with(']')) {
            Some((host, port)) => (host.trim_matches(['[', ']']), port),
            None => (server.trim_matches(['[', ']']), ""),
        };
        let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(split).unzip();
        let (hosts, ports) = (hosts.join(","), if ports.concat().is_empty() { String::new() } else { ports.join(",") });
        let named = query.rsplit('&').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('='));
        let placed = [("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", database)];
        let mut options = Self::default();
        for pair in named.chain(placed.map(Some)) {
            options.add(pair?.0, &percent_decode_str(pair?.1).decode_utf8().ok()?)?;
        }
        Some(options)
    }

    fn add_service(&mut self, service: &str) -> Result<()> {
        let own = env::var_os("PGSERVICEFILE").map(PathBuf::from).or_else(|| user_file(".pg_service.conf"));
        let files = own.into_iter().chain(env::var_os("PGSYSCONFDIR").map(|it| Path::new(&it).join("pg_service.conf")));
        for text in files.filter_map(|file| fs::read_to_string(file).ok()) {
            let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
            if lines.any(|line| line == format!("[{service}]")) {
                let add = |line: &str| line.split_once('=').and_then(|(name, value)| self.add(name, value));
                return lines.take_while(|line| !line.starts_with('[')).try_for_each(add).ok_or_else(|| {
                    Error::invalid(format!("The service {service} has an option that docs/teams.md does not list."))
                });
            }
        }
        Err(Error::invalid(format!("There is no service {service:.80} in .pg_service.conf.")))
    }

    /// The one that the option names, or else libpq's usual one, if that exists.
    pub fn file(&self, name: &str, usual: &str) -> Option<PathBuf> {
        let usual = || user_file(&if cfg!(windows) { usual.to_owned() } else { format!(".postgresql/{usual}") });
        self.get(name).map(PathBuf::from).or_else(|| usual().filter(|file| file.exists()))
    }

    /// `wanted` is a host, a port, a database and a user, as in a line of `.pgpass`.
    pub fn password_for(&self, wanted: [&str; 4]) -> Result<Option<String>, String> {
        let usual = || user_file(if cfg!(windows) { "pgpass.conf" } else { ".pgpass" });
        let file = self.get("passfile").map(PathBuf::from).or_else(usual).filter(|_| self.get("password").is_none());
        let Some((text, file)) = file.and_then(|file| Some((fs::read_to_string(&file).ok()?, file))) else {
            return Ok(self.get("password").map(str::to_owned));
        };
        let fits = |fields: &Vec<String>| {
            fields.len() > 4 && fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || field == wanted)
        };
        let found = text.lines().filter(|line| !line.starts_with('#')).map(fields_of).find(fits);
        found.map(|mut fields| must_be_private(&file).map(|()| fields.remove(4))).transpose()
    }
}

fn user_file(name: &str) -> Option<PathBuf> {
    Some(if cfg!(windows) { dirs::config_dir()?.join("postgresql") } else { dirs::home_dir()? }.join(name))
}

fn fields_of(line: &str) -> Vec<String> {
    let (mut fields, mut characters) = (vec![String::new()], line.chars());
    while let Some(character) = characters.next() {
        let field = fields.last_mut().expect("it starts with one");
        match character {
            ':' => fields.push(String::new()),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            _ => field.push(character),
        }
    }
    fields
}

/// A group may read what root owns, as with a secret that is mounted into a container.
pub fn must_be_private(file: &Path) -> Result<(), String> {
    #[cfg(unix)]
    let is_open = {
        use std::os::unix::fs::MetadataExt;
        fs::metadata(file).is_ok_and(|it| it.mode() & if it.uid() == 0 { 0o037 } else { 0o077 } != 0)
    };
    #[cfg(not(unix))]
    let is_open = false;
    if is_open { Err(format!("other users can read {0}. Run `chmod 600 {0}`", file.display())) } else { Ok(()) }
}

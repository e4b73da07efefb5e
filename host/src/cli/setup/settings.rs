//! The servers in a client's settings file. All else in it stays as it is, comments and spacing too.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use toml_edit::{Array, DocumentMut, Item, Table, Value};

const TOML_SERVERS: &str = "mcp_servers";
const FOLDER_VARIABLE: &str = "HORNBOX_DIR";
/// Codex hands a server only the variables that its entry lists. Without the store's, it would write to another.
const PASSED_ON: &str = "HORNBOX_STORE HORNBOX_HOME HORNBOX_AUTHOR PGHOST PGPORT PGDATABASE PGUSER PGPASSWORD PGPASSFILE \
                         PGSERVICE PGSERVICEFILE PGSSLMODE PGSSLROOTCERT PGSSLCRL PGSSLCERT PGSSLKEY";
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy)]
pub enum Format {
    /// With the key that holds the servers.
    Json {
        servers: &'static str,
    },
    Toml,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub command: String,
    pub args: Vec<String>,
    /// The value of HORNBOX_DIR, if the entry sets it.
    pub folder_variable: Option<String>,
}

impl Entry {
    pub fn folder(&self) -> Option<&str> {
        let mut words = self.args.iter();
        while let Some(word) = words.next() {
            match word.strip_prefix("--dir") {
                Some("") => return words.next().map(String::as_str),
                Some(joined) if joined.starts_with('=') => return Some(&joined[1..]),
                _ => {}
            }
        }
        self.folder_variable.as_deref()
    }

    /// The words before those.
    pub fn launcher(&self) -> Option<Vec<String>> {
        let before = &self.args[..self.args.len() - self.own_words()?.len()];
        Some([std::slice::from_ref(&self.command), before].concat())
    }

    /// Hornbox's own arguments, which the user may have added to. `None` where another program starts it.
    pub fn own_words(&self) -> Option<&[String]> {
        let program = self.command.rsplit(['/', '\\']).next()?;
        match program.split('.').next()? {
            "npx" | "uvx" => self
                .args
                .iter()
                .position(|word| word.split('@').next() == Some("hornbox"))
                .map(|end| &self.args[end + 1..]),
            name => name.starts_with("hornbox").then_some(&self.args),
        }
    }
}

pub struct Settings {
    document: Document,
    has_mark: bool,
    has_crlf: bool,
}

enum Document {
    Json { root: CstRootNode, servers: CstObject },
    Toml(DocumentMut),
}

impl Settings {
    pub fn parse(format: Format, text: &str) -> Result<Self, String> {
        let plain = text.trim_start_matches(BYTE_ORDER_MARK);
        let document = match format {
            Format::Json { servers: key } => {
                let root = CstRootNode::parse(plain, &ParseOptions::default()).map_err(|error| error.to_string())?;
                let fields = root.object_value().map(|all| all.properties()).unwrap_or_default();
                if fields.iter().filter(|field| field.decoded_name().is_some_and(|name| name == key)).count() > 1 {
                    return Err(format!("it has {key} twice, and a client reads only one"));
                }
                let servers = root.object_value_or_create().and_then(|all| all.object_value_or_create(key));
                Document::Json { servers: servers.ok_or(format!("it is not an object whose {key} is one"))?, root }
            }
            Format::Toml => {
                // The error's own text would quote the file, which has secrets.
                let mut document = plain.parse::<DocumentMut>().map_err(|error| {
                    let before = &plain[..error.span().unwrap_or_default().start];
                    format!("{} on line {}", error.message(), before.split('\n').count())
                })?;
                let mut servers = Table::new();
                servers.set_implicit(true);
                if !document.entry(TOML_SERVERS).or_insert(servers.into()).is_table_like() {
                    return Err(format!("its {TOML_SERVERS} is not a table"));
                }
                Document::Toml(document)
            }
        };
        Ok(Self { document, has_mark: plain.len() < text.len(), has_crlf: text.contains("\r\n") })
    }

    pub fn entries(&self) -> Vec<(String, Entry)> {
        match &self.document {
            Document::Json { servers, .. } => {
                let named = |server: jsonc_parser::cst::CstObjectProp| {
                    Some((server.decoded_name()?, server.object_value().and_then(json_entry).unwrap_or_default()))
                };
                servers.properties().into_iter().filter_map(named).collect()
            }
            Document::Toml(document) => {
                let servers = document[TOML_SERVERS].as_table_like().into_iter().flat_map(|servers| servers.iter());
                servers.map(|(name, server)| (name.to_owned(), toml_entry(server).unwrap_or_default())).collect()
            }
        }
    }

    /// Only what differs from `old` is written.
    pub fn set(&mut self, name: &str, old: Option<&Entry>, new: &Entry) {
        let command = Some(&*new.command).filter(|command| old.is_none_or(|old| old.command != *command));
        let args = Some(&new.args).filter(|args| old.is_none_or(|old| old.args != **args));
        match &mut self.document {
            Document::Json { servers, .. } => {
                let server = servers.object_value_or_set(name);
                let fields = [("command", command.map(Into::into)), ("args", args.cloned().map(Into::into))];
                for (key, value) in
                    fields.into_iter().filter_map(|(key, value): (_, Option<CstInputValue>)| Some((key, value?)))
                {
                    match server.get(key) {
                        Some(field) => field.set_value(value),
                        None => drop(server.append(key, value)),
                    }
                }
            }
            Document::Toml(document) => {
                let servers = document[TOML_SERVERS].as_table_like_mut().expect("it was checked");
                if old.is_none() {
                    servers.insert(name, Table::new().into());
                }
                let server = &mut document[TOML_SERVERS][name];
                let fields =
                    [("command", command.map(Value::from)), ("args", args.map(|args| Array::from_iter(args).into()))];
                for (key, mut value) in fields.into_iter().filter_map(|(key, value)| Some((key, value?))) {
                    server.get(key).and_then(Item::as_value).inspect(|old| *value.decor_mut() = old.decor().clone());
                    server[key] = value.into();
                }
                if server.get("env_vars").is_none() {
                    server["env_vars"] = Value::from(Array::from_iter(PASSED_ON.split(' '))).into();
                }
            }
        }
    }

    pub fn to_text(&self) -> String {
        let text = match &self.document {
            Document::Json { root, .. } => root.to_string(),
            Document::Toml(document) if self.has_crlf => {
                document.to_string().replace("\r\n", "\n").replace('\n', "\r\n")
            }
            Document::Toml(document) => document.to_string(),
        };
        if self.has_mark { format!("{BYTE_ORDER_MARK}{text}") } else { text }
    }
}

fn json_entry(server: CstObject) -> Option<Entry> {
    let text = |node: jsonc_parser::cst::CstNode| node.as_string_lit()?.decoded_value().ok();
    let args = server.array_value("args")?.elements().into_iter().map(text).collect::<Option<_>>()?;
    let folder_variable = server.object_value("env").and_then(|all| text(all.get(FOLDER_VARIABLE)?.value()?));
    Some(Entry { command: text(server.get("command")?.value()?)?, args, folder_variable })
}

fn toml_entry(server: &Item) -> Option<Entry> {
    let args = server.get("args")?.as_array()?.iter().map(|word| word.as_str().map(str::to_owned));
    let folder_variable = server.get("env").and_then(|all| Some(all.get(FOLDER_VARIABLE)?.as_str()?.to_owned()));
    Some(Entry {
        command: server.get("command")?.as_str()?.to_owned(),
        args: args.collect::<Option<_>>()?,
        folder_variable,
    })
}

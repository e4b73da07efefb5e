//! What a tool is: a name, parameters, and a function onto the workspace.

use serde_json::{Map, Value, json};

use super::{Arguments, Reply};
use crate::model::{Error, Result};
use crate::workspace::Workspace;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Text,
    /// A whole number, zero or more.
    Count,
    OneOf(&'static [&'static str]),
    Integer,
    Number,
    Boolean,
    Texts,
    List,
    /// Any value.
    Data,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OnCommandLine {
    Flag,
    /// A flag that needs no value to be true.
    Switch,
    Positional,
    /// A flag that names a file, or `-`, whose text is the value.
    File,
    Absent,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    pub description: String,
    pub required: bool,
    /// When not empty, the only values.
    pub allowed: Vec<Value>,
    /// An empty string is a value, and not a way to leave the argument out.
    pub is_data: bool,
    pub on_command_line: OnCommandLine,
}

impl Parameter {
    pub fn new(name: &str, kind: Kind, description: &str) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            description: description.to_owned(),
            required: false,
            allowed: Vec::new(),
            is_data: false,
            on_command_line: OnCommandLine::Flag,
        }
    }

    pub fn text(name: &str, description: &str) -> Self {
        Self::new(name, Kind::Text, description)
    }

    pub fn required(mut self) -> Self {
        self.required = true;
        self
    }

    pub fn optional(mut self) -> Self {
        self.required = false;
        self
    }

    /// Required too, unless made optional afterwards.
    pub fn positional(self) -> Self {
        self.required().on_command_line(OnCommandLine::Positional)
    }

    pub fn on_command_line(mut self, form: OnCommandLine) -> Self {
        self.on_command_line = form;
        self
    }

    /// Type arrays, `$ref` and `oneOf` all break some client. Gemini takes only text in an `enum`, and
    /// nothing beside an `anyOf`.
    fn schema(&self) -> Value {
        let typed = |name: &str| json!({"type": name});
        let scalars = || ["string", "number", "boolean"].map(typed).to_vec();
        let has_choice_of_texts = !self.allowed.is_empty() && self.allowed.iter().all(Value::is_string);
        let mut forms = match &self.kind {
            Kind::Text | Kind::Data if has_choice_of_texts => vec![json!({"type": "string", "enum": self.allowed})],
            Kind::Text => vec![typed("string")],
            Kind::Count | Kind::Integer => vec![typed("integer")],
            Kind::Number => vec![typed("number")],
            Kind::Boolean => vec![typed("boolean")],
            Kind::Texts => vec![json!({"type": "array", "items": typed("string")})],
            Kind::List => vec![json!({"type": "array", "items": {"anyOf": scalars()}})],
            Kind::Data => scalars(),
            Kind::OneOf(choices) => vec![json!({"type": "string", "enum": choices})],
        };
        let mut description = self.description.clone();
        if !self.allowed.is_empty() && forms[0].get("enum").is_none() {
            description = format!("{description} (one of {})", Value::from(self.allowed.clone())).trim().to_owned();
        }
        if !description.is_empty() {
            forms[0]["description"] = description.into();
        }
        // A client in strict mode sends every argument, so only null can leave one open.
        forms.extend((self.is_data && !self.required).then(|| typed("null")));
        if forms.len() == 1 { forms.remove(0) } else { json!({"anyOf": forms}) }
    }
}

/// What a tool may do to the store, as MCP's annotations put it.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    Adds,
    /// It may remove clauses, though `restore` can bring them back.
    Removes,
    /// It leaves the store alone, but may replace a file.
    WritesFile,
}

/// One call's surroundings.
pub struct Call {
    pub workspace: Workspace,
    /// A command's process ends with the call, so it cannot hand out cursors.
    pub on_command_line: bool,
    /// The reply is for a person to read.
    pub for_terminal: bool,
    /// The client shows MCP Apps.
    pub has_view: bool,
    /// The file whose text a command gave as an argument.
    pub file: Option<std::path::PathBuf>,
}

type Run = Box<dyn Fn(&Call, &Arguments) -> Result<Reply> + Send + Sync>;

pub struct Tool {
    pub name: String,
    pub description: String,
    pub effect: Effect,
    pub parameters: Vec<Parameter>,
    /// A client with MCP Apps shows its result in the proof view.
    pub has_view: bool,
    alias: Option<(&'static str, &'static str)>,
    run: Run,
    refuse: fn(Error) -> Reply,
}

impl Tool {
    pub fn new(
        name: &str,
        effect: Effect,
        description: &str,
        parameters: impl IntoIterator<Item = Parameter>,
        run: impl Fn(&Call, &Arguments) -> Result<Reply> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            effect,
            parameters: parameters.into_iter().collect(),
            has_view: false,
            alias: None,
            run: Box::new(run),
            refuse: Reply::from_error,
        }
    }

    pub fn shown_in_view(self) -> Self {
        Self { has_view: true, ..self }
    }

    /// For a toolset whose errors have the shape of the tool that it replaces.
    pub fn refusing_with(mut self, refuse: fn(Error) -> Reply) -> Self {
        self.refuse = refuse;
        self
    }

    /// Takes `alias` as another name for `parameter`.
    pub fn with_alias(mut self, alias: &'static str, parameter: &'static str) -> Self {
        let described = Parameter::text(alias, &format!("Another name for {parameter}"));
        self.parameters.push(described.on_command_line(OnCommandLine::Absent));
        self.alias = Some((alias, parameter));
        self
    }

    pub fn call(&self, call: &Call, given: Map<String, Value>) -> Reply {
        self.call_with(call, given, &self.run)
    }

    /// For a command that does something else with the tool's arguments.
    pub fn call_with(
        &self,
        call: &Call,
        mut given: Map<String, Value>,
        run: impl FnOnce(&Call, &Arguments) -> Result<Reply>,
    ) -> Reply {
        if let Some((alias, parameter)) = self.alias
            && given.get(parameter).is_none_or(|value| value.is_null() || value == "")
        {
            let value = given.shift_remove(alias).unwrap_or_default();
            given.insert(parameter.to_owned(), value);
        }
        let reply = Arguments::check(self, given).and_then(|arguments| run(call, &arguments));
        let reply = reply.unwrap_or_else(self.refuse);
        if call.on_command_line { reply } else { reply.bounded() }
    }

    pub fn input_schema(&self) -> Map<String, Value> {
        let parameters = || self.parameters.iter();
        let properties = parameters().map(|parameter| (parameter.name.clone(), parameter.schema()));
        let required = parameters().filter(|parameter| parameter.required);
        let required: Vec<&str> = required.map(|parameter| &*parameter.name).collect();
        let mut schema = Map::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), Value::Object(properties.collect()));
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        schema
    }
}

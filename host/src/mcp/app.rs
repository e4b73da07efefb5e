//! The proof view as an MCP App: one page, which needs nothing from any other place.

use rmcp::RoleServer;
use rmcp::model::MetaObject;
use rmcp::service::RequestContext;
use serde_json::{Map, Value, json};

pub const URI: &str = "ui://hornbox/proof.html";
pub const MEDIA_TYPE: &str = "text/html;profile=mcp-app";
const EXTENSION: &str = "io.modelcontextprotocol/ui";
const LARGEST_ECHO: usize = 100_000;

/// Each after those that it imports.
const SCRIPTS: [&str; 7] = [
    include_str!("../../../view/dom.js"),
    include_str!("../../../view/notes.js"),
    include_str!("../../../view/proof.js"),
    include_str!("../../../view/form.js"),
    include_str!("../../../view/decision.js"),
    include_str!("../../../view/view.js"),
    include_str!("../../../view/app.js"),
];

pub fn page() -> String {
    let lines = SCRIPTS.iter().flat_map(|script| script.split_inclusive('\n'));
    include_str!("../../../view/app.html")
        .replace("/* STYLE */", include_str!("../../../view/view.css"))
        .replace("/* SCRIPT */", &String::from_iter(lines.filter(|line| !line.starts_with("import "))))
}

/// Any other client is told nothing of the view.
pub fn is_shown_by(context: &RequestContext<RoleServer>) -> bool {
    let extensions = context.client_capabilities().and_then(|capabilities| capabilities.extensions);
    extensions.is_some_and(|extensions| extensions.contains_key(EXTENSION))
}

pub fn tool_meta() -> MetaObject {
    MetaObject(Map::from_iter([("ui".to_owned(), json!({"resourceUri": URI}))]))
}

/// The view makes the call again to open a step, and a host may fail to tell it the arguments. Large ones are left to the host.
pub fn echoed(arguments: &Map<String, Value>) -> Value {
    Some(json!(arguments)).filter(|all| all.to_string().len() <= LARGEST_ECHO).unwrap_or_default()
}

/// `pin` keeps those calls on the facts of this one.
pub fn result_meta(arguments: Value, tree: Option<Value>, pin: Option<String>) -> MetaObject {
    MetaObject(Map::from_iter([("hornbox/view".to_owned(), json!({"arguments": arguments, "tree": tree, "at": pin}))]))
}

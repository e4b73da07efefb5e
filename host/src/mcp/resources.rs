//! The manual, and each mounted memory's schema and clauses, as MCP resources.

use super::app;
use crate::model::{ErrorKind, Result};
use crate::tools::compat::swipl_mcp;
use crate::tools::manual::{LICENSE, PAGES};
use crate::workspace::Workspace;

pub struct Resource {
    pub uri: String,
    pub media_type: &'static str,
    read: Box<dyn Fn() -> Result<String>>,
}

fn resource(uri: impl Into<String>, media_type: &'static str, read: impl Fn() -> Result<String> + 'static) -> Resource {
    Resource { uri: uri.into(), media_type, read: Box::new(read) }
}

fn page(uri: impl Into<String>, name: &str) -> Resource {
    let text = PAGES.iter().find(|(page, _)| *page == name).map_or("", |(_, text)| text);
    resource(uri, "text/markdown", move || Ok(text.to_owned()))
}

/// The addresses outside `hornbox://` are those of swipl-mcp-server.
pub fn all(workspace: &Workspace, with_memories: bool, with_swipl_mcp: bool) -> Result<Vec<Resource>> {
    let mut all: Vec<Resource> = PAGES.iter().map(|(name, _)| page(format!("hornbox://docs/{name}"), name)).collect();
    all.extend([page("swipl://docs/features", "query"), page("swipl://docs/installation", "readme")]);
    all.push(resource("reference://license", "text/plain", || Ok(LICENSE.to_owned())));
    all.push(resource(app::URI, app::MEDIA_TYPE, || Ok(app::page())));
    if with_swipl_mcp {
        let (first, second) = (workspace.clone(), workspace.clone());
        all.extend([
            resource("reference://help", "text/plain", || Ok(swipl_mcp::help(None).0)),
            resource("reference://capabilities", "application/json", || Ok(format!("{:#}", swipl_mcp::capabilities()))),
            resource("prolog://knowledge_base/dump", "text/prolog", move || swipl_mcp::dump(&first)),
            resource("prolog://knowledge_base/predicates", "text/plain", move || {
                let lines = swipl_mcp::indicators(&second)?.into_iter().reduce(|all, next| all + "\n" + &next);
                Ok(lines.unwrap_or("(no exported predicates)".to_owned()))
            }),
        ]);
    } else {
        all.push(page("reference://help", "readme"));
    }
    let memories = if with_memories { workspace.memories()? } else { Vec::new() };
    for name in memories.into_iter().filter(|memory| memory.mounted).map(|memory| memory.name) {
        let (first, second) = (workspace.memory(&name), workspace.memory(&name));
        all.extend([
            resource(format!("hornbox://memories/{name}/schema"), "application/json", move || {
                Ok(serde_json::json!(first.schema(None, None)?).to_string())
            }),
            resource(format!("hornbox://memories/{name}/clauses"), "text/prolog", move || swipl_mcp::dump(&second)),
        ]);
    }
    Ok(all)
}

pub fn read(all: Vec<Resource>, uri: &str) -> Result<(String, &'static str)> {
    let found = all.into_iter().find(|resource| resource.uri == uri);
    let found = found.ok_or_else(|| ErrorKind::NotFound.because(format!("There is no resource {uri:.200}.")))?;
    Ok(((found.read)()?, found.media_type))
}

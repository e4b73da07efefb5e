//! Which tools are switched on.

use super::compat::{diagnose, swipl_mcp, zpm};
use super::{Tool, core};
use crate::model::{Error, Result};

const NAMES: [&str; 5] = ["core", "declared", "diagnose", "swipl-mcp", "zpm"];

#[derive(Clone)]
pub struct Toolsets(Vec<&'static str>);

impl Toolsets {
    pub const DEFAULT: &str = "core,declared";

    /// Names with commas between them, or `all`.
    pub fn parse(list: &str) -> Result<Self> {
        let mut chosen = Vec::new();
        for word in list.split(',').map(|word| word.trim().to_lowercase().replace('_', "-")) {
            match NAMES.into_iter().find(|name| *name == word) {
                Some(name) => chosen.push(name),
                None if word == "all" => chosen.extend(NAMES),
                None => {
                    return Err(Error::invalid(format!(
                        "There is no toolset `{word}`. There are: {}, all.",
                        NAMES.join(", ")
                    )));
                }
            }
        }
        Ok(Self(chosen))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(&name)
    }

    pub fn packs(&self) -> Vec<&'static str> {
        self.0.iter().copied().filter(|name| *name == "diagnose").take(1).collect()
    }

    pub fn built_in(&self) -> Vec<Tool> {
        let mut tools = Vec::new();
        if self.has("core") {
            tools.extend(core::tools());
        }
        if self.has("diagnose") {
            tools.retain(|tool| tool.name != "query");
            tools.insert(0, diagnose::query());
            tools.extend(diagnose::tools());
        }
        if self.has("swipl-mcp") {
            tools.extend(swipl_mcp::tools());
        }
        if self.has("zpm") {
            tools.extend(zpm::tools());
        }
        tools
    }
}

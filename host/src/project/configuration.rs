//! `hornbox.toml`. It may come with a cloned repository, so it is read as untrusted.

use std::path::Path;

use serde::Deserialize;

use super::DeclaredTool;
use super::limits::ChosenLimits;
use super::roots::Roots;
use crate::model::text;
use crate::model::{Error, Result};

pub const FILE_NAME: &str = "hornbox.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Configuration {
    pub(super) limits: ChosenLimits,
    /// Memories that no tool may write to, however they are mounted.
    pub(super) read_only: Vec<String>,
    pub gate: GateSettings,
    tool: Vec<toml::Spanned<DeclaredTool>>,
    #[serde(skip)]
    source: String,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GateSettings {
    /// How long the log keeps a conversation after its last call.
    pub keep_days: u64,
}

impl Default for GateSettings {
    fn default() -> Self {
        Self { keep_days: 14 }
    }
}

impl Configuration {
    /// Each with a way to report a mistake at its line.
    pub fn tools(&self) -> impl Iterator<Item = (&DeclaredTool, impl Fn(&str) -> Error)> {
        self.tool
            .iter()
            .map(|tool| (tool.get_ref(), |problem: &str| mistake_at(&self.source, tool.span().start, problem)))
    }

    pub(super) fn read(project: &Path) -> Result<Self> {
        let path = project.join(FILE_NAME);
        if path.symlink_metadata().is_err() {
            return Ok(Self::default());
        }
        let file = Roots::only(project, project)?.read(&path, &["toml"])?;
        let source = text::decode(FILE_NAME, &file.bytes)?;
        match toml::from_str(&source) {
            Ok(read) => Ok(Self { source, ..read }),
            Err(error) => Err(mistake_at(&source, error.span().map_or(0, |span| span.start), error.message())),
        }
    }
}

fn mistake_at(source: &str, offset: usize, problem: &str) -> Error {
    let line = source[..offset].matches('\n').count() as u32 + 1;
    Error::invalid(format!("{FILE_NAME}:{line}: {problem}")).at_line(line)
}

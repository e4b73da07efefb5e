//! `hornbox.toml`. It may come with a cloned repository, so it is read as untrusted.

use std::path::Path;

use serde::Deserialize;

use super::limits::ChosenLimits;
use super::roots::Roots;
use crate::error::{Error, Result};
use crate::text;

pub const FILE_NAME: &str = "hornbox.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Configuration {
    pub(super) limits: ChosenLimits,
    /// Memories that no tool may write to, however they are mounted.
    pub(super) read_only: Vec<String>,
}

impl Configuration {
    pub(super) fn read(project: &Path) -> Result<Self> {
        let path = project.join(FILE_NAME);
        if path.symlink_metadata().is_err() {
            return Ok(Self::default());
        }
        let file = Roots::only(project, project)?.read(&path, &["toml"])?;
        let source = text::decode(FILE_NAME, &file.bytes)?;
        toml::from_str(&source).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            mistake_at(&source, offset, error.message())
        })
    }
}

pub fn mistake_at(source: &str, offset: usize, problem: &str) -> Error {
    let line = source[..offset].matches('\n').count() as u32 + 1;
    Error::invalid(format!("{FILE_NAME}:{line}: {problem}")).at_line(line)
}

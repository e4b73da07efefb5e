//! The limits that the host enforces. The page and output sizes are the guest's.

use std::time::Duration;

use serde::Deserialize;

use crate::model::{Error, ErrorKind, Result};
use crate::sandbox::MOST_MEMORY;

/// The most text that one call may carry.
pub const CALL_TEXT: usize = 8 << 20;
/// The most that one load may read, with all that it includes.
pub const LOADED_BYTES: u64 = 64 << 20;
const LONGEST_LABEL: usize = 500;
/// The engine and its libraries take about half of this.
const LEAST_MEMORY_MB: u64 = 64;

/// From the operator's flags, or from `[limits]` in `hornbox.toml`.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChosenLimits {
    pub timeout_ms: Option<u64>,
    pub max_timeout_ms: Option<u64>,
    pub memory_mb: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// The most that a call may ask for. MCP clients commonly give up after a minute.
    pub longest_time: Duration,
    pub memory: usize,
}

impl Limits {
    /// Where both set a limit, the lower one counts.
    pub fn new(file: &ChosenLimits, flags: &ChosenLimits) -> Result<Self> {
        let lower = |pick: fn(&ChosenLimits) -> Option<u64>| pick(file).into_iter().chain(pick(flags)).min();
        let time = lower(|limits| limits.timeout_ms).unwrap_or(10_000);
        let longest_time = lower(|limits| limits.max_timeout_ms).unwrap_or(time.max(50_000));
        let memory = lower(|limits| limits.memory_mb).unwrap_or(1024);
        if time.min(longest_time) == 0 || !(LEAST_MEMORY_MB..=MOST_MEMORY as u64 >> 20).contains(&memory) {
            return Err(Error::invalid(format!(
                "A time limit must be at least 1 ms, and the memory limit from {LEAST_MEMORY_MB} to {} MB.",
                MOST_MEMORY >> 20
            )));
        }
        Ok(Self {
            time: Duration::from_millis(time.min(longest_time)),
            longest_time: Duration::from_millis(longest_time),
            memory: (memory as usize) << 20,
        })
    }

    pub fn time_for(&self, asked: Option<Duration>) -> Result<Duration> {
        match asked {
            Some(time) if time.is_zero() || time > self.longest_time => {
                Err(Error::invalid(format!("timeout_ms must be from 1 to {}.", self.longest_time.as_millis())))
            }
            _ => Ok(asked.unwrap_or(self.time)),
        }
    }

    /// For a stretch of a source with no directive, such as a library that it imports.
    pub fn time_for_loading(&self) -> Duration {
        self.longest_time.max(Duration::from_secs(10))
    }

    /// A write may fill three quarters of the memory, so that goals still have room to run.
    pub fn memory_for_writing(&self) -> usize {
        self.memory / 4 * 3
    }
}

pub fn check_call_text(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    let size: usize = texts.into_iter().map(|text| text.as_ref().len()).sum();
    if size <= CALL_TEXT {
        return Ok(());
    }
    Err(ErrorKind::SizeLimit.because(format!(
        "This call has {size} bytes of text, and the limit is {CALL_TEXT} (8 MiB). Send it in parts, \
         or put it in a file and `load` that. Nothing was changed."
    )))
}

/// For sources, assumptions and snapshots, whose names are repeated in replies.
pub fn check_label(what: &str, label: &str) -> Result<()> {
    if label.trim().is_empty() || label.len() > LONGEST_LABEL || label.contains(char::is_control) {
        return Err(Error::bad_argument(format!("`{what}` must be one line of 1 to {LONGEST_LABEL} bytes.")));
    }
    Ok(())
}

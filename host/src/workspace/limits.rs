//! The limits that the host enforces. The page and output sizes are the guest's.

use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};

/// The most text that one call may carry.
pub const CALL_TEXT: usize = 8 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// The most that a call may ask for. MCP clients commonly give up after a minute.
    pub longest_time: Duration,
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(10),
            longest_time: Duration::from_secs(50),
            memory: 1 << 30,
        }
    }
}

impl Limits {
    pub(super) fn time_for(&self, asked: Option<Duration>) -> Result<Duration> {
        match asked {
            Some(time) if time.is_zero() || time > self.longest_time => Err(Error::invalid(format!(
                "timeout_ms must be from 1 to {}.",
                self.longest_time.as_millis()
            ))),
            _ => Ok(asked.unwrap_or(self.time)),
        }
    }
}

pub(super) fn check_call_text<'a>(texts: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let size: usize = texts.into_iter().map(String::len).sum();
    if size <= CALL_TEXT {
        return Ok(());
    }
    Err(ErrorKind::SizeLimit.because(format!(
        "This call has {size} bytes of text, and the limit is {CALL_TEXT} (8 MiB). Send it in parts, \
         or put it in a file and `load` that. Nothing was changed."
    )))
}

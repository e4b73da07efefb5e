//! Requests to the guest and its replies. docs/guest.md describes them.

use std::io::{self, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, ErrorKind, Result};

pub struct Request<'a> {
    pub(super) json: Vec<u8>,
    pub(super) attachment: Option<&'a [u8]>,
}

impl<'a> Request<'a> {
    pub fn new(fields: &impl Serialize) -> Self {
        let mut json = Vec::new();
        Self::write_json(&mut json, fields);
        Self { json, attachment: None }
    }

    pub fn attach(mut self, text: Option<&'a [u8]>) -> Self {
        self.attachment = text;
        self
    }

    /// JSON in the spelling that the guest reads.
    pub fn write_json(into: &mut Vec<u8>, value: &impl Serialize) {
        let mut serializer = serde_json::Serializer::with_formatter(into, SpacedColons);
        value.serialize(&mut serializer).expect("requests are plain data");
    }
}

/// The guest reads JSON with Prolog's reader, to which `"a":-1` would be a rule.
struct SpacedColons;

impl serde_json::ser::Formatter for SpacedColons {
    fn begin_object_value<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}

#[derive(Deserialize)]
pub(super) struct Position {
    pub depth: u64,
    pub text: String,
}

/// All that one run said, up to where it ended or was stopped.
#[derive(Default)]
pub struct Reply {
    events: Vec<(String, Value)>,
    pub output: String,
    pub warnings: Vec<String>,
    /// The request has more to give, and the next run goes on with it.
    pub paused: bool,
    pub error: Option<Error>,
}

impl Reply {
    pub(super) fn parse(events: &[u8], output: &[u8], output_was_cut: bool) -> Result<Self> {
        let mut reply = Self::default();
        // A blank line ends the plain lines that an event may have after it.
        let events = String::from_utf8_lossy(events);
        let mut rest = &*events;
        while let Some((line, after)) = rest.split_once('\n') {
            let mut event: Map<String, Value> = serde_json::from_str(line).map_err(garbled)?;
            rest = after;
            if let Some(Value::Object(rows)) = event.get_mut("rows") {
                let (lines, after) = rest.split_once("\n\n").unwrap_or(("", rest));
                rows.insert("lines".to_owned(), lines.into());
                rest = after;
            }
            reply.events.extend(event);
        }
        reply.warnings = reply.take("warning")?;
        reply.error = reply.take_last("error")?;
        reply.output = String::from_utf8_lossy(output).into_owned();
        if output_was_cut {
            let cut = format!("The output is cut after {} KB.", output.len() >> 10);
            reply.warnings.push(cut);
        }
        Ok(reply)
    }

    /// Removes the events of one name, in order.
    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Vec<T>> {
        let named = self.events.extract_if(.., |(event, _)| event == name);
        named.map(|(_, value)| serde_json::from_value(value).map_err(garbled)).collect()
    }

    pub fn take_last<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        Ok(self.take(name)?.pop())
    }

    /// An event that the request always gives.
    pub fn take_one<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.take_last(name)?.ok_or_else(|| garbled(format!("it has no `{name}`")))
    }

    /// Turns a reply that has an error into that error, with what was printed and warned before it.
    pub fn finished(mut self) -> Result<Self> {
        let Some(mut error) = self.error.take() else {
            return Ok(self);
        };
        error.partial.output = self.output;
        error.partial.warnings = self.warnings;
        Err(error)
    }
}

pub(super) fn garbled(problem: impl std::fmt::Display) -> Error {
    ErrorKind::Exception.because(format!(
        "The sandbox's reply is not well-formed ({problem}). Did the goal change Hornbox's own \
         predicates? Nothing was lost."
    ))
}

//! One line of standard input as a message, or as the error that answers it.

use std::io::{self, BufRead, Read};

use rmcp::model::{ClientJsonRpcMessage, ErrorCode, JsonRpcMessage};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::LARGEST_REQUEST;

pub enum Line {
    /// With its length in bytes.
    Message(Box<ClientJsonRpcMessage>, usize),
    Refused(Value),
    /// An empty line, or something that no reply is due to.
    Ignored,
}

/// What can be read of a message whose other members cannot: skipping a member checks little, and keeps nothing.
#[derive(Deserialize)]
struct Outline {
    #[serde(default, deserialize_with = "even_if_null")]
    id: Option<Value>,
    method: Option<IgnoredAny>,
    result: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

fn even_if_null<'de, D: Deserializer<'de>>(member: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(member).map(Some)
}

/// `None` at the end of the input.
pub fn read_line(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut line = Vec::new();
    if input.take(LARGEST_REQUEST as u64).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.len() == LARGEST_REQUEST && !line.ends_with(b"\n") {
        let mut rest = io::BufReader::new(RestOfLine { input, has_ended: false });
        let outline = serde_json::from_reader(line.chain(&mut rest));
        io::copy(&mut rest, &mut io::sink())?;
        let megabytes = LARGEST_REQUEST >> 20;
        let why = format!("A request can have at most {megabytes} MiB. Put the text in a file, and `load` that.");
        return Ok(Some(refusal(outline, &why)));
    }
    let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
    let outline = || serde_json::from_slice::<Outline>(text);
    Ok(Some(match serde_json::from_slice::<ClientJsonRpcMessage>(text) {
        _ if text.is_empty() => Line::Ignored,
        // This is what rmcp makes of a request whose id it cannot take.
        Ok(JsonRpcMessage::Notification(_)) if outline().is_ok_and(|outline| outline.id.is_some()) => {
            refusal(outline(), "A request's id is a string or a whole number.")
        }
        // This server asks nothing, and rmcp ends at a response that comes before the handshake.
        Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) => Line::Ignored,
        Ok(message) => Line::Message(Box::new(message), line.len()),
        Err(error) if error.is_data() => refusal(outline(), "This is not a JSON-RPC 2.0 request that MCP has."),
        Err(error) => {
            refusal(outline(), &format!("The request is not valid Unicode, or is past a limit of JSON here: {error}."))
        }
    }))
}

fn refusal(outline: serde_json::Result<Outline>, why: &str) -> Line {
    let (id, code, message) = match outline {
        Ok(
            Outline { id: None, method: Some(_), .. }
            | Outline { result: Some(_), .. }
            | Outline { error: Some(_), .. },
        ) => {
            return Line::Ignored;
        }
        Ok(outline) => (outline.id, ErrorCode::INVALID_REQUEST, why.to_owned()),
        Err(error) if error.is_data() => {
            (None, ErrorCode::INVALID_REQUEST, "Send one JSON object on each line.".to_owned())
        }
        Err(error) => (None, ErrorCode::PARSE_ERROR, format!("This line is not JSON: {error}.")),
    };
    Line::Refused(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
}

struct RestOfLine<'a, Input> {
    input: &'a mut Input,
    has_ended: bool,
}

impl<Input: BufRead> Read for RestOfLine<'_, Input> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let mut piece = Vec::new();
        let length = self.input.take(buffer.len() as u64).read_until(b'\n', &mut piece)?;
        buffer[..length].copy_from_slice(&piece);
        self.has_ended = piece.ends_with(b"\n");
        Ok(length)
    }
}

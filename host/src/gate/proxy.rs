//! Standing between a client and a stdio MCP server. Only `tools/call` is looked at.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::call::{Tool, Word};
use super::clients::{Ending, Event, LARGEST_EVENT, cannot_ask};
use super::judging::Gate;
use crate::guest::{Judgement, Ruling};
use crate::model::{Error, Result, json as raw};

const OURS: &str = "hornbox-gate";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

struct Proxy {
    gate: Gate,
    server: String,
    conversation: String,
    is_log_only: bool,
    /// By the handshake. A client of the 2026-07-28 protocol says so in each request.
    can_elicit: bool,
    /// By the request's id.
    running: HashMap<String, Event>,
    /// The requests that the user is being asked about, by the id of that question.
    asked: HashMap<String, (Value, Vec<u8>)>,
}

/// Where a line of the client's leads.
enum Onward {
    Server(Vec<u8>),
    Client(Value),
    Nowhere,
}

/// Returns the server's exit status.
pub fn stand_before(gate: Gate, (server, command): (&str, &[String]), is_log_only: bool) -> Result<u8> {
    let started = Command::new(&command[0]).args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = started.map_err(|error| Error::invalid(format!("Cannot start {}: {error}.", command[0])))?;
    let (input, output) = (child.stdin.take().expect("it is piped"), child.stdout.take().expect("it is piped"));
    let (running, asked) = Default::default();
    let proxy = Proxy {
        gate,
        server: server.to_owned(),
        conversation: token(),
        is_log_only,
        can_elicit: false,
        running,
        asked,
    };
    let proxy = Arc::new(Mutex::new(proxy));
    let upstream = proxy.clone();
    thread::spawn(move || from_client(&upstream, input));
    for line in BufReader::new(output).split(b'\n').map_while(io::Result::ok) {
        // The result is recorded first, since the client's next call may rest on it.
        proxy.lock().note_response(&line);
        if write_line(&mut io::stdout().lock(), &line).is_err() {
            let _ = child.kill();
        }
    }
    Ok(child.wait().ok().and_then(|status| status.code()).map_or(1, |code| code as u8))
}

fn from_client(proxy: &Mutex<Proxy>, mut server: ChildStdin) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        let length = io::stdin().lock().take(LARGEST_EVENT).read_until(b'\n', &mut line)?;
        if length == 0 || length as u64 == LARGEST_EVENT {
            return Ok(());
        }
        line.pop_if(|last| *last == b'\n');
        let onward = proxy.lock().take(line);
        match onward {
            Onward::Server(line) => write_line(&mut server, &line)?,
            Onward::Client(message) => write_line(&mut io::stdout().lock(), message.to_string().as_bytes())?,
            Onward::Nowhere => {}
        }
    }
}

fn write_line(out: &mut impl Write, line: &[u8]) -> io::Result<()> {
    out.write_all(&[line, b"\n"].concat()).and_then(|()| out.flush())
}

fn token() -> String {
    format!("{OURS}-{:016x}", getrandom::u64().expect("the system has random numbers"))
}

/// A server may read another of two keys than we do, or take them in any letter case.
fn has_twin_keys(json: &str) -> bool {
    let members = raw::members(json).unwrap_or_default();
    let keys = std::collections::HashSet::<_>::from_iter(members.iter().map(|(key, _)| key.to_lowercase()));
    let mut inner = members.iter().map(|(_, value)| *value).chain(raw::items(json).unwrap_or_default());
    keys.len() < members.len() || inner.any(|value| has_twin_keys(value.get()))
}

fn protocol_error(id: &Value, code: i32, message: &str) -> Onward {
    Onward::Client(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
}

fn answer(request: &Value, mut result: Value) -> Onward {
    if request["params"]["_meta"].get(CAPABILITIES).is_some() && result["resultType"].is_null() {
        result["resultType"] = json!("complete");
    }
    request
        .get("id")
        .map_or(Onward::Nowhere, |id| Onward::Client(json!({"jsonrpc": "2.0", "id": id, "result": result})))
}

fn refusal(request: &Value, text: &str) -> Onward {
    answer(request, json!({"content": [{"type": "text", "text": text}], "isError": true}))
}

impl Proxy {
    fn take(&mut self, line: Vec<u8>) -> Onward {
        let Ok(message) = serde_json::from_slice::<Value>(&line) else {
            let is_blank = line.trim_ascii().is_empty();
            return if is_blank { Onward::Nowhere } else { protocol_error(&Value::Null, -32700, "This is not JSON.") };
        };
        let is_call = |message: &Value| message["method"] == "tools/call";
        let has_twins = || has_twin_keys(String::from_utf8_lossy(&line).trim());
        let names_call =
            message.is_array() || is_call(&message) || memchr::memmem::find(&line, b"tools/call").is_some();
        if message.as_array().is_some_and(|batch| batch.iter().any(is_call)) || names_call && has_twins() {
            return protocol_error(
                &message["id"],
                -32600,
                "The gate takes no tool call in a batch, or with a key twice.",
            );
        }
        if let Some((request, held)) =
            message["id"].as_str().filter(|_| message["method"].is_null()).and_then(|id| self.asked.remove(id))
        {
            return self.consented(&message["result"], &request, held);
        }
        match message["method"].as_str() {
            Some("tools/call") => return self.call(message, line),
            Some("initialize") => self.can_elicit = takes_forms(&message["params"]["capabilities"]),
            Some("notifications/cancelled") => {
                self.asked.retain(|_, (request, _)| request["id"] != message["params"]["requestId"])
            }
            None if message["id"].as_str().is_some_and(|id| id.starts_with(OURS)) => return Onward::Nowhere,
            _ => {}
        }
        Onward::Server(line)
    }

    fn call(&mut self, mut request: Value, line: Vec<u8>) -> Onward {
        let parameters = &request["params"];
        let Some((first, _)) = parameters["requestState"].as_str().and_then(|state| self.asked.remove(state)) else {
            return self.judged(&request, line, Ruling::Pass);
        };
        // The user agreed to that call, and to no other.
        let consent = parameters["inputResponses"][OURS].clone();
        let id = request["id"].take();
        request = first;
        request["id"] = id;
        self.consented(&consent, &request, request.to_string().into_bytes())
    }

    /// It is judged again, since other calls may have spent a budget meanwhile.
    fn consented(&mut self, consent: &Value, request: &Value, line: Vec<u8>) -> Onward {
        match consent["action"] == "accept" {
            true => self.judged(request, line, Ruling::Ask),
            false => refusal(request, "Hornbox gate: The user did not allow this call."),
        }
    }

    fn judged(&mut self, request: &Value, line: Vec<u8>, passing: Ruling) -> Onward {
        let passing = if self.is_log_only { Ruling::Deny } else { passing };
        let name = request["params"]["name"].as_str().unwrap_or_default().to_owned();
        let event = Event {
            conversation: self.conversation.clone(),
            id: Some(token()),
            folder: std::env::current_dir().ok(),
            tool: Tool::Mcp { server: Word::Known(self.server.clone()), name },
            input: request["params"]["arguments"].clone(),
            ending: None,
        };
        let judgement = self.gate.take(&event, passing).unwrap_or_else(|error| Judgement::of_failure(&error));
        match judgement.ruling {
            ruling if ruling <= passing => {
                self.running.insert(request["id"].to_string(), event);
                Onward::Server(line)
            }
            Ruling::Ask => self.ask(request, line, &judgement),
            _ => refusal(request, &judgement.message()),
        }
    }

    fn ask(&mut self, request: &Value, line: Vec<u8>, judgement: &Judgement) -> Onward {
        let (parameters, id) = (&request["params"], token());
        let own = parameters["_meta"].get(CAPABILITIES);
        if !own.map_or(self.can_elicit, takes_forms) {
            return refusal(request, &cannot_ask(judgement));
        }
        let call = format!(
            "{} {:.2000}",
            parameters["name"].as_str().unwrap_or_default(),
            parameters["arguments"].to_string()
        );
        let message = format!("{}\nAllow this call to {}? {call}", judgement.message(), self.server);
        let question = json!({"message": message, "requestedSchema": {"type": "object", "properties": {}}});
        self.asked.insert(id.clone(), (request.clone(), line));
        if own.is_none() {
            return Onward::Client(
                json!({"jsonrpc": "2.0", "id": id, "method": "elicitation/create", "params": question}),
            );
        }
        let requests = json!({OURS: {"method": "elicitation/create", "params": question}});
        answer(request, json!({"resultType": "input_required", "inputRequests": requests, "requestState": id}))
    }

    fn note_response(&mut self, line: &[u8]) {
        let message =
            Some(line).filter(|_| !self.running.is_empty()).and_then(|line| serde_json::from_slice::<Value>(line).ok());
        let Some(mut message) = message.filter(|message| message.is_object() && message["method"].is_null()) else {
            return;
        };
        let Some(mut event) = self.running.remove(&message["id"].to_string()) else { return };
        // A call that the server sends back for more input has not run, and comes again.
        let has_failed = !message["error"].is_null() || message["result"]["resultType"] == "input_required";
        event.ending = Some(Ending::of(message["result"].take(), has_failed));
        if let Err(error) = self.gate.take(&event, Ruling::Pass) {
            tracing::warn!("{error}");
        }
    }
}

fn takes_forms(capabilities: &Value) -> bool {
    capabilities["elicitation"].as_object().is_some_and(|modes| modes.is_empty() || modes.contains_key("form"))
}

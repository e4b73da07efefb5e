//! A small MCP client over standard input and output.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

use serde_json::{Value, json};

pub struct Client {
    process: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    last_id: u64,
    replies: HashMap<u64, Value>,
    pub notifications: Vec<Value>,
    /// Keeps the folder for as long as the server runs.
    pub(super) project: Option<std::sync::Arc<dyn Send + Sync>>,
}

pub struct Refusal {
    pub kind: String,
    pub message: String,
    pub reply: Value,
}

impl Client {
    /// With no handshake, as the 2026-07-28 protocol has it.
    pub fn spawn(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self {
            input: process.stdin.take(),
            output: BufReader::new(process.stdout.take().unwrap()),
            process,
            last_id: 0,
            replies: HashMap::new(),
            notifications: Vec::new(),
            project: None,
        }
    }

    pub fn start(command: &mut Command) -> Self {
        let mut client = Self::spawn(command);
        client.initialize();
        client
    }

    pub fn initialize(&mut self) -> Value {
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "tests", "version": "1"},
        });
        let answer = self.request("initialize", hello);
        self.notify("notifications/initialized", json!({}));
        answer
    }

    fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write_line(message.to_string().as_bytes());
    }

    /// A killed server shows up in the next read.
    pub fn write_line(&mut self, line: &[u8]) {
        let _ = self.input.as_ref().unwrap().write_all(&[line, b"\n"].concat());
    }

    /// For a test that writes from another thread.
    pub fn take_input(&mut self) -> ChildStdin {
        self.input.take().unwrap()
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({"method": method, "params": params}));
    }

    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// The whole JSON-RPC response, or `None` when the server has ended.
    pub fn response(&mut self, id: u64) -> Option<Value> {
        while !self.replies.contains_key(&id) {
            let mut line = String::new();
            self.output.read_line(&mut line).unwrap();
            let message: Value = serde_json::from_str(line.strip_suffix('\n')?).unwrap();
            match message["id"].as_u64() {
                Some(id) => drop(self.replies.insert(id, message)),
                None => self.notifications.push(message),
            }
        }
        self.replies.remove(&id)
    }

    pub fn has_answered(&self, id: u64) -> bool {
        self.replies.contains_key(&id)
    }

    #[track_caller]
    pub fn wait(&mut self, id: u64) -> Value {
        let mut response = self.response(id).expect("the server is running");
        assert!(response.get("error").is_none(), "{response}");
        response["result"].take()
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.wait(id)
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn raw(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.begin(tool, arguments);
        self.wait(id)
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.raw(tool, arguments);
        assert_ne!(result["isError"], true, "{result}");
        result["structuredContent"].take()
    }

    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value) -> Refusal {
        let mut result = self.raw(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        let reply = result["structuredContent"].take();
        let field = |name: &str| reply["error"][name].as_str().unwrap().to_owned();
        Refusal { kind: field("kind"), message: field("message"), reply }
    }

    /// The values of X, in order.
    #[track_caller]
    pub fn values_of(&mut self, arguments: Value) -> Vec<String> {
        let reply = self.call("query", arguments);
        let answers = reply["answers"].as_array().unwrap().iter();
        answers.map(|answer| answer["X"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn values(&mut self, goal: &str) -> Vec<String> {
        self.values_of(json!({"goal": goal, "limit": 1000}))
    }

    #[track_caller]
    pub fn remember(&mut self, clauses: &str) -> Value {
        self.call("remember", json!({"clauses": clauses}))
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    pub fn close_input_and_wait(&mut self) -> ExitStatus {
        self.input = None;
        self.process.wait().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

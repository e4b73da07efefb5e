//! `hornbox serve --http` on loopback, and a client that writes its requests by hand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::{Project, eventually};

pub struct HttpServer {
    pub process: Child,
    pub address: String,
}

/// Somebody with a token, or with none where that is empty.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub server: &'a HttpServer,
    token: &'a str,
}

impl HttpServer {
    pub fn command(project: &Project, flags: &[&str]) -> Command {
        let mut command = project.command(&["serve", "--http", "127.0.0.1:0"]);
        command.args(flags).env("HORNBOX_LOG", "off");
        command
    }

    pub fn start(project: &Project, flags: &[&str]) -> Self {
        Self::spawn(&mut Self::command(project, flags))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.starts_with("Serving"), "{line}");
        Self { process, address: line.split('/').nth(2).unwrap().to_owned() }
    }

    pub fn to<'a>(&'a self, token: &'a str) -> Caller<'a> {
        Caller { server: self, token }
    }

    /// Starts a request in the 2026-07-28 protocol. `headers` come after a correct `Host`, unless they have one.
    pub fn send(&self, headers: &str, method: &str, mut params: Value) -> TcpStream {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "tests", "version": "1"},
        });
        let name = params["name"].as_str().or(params["uri"].as_str()).map(|name| format!("Mcp-Name: {name}\r\n"));
        self.post(
            &format!(
                "{headers}MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: {method}\r\n{}",
                name.unwrap_or_default()
            ),
            &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
        )
    }

    pub fn post(&self, headers: &str, body: &Value) -> TcpStream {
        let accept = "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n";
        self.request("POST /mcp", &format!("{headers}{accept}"), &body.to_string())
    }

    pub fn get(&self, path: &str, headers: &str) -> String {
        response(self.request(&format!("GET {path}"), headers, ""))
    }

    /// HTTP/1.0, so that a reply comes in no chunks.
    fn request(&self, start: &str, headers: &str, body: &str) -> TcpStream {
        let host = if headers.contains("Host:") { String::new() } else { format!("Host: {}\r\n", self.address) };
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let request = format!("{start} HTTP/1.0\r\n{host}{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    /// Returns the header that names the new session, where the server gives one.
    pub fn initialize(&self, headers: &str) -> Option<String> {
        let client = json!({"name": "tests", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let greeting = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello});
        let greeted = response(self.post(headers, &greeting));
        assert!(greeted.contains("serverInfo"), "{greeted}");
        let session = greeted.lines().find(|line| line.starts_with("mcp-session-id"))?.to_owned() + "\r\n";
        let done = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        response(self.post(&format!("{headers}{session}"), &done));
        Some(session)
    }

    #[cfg(unix)]
    pub fn terminate(&self) {
        assert!(Command::new("kill").arg(self.process.id().to_string()).status().unwrap().success());
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn response(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

/// The structured content of a tool's reply.
#[track_caller]
pub fn reply(stream: TcpStream) -> Value {
    let text = response(stream);
    let message = text.find("{\"jsonrpc\"").and_then(|start| text[start..].lines().next());
    let mut message: Value = serde_json::from_str(message.unwrap_or_else(|| panic!("{text}"))).unwrap();
    assert!(message.get("error").is_none(), "{message}");
    message["result"]["structuredContent"].take()
}

impl Caller<'_> {
    pub fn headers(self) -> String {
        if self.token.is_empty() { String::new() } else { format!("Authorization: Bearer {}\r\n", self.token) }
    }

    #[track_caller]
    pub fn wait_for_metric(self, line: &str) {
        eventually(|| self.server.get("/metrics", &self.headers()).lines().any(|known| known == line));
    }

    /// The whole HTTP response.
    pub fn request(self, method: &str, params: Value) -> String {
        response(self.server.send(&self.headers(), method, params))
    }

    pub fn begin(self, tool: &str, arguments: Value) -> TcpStream {
        self.server.send(&self.headers(), "tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn call(self, tool: &str, arguments: Value) -> Value {
        let reply = reply(self.begin(tool, arguments));
        assert!(reply.get("error").is_none(), "{reply}");
        reply
    }

    /// Returns the message.
    #[track_caller]
    pub fn refused(self, kind: &str, tool: &str, arguments: Value) -> String {
        let reply = reply(self.begin(tool, arguments.clone()));
        assert_eq!(reply["error"]["kind"], kind, "{tool} {arguments} gave {reply}");
        reply["error"]["message"].as_str().unwrap().to_owned()
    }

    /// The values of X, in order.
    #[track_caller]
    pub fn values(self, goal: &str) -> Vec<String> {
        values_in(&self.call("query", json!({"goal": goal, "limit": 1000})))
    }

    #[track_caller]
    pub fn remember(self, clauses: &str) -> Value {
        self.call("remember", json!({"clauses": clauses}))
    }
}

pub fn values_in(reply: &Value) -> Vec<String> {
    reply["answers"].as_array().unwrap().iter().map(|answer| answer["X"].as_str().unwrap().to_owned()).collect()
}

//! MCP over standard input and output. rmcp's own transport drops some requests in silence, and reads
//! on however many replies are waiting.

use std::io::{self, Write};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use rmcp::model::{ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde::Serialize;
use tokio::sync::{Semaphore, watch};

use super::Server;
use super::lines::{Line, read_line};

/// After the input ends, quick calls get this long to answer before they are cancelled.
const LAST_CALLS: Duration = Duration::from_secs(1);
/// No more is read while so many bytes of replies wait for the client.
const MOST_UNWRITTEN: usize = 4 << 20;
/// Nor while so many requests are unanswered. A long one counts once for each `REQUEST_UNIT` of bytes.
const MOST_UNANSWERED: usize = 1024;
const REQUEST_UNIT: usize = 64 << 10;

pub async fn serve_stdio(server: Server) -> io::Result<()> {
    let output = Output::start();
    let mut unwritten = output.unwritten.subscribe();
    let transport = Stdio {
        lines: start_reading(),
        waiting: None,
        unanswered: Arc::new(Semaphore::new(MOST_UNANSWERED)),
        output,
        server: server.clone(),
    };
    let served = match server.serve(transport).await {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    };
    // A client that reads nothing must not keep the process alive.
    let _ = tokio::time::timeout(5 * LAST_CALLS, unwritten.wait_for(|bytes| *bytes == 0)).await;
    served
}

fn start_reading() -> tokio::sync::mpsc::Receiver<Line> {
    let (sender, lines) = tokio::sync::mpsc::channel(1);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(line)) = read_line(&mut input)
            && sender.blocking_send(line).is_ok()
        {}
    });
    lines
}

struct Output {
    queue: mpsc::Sender<Vec<u8>>,
    unwritten: watch::Sender<usize>,
}

impl Output {
    fn start() -> Self {
        let (queue, lines) = mpsc::channel::<Vec<u8>>();
        let unwritten = watch::Sender::new(0);
        let written = unwritten.clone();
        std::thread::spawn(move || {
            for line in lines {
                // A client that has gone away closes the input too.
                let _ = io::stdout().write_all(&line);
                written.send_modify(|bytes| *bytes -= line.len());
            }
        });
        Self { queue, unwritten }
    }

    fn send(&self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.unwritten.send_modify(|bytes| *bytes += line.len());
        self.queue.send(line).map_err(io::Error::other)
    }
}

struct Stdio {
    lines: tokio::sync::mpsc::Receiver<Line>,
    /// A message that has no room yet, and its length. It is kept here since `receive` may be dropped at any await.
    waiting: Option<(Box<ClientJsonRpcMessage>, usize)>,
    unanswered: Arc<Semaphore>,
    output: Output,
    server: Server,
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(self.output.send(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.waiting.is_none() {
            self.output.unwritten.subscribe().wait_for(|bytes| *bytes < MOST_UNWRITTEN).await.ok()?;
            match self.lines.recv().await {
                Some(Line::Message(message, length)) => self.waiting = Some((message, length)),
                Some(Line::Refused(reply)) => self.output.send(&reply).ok()?,
                Some(Line::Ignored) => {}
                None => {
                    let server = self.server.clone();
                    tokio::spawn(async move {
                        tokio::time::sleep(LAST_CALLS).await;
                        server.close();
                    });
                    return None;
                }
            }
        }
        let (message, length) = self.waiting.as_mut()?;
        if let JsonRpcMessage::Request(call) = &mut **message {
            let room = self.unanswered.clone().acquire_many_owned((1 + *length / REQUEST_UNIT) as u32).await.ok()?;
            // rmcp drops it with the request, whether that is answered or cancelled.
            call.request.extensions_mut().insert(Arc::new(room));
        }
        self.waiting.take().map(|(message, _)| *message)
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

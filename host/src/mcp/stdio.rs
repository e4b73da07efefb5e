//! MCP over standard input and output.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncRead, ReadBuf, Stdin};

use super::Server;

/// After the input ends, quick calls get this long to answer before they are cancelled.
const LAST_CALLS: Duration = Duration::from_secs(1);

pub async fn serve_stdio(server: Server) -> io::Result<()> {
    let input = WatchedInput { stdin: tokio::io::stdin(), server: Some(server.clone()) };
    match server.serve((input, tokio::io::stdout())).await {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}

struct WatchedInput {
    stdin: Stdin,
    server: Option<Server>,
}

impl AsyncRead for WatchedInput {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let outcome = ready!(Pin::new(&mut self.stdin).poll_read(context, buffer));
        let ended = room > 0 && buffer.remaining() == room;
        if let Some(server) = self.server.take_if(|_| ended) {
            tokio::spawn(async move {
                tokio::time::sleep(LAST_CALLS).await;
                server.close();
            });
        }
        Poll::Ready(outcome)
    }
}

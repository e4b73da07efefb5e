//! MCP over Streamable HTTP.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio::sync::watch;

use super::server::Connection;
use super::{LARGEST_REQUEST, Server};

/// Time for the cancelled calls to say so.
const LAST_REPLIES: Duration = Duration::from_millis(500);

pub struct Listening {
    pub address: SocketAddr,
    pub token: Option<String>,
    /// What a proxy in front of a loopback address may send as `Host`.
    pub hosts: Vec<String>,
}

pub async fn serve_http(server: Server, Listening { address, token, hosts }: Listening) -> io::Result<()> {
    let listener = TcpListener::bind(address).await?;
    let address = listener.local_addr()?;
    let mut config =
        StreamableHttpServerConfig::default().enforce_origin_validation().with_max_request_body_bytes(LARGEST_REQUEST);
    if address.ip().is_loopback() {
        config.allowed_hosts.push(address.ip().to_string());
        config.allowed_hosts.extend(hosts);
        // This server has no pages, so no page can have its origin.
        config.allowed_origins = vec![format!("http://{address}"), format!("http://localhost:{}", address.port())];
    } else {
        // The names of this machine are not known here. A page that rebinds one still lacks the token.
        config = config.disable_allowed_hosts();
    }
    let streams = config.cancellation_token.clone();
    let handler = server.clone();
    let service =
        StreamableHttpService::new(move || Ok(handler.clone()), Arc::new(LocalSessionManager::default()), config);
    let routes = axum::Router::new()
        .nest_service("/mcp", service)
        .layer(middleware::from_fn(watch_connection))
        .layer(middleware::from_fn_with_state(token, authorise));

    let stop = stop_signal()?;
    eprintln!("Serving MCP at http://{address}/mcp");
    tokio::select! {
        failed = axum::serve(listener, routes) => failed,
        () = async { stop.await; server.close(); tokio::time::sleep(LAST_REPLIES).await } => {
            streams.cancel();
            Ok(())
        }
    }
}

/// In a session, rmcp lets a call run on after its stream is dropped, and the call would keep its slot.
async fn watch_connection(mut request: Request, next: Next) -> Response {
    let (open, connection) = watch::channel(());
    request.extensions_mut().insert(Connection(connection));
    let holding = move |frame| {
        let _until_the_body_is_dropped = &open;
        frame
    };
    next.run(request).await.map(|body| Body::new(body.map_frame(holding)))
}

async fn authorise(State(token): State<Option<String>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, given)| given);
    if token.is_none_or(|token| same_secret(given, &token)) {
        return next.run(request).await;
    }
    let advice = "Send the server's HORNBOX_TOKEN as `Authorization: Bearer TOKEN`.";
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], advice).into_response()
}

/// Takes as long wherever the first difference is.
fn same_secret(given: &str, secret: &str) -> bool {
    let difference = given.bytes().zip(secret.bytes()).fold(0, |all, (a, b)| std::hint::black_box(all | (a ^ b)));
    given.len() == secret.len() && difference == 0
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

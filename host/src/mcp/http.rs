//! MCP over Streamable HTTP, and the routes that an operator needs beside it.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use http_body_util::BodyExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio::sync::watch;

use super::calls::Connection;
use super::door::{self, Door};
use super::oauth::{METADATA_PATH, OAuth};
use super::{LARGEST_REQUEST, Server};
use crate::workspace::Workspace;

/// Time for the cancelled calls to say so, and for a reply to leave its socket.
const LAST_REPLIES: Duration = Duration::from_millis(500);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub struct Listening {
    pub listener: std::net::TcpListener,
    pub token: Option<String>,
    pub oauth: Option<OAuth>,
    /// What a proxy in front of a loopback address may send as `Host`.
    pub hosts: Vec<String>,
    /// How long the running calls get after SIGTERM.
    pub drain: Duration,
}

#[derive(Default)]
struct Traffic {
    is_draining: AtomicBool,
    /// Each request that is being answered has a receiver.
    unanswered: watch::Sender<()>,
}

pub async fn serve_http(
    server: Server,
    Listening { listener, token, oauth, hosts, drain }: Listening,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let (address, listener) = (listener.local_addr()?, TcpListener::from_std(listener)?);
    let (workspace, traffic) = (server.workspace.clone(), Arc::new(Traffic::default()));
    let mut config = protocol_config(address, hosts);
    // A session would tie its client to one replica.
    config.legacy_session_mode = workspace.project().home.shared().is_none();
    let (streams, handler, watched) = (config.cancellation_token.clone(), server.clone(), server.clone());
    let service =
        StreamableHttpService::new(move || Ok(handler.clone()), Arc::new(LocalSessionManager::default()), config);
    let public = public_routes(&workspace, &traffic, oauth.as_ref());
    let door = Door {
        is_open: address.ip().is_loopback() && token.is_none() && oauth.is_none(),
        secret: getrandom::u64().expect("the system has a source of randomness"),
        records: server.records.clone(),
        operators_token: token,
        workspace,
        oauth,
    };
    let routes = Router::new()
        .nest_service("/mcp", service)
        .route("/metrics", get(async move || ([(header::CONTENT_TYPE, OPEN_METRICS)], watched.metrics())))
        .route_layer(middleware::from_fn_with_state(Arc::new(door), door::admit))
        .route_layer(middleware::from_fn_with_state(traffic.clone(), watch_connection))
        .merge(public);

    let mut signals = Signals::listen()?;
    let stopping = async {
        if signals.next().await == Signal::Terminate {
            traffic.is_draining.store(true, Ordering::Relaxed);
            tokio::select! {
                _ = tokio::time::timeout(drain, traffic.unanswered.closed()) => {}
                _ = signals.next() => {}
            }
        }
        server.close();
        tokio::time::sleep(LAST_REPLIES).await;
    };
    eprintln!("Serving MCP at http://{address}/mcp");
    tokio::select! {
        failed = axum::serve(listener.tap_io(|socket| _ = socket.set_nodelay(true)), routes) => failed,
        () = stopping => {
            streams.cancel();
            Ok(())
        }
    }
}

fn protocol_config(address: SocketAddr, hosts: Vec<String>) -> StreamableHttpServerConfig {
    let mut config =
        StreamableHttpServerConfig::default().enforce_origin_validation().with_max_request_body_bytes(LARGEST_REQUEST);
    if !address.ip().is_loopback() {
        // The names of this machine are not known here. A page that rebinds one still lacks a token.
        return config.disable_allowed_hosts();
    }
    config.allowed_hosts.push(address.ip().to_string());
    config.allowed_hosts.extend(hosts);
    // This server has no pages, so no page can have its origin.
    config.allowed_origins = vec![format!("http://{address}"), format!("http://localhost:{}", address.port())];
    config
}

/// These need no token, and say nothing of any memory.
fn public_routes(workspace: &Workspace, traffic: &Arc<Traffic>, oauth: Option<&OAuth>) -> Router {
    let (workspace, traffic) = (workspace.clone(), traffic.clone());
    let ready = async move || {
        if traffic.is_draining.load(Ordering::Relaxed) {
            return (StatusCode::SERVICE_UNAVAILABLE, "draining\n");
        }
        match tokio::task::spawn_blocking(move || workspace.unreadiness()).await.unwrap_or(Some("failed\n")) {
            Some(why) => (StatusCode::SERVICE_UNAVAILABLE, why),
            None => (StatusCode::OK, "ready\n"),
        }
    };
    let routes = Router::new().route("/healthz", get(async || "alive\n")).route("/readyz", get(ready));
    let Some(metadata) = oauth.map(|oauth| oauth.metadata().to_string()) else { return routes };
    let metadata = get(async move || ([(header::CONTENT_TYPE, "application/json")], metadata));
    routes.route(METADATA_PATH, metadata.clone()).route(&format!("{METADATA_PATH}/{{*path}}"), metadata)
}

/// In a session, rmcp lets a call run on after its stream is dropped, and the call would keep its slot.
async fn watch_connection(State(traffic): State<Arc<Traffic>>, mut request: Request, next: Next) -> Response {
    if traffic.is_draining.load(Ordering::Relaxed) {
        let headers = [(header::CONNECTION, "close"), (header::RETRY_AFTER, "1")];
        let advice = "This server is stopping. The request did not start; send it again.";
        return (StatusCode::SERVICE_UNAVAILABLE, headers, advice).into_response();
    }
    let (open, connection) = watch::channel(());
    // A session's own stream never ends.
    let unanswered = (request.method() == Method::POST).then(|| traffic.unanswered.subscribe());
    request.extensions_mut().insert(Connection(connection));
    let holding = move |frame| {
        let _until_the_body_is_dropped = (&open, &unanswered);
        frame
    };
    next.run(request).await.map(|body| Body::new(body.map_frame(holding)))
}

#[derive(PartialEq)]
enum Signal {
    Terminate,
    Interrupt,
}

/// Those that let running calls end, and those that do not.
#[cfg(unix)]
struct Signals(tokio::signal::unix::Signal, tokio::signal::unix::Signal);
#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlBreak, tokio::signal::windows::CtrlC);

impl Signals {
    #[cfg(unix)]
    fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self(signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?))
    }

    #[cfg(windows)]
    fn listen() -> io::Result<Self> {
        Ok(Self(tokio::signal::windows::ctrl_break()?, tokio::signal::windows::ctrl_c()?))
    }

    async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.0.recv() => Signal::Terminate,
            _ = self.1.recv() => Signal::Interrupt,
        }
    }
}

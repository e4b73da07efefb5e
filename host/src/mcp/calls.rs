//! The course of a call: who it is from, its slot, its progress, its cancellation and its record.

use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use tokio::sync::{mpsc, watch};

use super::Server;
use super::door::Visitor;
use super::records::Entry;
use crate::model::{Error, ErrorKind, progress};
use crate::sandbox::Cancel;
use crate::tools::Reply;
use crate::workspace::Workspace;

impl Server {
    /// A handle with the name and the rights of whoever sent the request.
    pub(super) fn workspace_for(&self, context: &RequestContext<RoleServer>) -> Result<Workspace, Error> {
        let identity = match context.extensions.get::<axum::http::request::Parts>() {
            Some(request) => request.extensions.get::<Visitor>().expect("every request passes the door").0.clone()?,
            None => self.workspace.identity().clone(),
        };
        let client = context.client_info().map(|client| client.name).unwrap_or_default();
        Ok(self.workspace.used_by(identity.through(&client)))
    }

    /// Every request that can read or write a memory comes through here: it gets a slot, and is recorded.
    pub(super) async fn on_record<T: Outcome + Send + 'static>(
        &self,
        context: &RequestContext<RoleServer>,
        entry: Entry,
        work: impl FnOnce(&Workspace) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let refused = |entry, workspace, error| {
            let outcome = T::of_error(error);
            self.records.note_call(entry, workspace, &outcome.word());
            Ok(outcome)
        };
        let workspace = match self.workspace_for(context) {
            Ok(workspace) => workspace,
            Err(error) => return refused(entry, None, error),
        };
        let Some(pass) = self.calls.try_to_enter(workspace.identity()) else {
            let busy = "The server is running as many calls as it may. This one did not start; try again in a moment.";
            return refused(entry, Some(&workspace), ErrorKind::SizeLimit.because(busy));
        };
        let records = self.records.clone();
        let recorded = move |workspace: Workspace| {
            let (_running, outcome) = (pass, work(&workspace));
            records.note_call(entry, Some(&workspace), &outcome.word());
            outcome
        };
        self.in_background(context, &workspace, recorded).await
    }

    /// Runs blocking work on a workspace handle that the client's cancellation reaches.
    async fn in_background<T: Send + 'static>(
        &self,
        context: &RequestContext<RoleServer>,
        workspace: &Workspace,
        work: impl FnOnce(Workspace) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let cancel = CancelOnDrop(Cancel::default());
        let token = context.meta.get_progress_token();
        let (report, mut reports) = mpsc::unbounded_channel();
        let progress = token.is_some().then(|| progress::paced(move |percent| _ = report.send(percent)));
        let workspace = workspace.observed(cancel.0.clone(), progress);
        let mut running = tokio::task::spawn_blocking(move || work(workspace));
        let mut closing = self.closing.subscribe();
        let mut dropped = std::pin::pin!(connection_dropped(context));
        loop {
            let is_wanted = !cancel.0.is_cancelled();
            let percent = tokio::select! {
                finished = &mut running => {
                    return finished.map_err(|panic| ErrorData::internal_error(panic.to_string(), None));
                }
                Some(percent) = reports.recv() => Some(percent),
                () = context.ct.cancelled(), if is_wanted => None,
                () = &mut dropped, if is_wanted => None,
                _ = closing.wait_for(|closing| *closing), if is_wanted => None,
            };
            match percent.zip(token.clone()) {
                Some((percent, token)) => {
                    let notice = ProgressNotificationParam::new(token, percent.into()).with_total(100.0);
                    // A client that has gone away is noticed through the cancellation.
                    let _ = context.peer.notify_progress(notice).await;
                }
                None => cancel.0.cancel(),
            }
        }
    }
}

/// How a call ended.
pub(super) trait Outcome {
    fn of_error(error: Error) -> Self;

    /// A reply's status, or the kind of its error.
    fn word(&self) -> String;
}

impl Outcome for Reply {
    fn of_error(error: Error) -> Self {
        Self::from_error(error)
    }

    fn word(&self) -> String {
        let (field, usual) = if self.is_error { ("/error/kind", "error") } else { ("/status", "ok") };
        self.structured.as_ref().and_then(|fields| fields.pointer(field)?.as_str()).unwrap_or(usual).to_owned()
    }
}

impl<T> Outcome for Result<T, Error> {
    fn of_error(error: Error) -> Self {
        Err(error)
    }

    fn word(&self) -> String {
        self.as_ref().map_or_else(|error| Reply::from_error(error.clone()).word(), |_| "ok".to_owned())
    }
}

/// Its sender is dropped with the response to an HTTP request.
#[derive(Clone)]
pub(super) struct Connection(pub watch::Receiver<()>);

async fn connection_dropped(context: &RequestContext<RoleServer>) {
    let request = context.extensions.get::<axum::http::request::Parts>();
    match request.and_then(|request| request.extensions.get::<Connection>()).cloned() {
        Some(Connection(mut open)) => drop(open.changed().await),
        None => std::future::pending().await,
    }
}

/// Also stops the goal when the transport drops the request without a word.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

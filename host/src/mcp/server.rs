//! MCP requests as calls of tools.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::{mpsc, watch};

use crate::progress;
use crate::sandbox::Cancel;
use crate::tools::{Call, Effect, Reply, Tool};
use crate::workspace::Workspace;

const INSTRUCTIONS: &str = "Hornbox is full SWI-Prolog in a sandbox. Use it for logic, search, \
constraints and exact arithmetic instead of guessing.
- query(goal, program): put facts, rules and directives in `program`, and one goal in `goal`.
- Variables start with a capital; names that start with _ are left out of answers. Quote 'Other Text'.
- For #= and label/1, start the program with `:- use_module(library(clpfd)).` For left recursion or \
cycles, add `:- table name/arity.`
- status false means there is no proof. A typo or a limit is an error, whose message says what to do.
- When `more` is true, send `cursor` alone for the next page.
- Queries change nothing. `remember` and `load` store clauses for good; call `schema` first, and reuse its names.
- `explain` says why a goal holds, or why not. `check` finds broken rules.";

/// rmcp makes a handler for each HTTP request, so all state is shared behind the clones.
#[derive(Clone)]
pub struct Server {
    workspace: Workspace,
    tools: Arc<Vec<Tool>>,
    closing: watch::Sender<bool>,
}

impl Server {
    pub fn new(workspace: Workspace, tools: Vec<Tool>) -> Self {
        // In the background, since a client may wait only seconds for discovery and the tool list.
        let early = workspace.clone();
        std::thread::spawn(move || early.warm_up());
        Self {
            workspace,
            tools: Arc::new(tools),
            closing: watch::Sender::new(false),
        }
    }

    /// Cancels the calls that are running, and any that come later.
    pub(super) fn close(&self) {
        self.closing.send_replace(true);
    }

    /// Runs blocking work on a workspace handle that the client's cancellation reaches.
    async fn in_background<T: Send + 'static>(
        &self,
        context: &RequestContext<RoleServer>,
        work: impl FnOnce(Workspace) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let cancel = CancelOnDrop(Cancel::default());
        let token = context.meta.get_progress_token();
        let (report, mut reports) = mpsc::unbounded_channel();
        let progress = token.is_some().then(|| progress::paced(move |percent| _ = report.send(percent)));
        let workspace = self.workspace.observed(cancel.0.clone(), progress);
        let mut running = tokio::task::spawn_blocking(move || work(workspace));
        let mut closing = self.closing.subscribe();
        loop {
            let is_wanted = !cancel.0.is_cancelled();
            let percent = tokio::select! {
                finished = &mut running => {
                    return finished.map_err(|panic| ErrorData::internal_error(panic.to_string(), None));
                }
                Some(percent) = reports.recv() => Some(percent),
                () = context.ct.cancelled(), if is_wanted => None,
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

/// Also stops the goal when the transport drops the request without a word.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("hornbox", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tools = self.tools.clone();
        let Some(index) = tools.iter().position(|tool| tool.name == request.name) else {
            let names: Vec<&str> = tools.iter().map(|tool| &*tool.name).collect();
            let message = format!(
                "This server has no tool `{:.60}`. It has: {}.",
                request.name,
                names.join(", ")
            );
            return Err(ErrorData::invalid_params(message, None));
        };
        let reply = self.in_background(&context, move |workspace| {
            let call = Call {
                workspace,
                on_command_line: false,
                for_terminal: false,
            };
            tools[index].call(&call, request.arguments.unwrap_or_default())
        });
        Ok(tool_result(reply.await?).into())
    }
}

fn describe(tool: &Tool) -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new().open_world(false);
    let annotations = match tool.effect {
        Effect::Reads => annotations.read_only(true),
        Effect::Adds => annotations.read_only(false).destructive(false),
        Effect::Removes => annotations.read_only(false).destructive(true),
    };
    rmcp::model::Tool::new(tool.name.clone(), tool.description.clone(), tool.input_schema())
        .with_annotations(annotations)
}

fn tool_result(reply: Reply) -> CallToolResult {
    let content = vec![ContentBlock::text(reply.text)];
    let mut result = match reply.is_error {
        true => CallToolResult::error(content),
        false => CallToolResult::success(content),
    };
    result.structured_content = reply.structured;
    result
}

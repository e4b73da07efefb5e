//! MCP requests as calls of tools.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams, GetPromptResponse,
    GetPromptResult, Implementation, ListPromptsResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    Prompt, PromptArgument, PromptMessage, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    Resource, ResourceContents, Role, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::records::{Entry, Records};
use super::{app, guidance, resources};
use crate::model::{Error, ErrorKind};
use crate::tools::manual::PROMPTS;
use crate::tools::{Call, Effect, Reply, Tool};
use crate::workspace::{Slots, Workspace};

/// rmcp makes a handler for each HTTP request, so all state is shared behind the clones.
#[derive(Clone)]
pub struct Server {
    pub(super) workspace: Workspace,
    pub(super) records: Arc<Records>,
    tools: Arc<Vec<Tool>>,
    /// Added to the instructions.
    notice: Option<String>,
    pub(super) calls: Arc<Slots>,
    pub(super) closing: watch::Sender<bool>,
}

impl Server {
    pub fn new(workspace: Workspace, tools: Vec<Tool>, notice: Option<String>, records: Records) -> Self {
        // In the background, since a client may wait only seconds for discovery and the tool list.
        let early = workspace.clone();
        std::thread::spawn(move || early.warm_up());
        Self {
            workspace,
            records: Arc::new(records),
            tools: Arc::new(tools),
            notice: notice.map(|notice| format!("\n{notice}")),
            calls: Slots::with_slots(usize::MAX),
            closing: watch::Sender::new(false),
        }
    }

    /// A lone client's calls can queue; many clients' must not.
    pub fn refusing_past(self, most_calls: usize) -> Self {
        Self { calls: Slots::with_slots(most_calls), ..self }
    }

    /// Cancels the calls that are running, and any that come later.
    pub(super) fn close(&self) {
        self.closing.send_replace(true);
    }

    pub(super) fn metrics(&self) -> String {
        self.records.metrics(self.calls.taken(), self.workspace.running_goals())
    }

    fn has_tool(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    async fn with_resources<T: Send + 'static>(
        &self,
        context: &RequestContext<RoleServer>,
        entry: Entry,
        work: impl FnOnce(Vec<resources::Resource>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, ErrorData> {
        let (memories, swipl_mcp) = (guidance::shows_memories(&self.tools), self.has_tool("query_start"));
        let outcome =
            self.on_record(context, entry, move |workspace| work(resources::all(workspace, memories, swipl_mcp)?));
        outcome.await?.map_err(|error| match error.kind {
            ErrorKind::NotFound => ErrorData::resource_not_found(error.message, None),
            _ => ErrorData::internal_error(error.message, None),
        })
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        // The prompts take free text, so rmcp's empty completion is the right one.
        let offers = ServerCapabilities::builder().enable_completions().enable_prompts().enable_resources();
        ServerConfig::new(offers.enable_tools().build())
            .with_server_info(Implementation::new("hornbox", env!("CARGO_PKG_VERSION")))
            .with_instructions(guidance::instructions(&self.tools) + self.notice.as_deref().unwrap_or_default())
    }

    /// Logs go to standard error and never to the client, which keeps to any level that it asks for.
    #[allow(deprecated)]
    async fn set_level(
        &self,
        _: rmcp::model::SetLevelRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.workspace_for(&context).map_err(|error| ErrorData::internal_error(error.message, None))?;
        let has_apps = app::is_shown_by(&context);
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(|tool| describe(tool, has_apps)).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tools = self.tools.clone();
        let Some(index) = tools.iter().position(|tool| tool.name == request.name) else {
            self.workspace_for(&context).map_err(|error| ErrorData::internal_error(error.message, None))?;
            let names: Vec<&str> = tools.iter().map(|tool| &*tool.name).collect();
            let message = format!("This server has no tool `{:.60}`. It has: {}.", request.name, names.join(", "));
            return Err(ErrorData::invalid_params(message, None));
        };
        let (arguments, has_view) = (request.arguments.unwrap_or_default(), app::is_shown_by(&context));
        let echoed = (has_view && tools[index].has_view).then(|| app::echoed(&arguments));
        let reply = self.on_record(&context, Entry::of(&request.name, &arguments), move |workspace| {
            let call = Call {
                workspace: workspace.clone(),
                on_command_line: false,
                for_terminal: false,
                has_view,
                file: None,
            };
            let reply = tools[index].call(&call, arguments);
            Reply { pin: workspace.noted_pin(), ..reply }
        });
        Ok(tool_result(reply.await?, echoed).into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let with_aliases = self.has_tool("query_start");
        let prompts = PROMPTS.iter().flat_map(|prompt| {
            let argument =
                prompt.argument.map(|(name, required)| vec![PromptArgument::new(name).with_required(required)]);
            let names = [prompt.name].into_iter().chain(prompt.alias.filter(|_| with_aliases));
            names.map(move |name| Prompt::new(name, Some(prompt.description), argument.clone()))
        });
        Ok(ListPromptsResult::with_all_items(prompts.collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let tools = self.tools.clone();
        let text = self.on_record(&context, Entry::about("prompts/get", "name", &request.name), move |workspace| {
            guidance::prompt(workspace, &tools, &request.name, &request.arguments.unwrap_or_default())
        });
        let text = text.await?.map_err(|error| ErrorData::invalid_params(error.message, None))?;
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let has_apps = app::is_shown_by(&context);
        let listed = self.with_resources(&context, Entry::of("resources/list", &Default::default()), move |mut all| {
            all.retain(|found| has_apps || found.uri != app::URI);
            let describe = |found: resources::Resource| {
                let name = found.uri.split_once("://").unwrap_or_default().1.to_owned();
                Resource::new(found.uri, name).with_mime_type(found.media_type)
            };
            Ok(all.into_iter().map(describe).collect())
        });
        Ok(ListResourcesResult::with_all_items(listed.await?))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let uri = request.uri.clone();
        let read = self
            .with_resources(&context, Entry::about("resources/read", "uri", &uri), move |all| {
                resources::read(all, &uri)
            })
            .await;
        let (text, media_type) =
            read.map_err(|error| ErrorData { data: Some(json!({"uri": request.uri})), ..error })?;
        Ok(ReadResourceResult::new(vec![ResourceContents::text(text, request.uri).with_mime_type(media_type)]).into())
    }
}

fn describe(tool: &Tool, has_apps: bool) -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new().open_world(false);
    let annotations = match tool.effect {
        Effect::Reads => annotations.read_only(true),
        Effect::Adds => annotations.read_only(false).destructive(false),
        Effect::Removes | Effect::WritesFile => annotations.read_only(false).destructive(true),
    };
    let mut described = rmcp::model::Tool::new(tool.name.clone(), tool.description.clone(), tool.input_schema());
    described.meta = (has_apps && tool.has_view).then(app::tool_meta);
    described.with_annotations(annotations)
}

/// `echoed` is for a client that shows the result in the proof view.
fn tool_result(reply: Reply, echoed: Option<Value>) -> CallToolResult {
    let content = [reply.text].into_iter().chain(reply.notes).map(ContentBlock::text).collect();
    let mut result = match reply.is_error {
        true => CallToolResult::error(content),
        false => CallToolResult::success(content),
    };
    result.structured_content = reply.structured;
    result.meta = echoed.map(|arguments| app::result_meta(arguments, reply.view, reply.pin));
    result
}

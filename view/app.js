// The view as an MCP App: JSON-RPC with the chat's page, which relays tool calls to the server.
import { errorNote } from "./notes.js";
import { replyView } from "./view.js";

/** @type {Map<number, (response: any) => void>} */
const waiting = new Map();
let lastId = 0;
/** @type {Record<string, any>} */
let toolArguments = {};

/** @param {object} message */
function post(message) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

/** @type {(method: string, params: object) => Promise<{result?: any, error?: {message: string}}>} */
function request(method, params) {
  return new Promise((resolve) => {
    waiting.set(++lastId, resolve);
    post({ id: lastId, method, params });
  });
}

/** @type {(result: any, problem?: string) => import("./types.js").Reply} */
function replyIn(result, problem = "The server's reply has no result.") {
  const failed = { status: "error", error: { kind: "exception", message: result?.content?.[0]?.text ?? problem } };
  const reply = result?.structuredContent ?? failed;
  return { ...reply, tree: result?._meta?.["hornbox/view"]?.tree ?? reply.tree };
}

/** @param {any} result */
async function showResult(result) {
  const [given, first] = [result._meta?.["hornbox/view"]?.arguments ?? toolArguments, replyIn(result)];
  // Later writes must not change the steps that open under this verdict.
  const at = given.at ?? result._meta?.["hornbox/view"]?.at ?? undefined;
  const name = first.outcome ? "decide" : "explain";
  /** @type {import("./types.js").Again} */
  const again = async (further) => {
    const layout = name === "explain" && { format: "json" };
    const { result, error } = await request("tools/call", { name, arguments: { ...given, at, ...layout, ...further } });
    return replyIn(result, error?.message);
  };
  /** @param {import("./types.js").Reply} reply */
  const onDecided = ({ outcome, gathered }) => {
    const text = `In the view of decide for ${given.goal}, the user now sees the outcome ${outcome}, supposing what follows. \
None of it is stored. ${JSON.stringify(gathered ?? {})}`;
    request("ui/update-model-context", { content: [{ type: "text", text }] });
  };
  // A chat may have dropped the tree. One made now could differ from what the model was told.
  const reply = first.tree || first.outcome || first.error ? first : await again({});
  if (reply !== first && !reply.error && reply.status !== first.status) {
    reply.warnings = [`This was ${first.status} when it was asked. The facts have changed since.`, ...(reply.warnings ?? [])];
  }
  const call = { goal: given.goal ?? "", answers: given.answers ?? [], reply, again, onDecided };
  document.querySelector("main")?.replaceChildren(replyView({ ...call, notation: "words" }));
}

/** @param {{theme?: string} | undefined} context */
function follow(context) {
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
}

/** @type {Record<string, (params: any) => void>} */
const HANDLERS = {
  "ui/notifications/tool-input": (params) => (toolArguments = params.arguments ?? {}),
  "ui/notifications/tool-result": showResult,
  "ui/notifications/tool-cancelled": () => document.querySelector("main")?.replaceChildren(errorNote("The call was cancelled.")),
  "ui/notifications/host-context-changed": follow,
};

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (!data.method) {
    waiting.get(data.id)?.(data);
    waiting.delete(data.id);
  } else if (data.id === undefined) {
    HANDLERS[data.method]?.(data.params);
  } else if (["ping", "ui/resource-teardown"].includes(data.method)) {
    post({ id: data.id, result: {} });
  } else {
    post({ id: data.id, error: { code: -32601, message: "Method not found" } });
  }
});

const hello = { appInfo: { name: "hornbox", version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" };
follow((await request("ui/initialize", hello)).result?.hostContext);
post({ method: "ui/notifications/initialized", params: {} });
new ResizeObserver(() => {
  post({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.getBoundingClientRect().height) } });
}).observe(document.body);

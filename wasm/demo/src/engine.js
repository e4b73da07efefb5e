// The page's side of the worker: one request at a time, and a way to stop it.

/** @typedef {import("./guest.js").Reply} Reply */

const compiled = fetch("guest.wasm").then(async (response) => WebAssembly.compile(await response.arrayBuffer()));
/** @type {Worker | undefined} */
let worker;
/** @type {((reply: Reply) => void) | undefined} */
let settle;

/**
 * @param {string} kind
 * @param {string} message
 * @returns {Reply}
 */
function ended(kind, message) {
  return { status: "stopped", answers: [], more: false, output: "", warnings: [], error: { kind, message } };
}

/**
 * A request with no `op` continues the last query that had more answers.
 * @param {object} request
 * @returns {Promise<Reply>}
 */
export async function ask(request) {
  const module = await compiled.catch((/** @type {Error} */ error) => error);
  if (module instanceof Error) {
    return ended("exception", `Prolog could not start. It needs a browser with WebAssembly exceptions. ${module}`);
  }
  stop();
  const running = (worker ??= new Worker("worker.js", { type: "module" }));
  return new Promise((resolve) => {
    settle = (reply) => {
      settle = undefined;
      resolve(reply);
    };
    running.onmessage = ({ data }) => settle?.(data);
    running.onerror = (event) => settle?.(ended("exception", event.message));
    running.postMessage({ module, request });
  });
}

export function stop() {
  if (!settle) return;
  worker?.terminate();
  worker = undefined;
  settle(ended("cancelled", "Stopped. Your program is unchanged."));
}

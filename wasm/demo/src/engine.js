// The page's side of a worker: one request at a time, and a way to stop it.
import { guestModule } from "./download.js";
import { readingsOf } from "./reader.js";
import { tablesFor } from "./tables.js";

/** @typedef {import("../../../view/types.js").Reply} Reply */

/** @type {(status: string, message: string) => Reply} */
const ended = (status, message) => ({ status, error: { kind: status, message } });

export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {((reply: Reply) => void) | undefined} */
  #settle;
  /** What the goal has printed since its last reply. */
  #output = "";

  /**
   * Stops the request before it. Gives the last of up to `parts` replies, after `onPart` has had the others.
   * @param {Record<string, unknown> & Partial<import("./documents.js").Content & {typed: string[][]}>} request
   * @param {number} parts
   * @param {(reply: Reply) => void} onPart
   * @returns {Promise<Reply>}
   */
  ask(request, parts = 1, onPart = () => {}) {
    this.stop();
    const worker = (this.#worker ??= new Worker("worker.js", { type: "module" }));
    return new Promise((resolve) => {
      const isCurrent = () => this.#settle === settle;
      /** @param {Reply} reply */
      const settle = (reply) => {
        if (isCurrent()) this.#settle = undefined;
        resolve(reply);
      };
      /** @param {string} message */
      const fail = (message) => isCurrent() && this.#end(ended("error", message));
      this.#settle = settle;
      this.#output = "";
      worker.onmessage = ({ data: { printed, reply, isLast } }) => {
        if (!isCurrent()) return;
        this.#output = reply ? "" : this.#output + printed;
        if (reply) (isLast ? settle : onPart)(reply);
      };
      worker.onerror = (event) => fail(event.message ?? "A part of this page could not be downloaded. Ask again to retry.");
      const read = request.tables ? tablesFor(request.tables, request.program ?? "") : undefined;
      Promise.all([guestModule(), read, readingsOf(request.typed ?? [])]).then(
        ([module, tables, readings]) => isCurrent() && worker.postMessage({ module, request: { ...request, tables, readings }, parts }),
        (error) => fail(error.message),
      );
    });
  }

  stop() {
    if (this.#settle) this.#end(ended("stopped", "Stopped. Your program is unchanged."));
  }

  /** @param {Reply} reply */
  #end(reply) {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#settle?.({ ...reply, output: this.#output });
  }
}

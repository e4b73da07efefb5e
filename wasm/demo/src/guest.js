// The guest on a WASI shim. docs/guest.md describes the protocol.
import { WASI } from "@bjorn3/browser_wasi_shim";

/** @typedef {import("../../../view/types.js").Reply} Reply */

const STOPS = ["memory_limit", "depth_limit"];
const STANDARD_OUTPUT = 1;

/** A new instance of the booted module, for one request and its further answers. */
export class Guest {
  /** Of the output of this run, how much `onPrint` has had. */
  #printed = { length: 0, decoder: new TextDecoder() };

  /**
   * @param {WebAssembly.Module} module
   * @param {(text: string) => void} onPrint Gets the output as it comes.
   */
  constructor(module, onPrint) {
    const wasi = new WASI([], [], [], { debug: false });
    /** @type {(descriptor: number, address: number) => unknown} */
    const fd_prestat_get = (descriptor, address) => {
      if (descriptor === STANDARD_OUTPUT) onPrint(this.#newOutput());
      return wasi.wasiImport.fd_prestat_get(descriptor, address);
    };
    const instance = new WebAssembly.Instance(module, { wasi_snapshot_preview1: { ...wasi.wasiImport, fd_prestat_get } });
    this.exports = /** @type {Record<string, (...numbers: number[]) => number>} */ (instance.exports);
    this.memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
    wasi.initialize({ exports: { memory: this.memory } });
  }

  /**
   * @param {object} request
   * @returns {Reply}
   */
  ask(request) {
    const { events, output, more } = this.#run({ hints: true, tools: false, ...request });
    /** @param {string} name */
    const all = (name) => events.filter((event) => name in event).map((event) => event[name]);
    const warnings = this.exports.output_was_cut() ? ["The output is cut after 16 KB."] : [];
    // There is no store here, so nothing is known about where a clause came from.
    if (all("cite").length > 0) events.push(...this.#run({ op: "cited", citations: [], hints: true, tools: false }).events);
    warnings.push(...all("warning").map(({ message }) => message));

    // After `complete` come only hints, and a limit there takes nothing from the result.
    const [stopped] = all("complete").length > 0 ? [] : all("stopped");
    const place = all("position").at(-1)?.text ?? "";
    const limit = stopped === "depth_limit" ? "A term is nested too deeply." : "The goal ran out of memory.";
    const error = stopped ? { kind: stopped, message: `${limit} ${place}`.trim() } : all("error")[0];
    const status = error ? (STOPS.includes(error.kind) ? "stopped" : "error") : (all("status").at(-1) ?? "ok");
    const hints = all("hint").concat(stopped ? (all("limit_hints").at(-1) ?? []) : []).slice(0, 3);
    const result = error ? {} : { tree: all("view")[0], ...all("decision")[0] };
    return { status, answers: all("answer"), more: more && !error, output, warnings, hints, error, ...result };
  }

  /** @param {object} request */
  #run(request) {
    const bytes = new TextEncoder().encode(JSON.stringify(request, null, 1));
    const address = this.exports.reserve_request(bytes.length);
    new Uint8Array(this.memory.buffer).set(bytes, address);
    this.#printed = { length: 0, decoder: new TextDecoder() };
    let more = false;
    let trap;
    try {
      more = this.exports.run() === 1;
    } catch (thrown) {
      trap = thrown;
    }
    /** @type {Record<string, any>[]} */
    const events = this.#text("events").split("\n").filter(Boolean).map((line) => JSON.parse(line));
    if (trap instanceof WebAssembly.RuntimeError) events.push({ error: { kind: "exception", message: `${trap}` } });
    else if (trap) events.push({ stopped: "depth_limit" });
    return { events, output: this.#text("output"), more };
  }

  #newOutput() {
    const bytes = new Uint8Array(this.memory.buffer, this.exports.output_address(), this.exports.output_length());
    const text = this.#printed.decoder.decode(bytes.subarray(this.#printed.length), { stream: true });
    this.#printed.length = bytes.length;
    return text;
  }

  /** @param {string} part */
  #text(part) {
    const [address, length] = [this.exports[`${part}_address`](), this.exports[`${part}_length`]()];
    return new TextDecoder().decode(new Uint8Array(this.memory.buffer, address, length));
  }
}

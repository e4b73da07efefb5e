// The server's reader of tables, which is fetched when the first file needs it. wasm/demo/reader describes its exports.

/**
 * @typedef {{name: string, path: string, columns: {key: string, type: string}[], rows: unknown[][]}} Table
 * @typedef {{tables?: Table[], warnings?: string[], error?: string}} Reading
 * @typedef {{name: string, base64: string, settings: Record<string, string | number | boolean>}} TableFile
 */

/** The library for xls files links in a clock and random numbers, which only writing one needs. */
const UNUSED_IMPORTS = new Proxy({}, { get: () => new Proxy({}, { get: () => () => 0 }) });

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

async function download() {
  const response = await fetch("reader.bin");
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  return WebAssembly.compile(await new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/**
 * Throws if the reader cannot be downloaded. The next call tries again.
 * @type {(asked: unknown, base64: string) => Promise<() => any>}
 */
async function prepared(asked, base64) {
  compiled ??= download();
  compiled.catch(() => (compiled = undefined));
  const { exports } = await WebAssembly.instantiate(await compiled, UNUSED_IMPORTS);
  const { reserve, read } = /** @type {Record<string, (length: number) => number>} */ (exports);
  /** @type {(length: number) => Uint8Array} */
  const bytes = (length) => {
    const address = reserve(length);
    return new Uint8Array(/** @type {WebAssembly.Memory} */ (exports.memory).buffer, address, length);
  };
  const request = new TextEncoder().encode(JSON.stringify(asked));
  const content = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const both = bytes(request.length + content.length);
  both.set(request);
  both.set(content, request.length);
  return () => JSON.parse(new TextDecoder().decode(bytes(read(request.length))));
}

/** @type {(file: TableFile) => Promise<Reading>} */
export async function read({ name, base64, settings }) {
  const run = await prepared({ ...settings, file: name.replace(/\.txt$/i, ".csv") }, base64);
  try {
    return run();
  } catch {
    return { error: `${name} is damaged, or too large for this page.` };
  }
}

/**
 * The numbers and dates that a person's answers can be.
 * @type {(typed: string[][]) => Promise<unknown[]>}
 */
export async function readingsOf(typed) {
  const texts = typed.flatMap(([goal, text]) => (goal.length > 1 && /\d/.test(text) ? [text] : []));
  return texts.length > 0 ? (await prepared(texts, ""))().readings : [];
}

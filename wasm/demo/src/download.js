// Getting the guest. A failure is not kept, so the next request tries again.

/** The smallest module that has an `exnref`. */
const EXCEPTIONS = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 1, 105, 0];

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;
/** Has the percentage as the `detail` of each event `progress`. */
export const downloading = new EventTarget();

async function download() {
  if (!WebAssembly.validate(new Uint8Array(EXCEPTIONS))) {
    throw new Error("This browser lacks WebAssembly exceptions, which Prolog needs. Try a newer one.");
  }
  let bytes = 0;
  const counting = new TransformStream({
    transform(chunk, next) {
      bytes += chunk.length;
      downloading.dispatchEvent(new CustomEvent("progress", { detail: Math.floor((100 * bytes) / GUEST_BYTES) }));
      next.enqueue(chunk);
    },
  });
  let wasm;
  try {
    const response = await fetch("guest.bin");
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    wasm = await new Response(response.body.pipeThrough(counting).pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  } catch (error) {
    const cause = bytes > 0 ? `it broke off or is damaged, after ${bytes} of ${GUEST_BYTES} bytes` : Object(error).message;
    throw new Error(`Prolog could not be downloaded: ${cause}. Ask again to retry.`);
  }
  return WebAssembly.compile(wasm);
}

export function guestModule() {
  compiled ??= download();
  compiled.catch(() => (compiled = undefined));
  return compiled;
}

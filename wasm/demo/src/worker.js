// Goals run here, so that the page can stop one by ending the worker.
import { Guest } from "./guest.js";

/** @type {Guest | undefined} */
let paused;

// A request with no `op` goes on with the paused one. Each part of a page is sent as it is found, so Stop loses none.
addEventListener("message", ({ data: { module, request, parts } }) => {
  const guest = request.op ? new Guest(module, (printed) => postMessage({ printed })) : paused;
  if (!guest) throw new Error("There is no search to go on with.");
  for (let part = 1; ; part++) {
    const reply = guest.ask(part === 1 ? request : { limit: request.limit });
    if (reply.more || guest === paused) paused = reply.more ? guest : undefined;
    const isLast = !reply.more || part === parts;
    postMessage({ reply, isLast });
    if (isLast) return;
  }
});

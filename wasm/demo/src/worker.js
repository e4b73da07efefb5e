// Goals run here, so that the page can stop one by ending the worker.
import { Guest } from "./guest.js";

/** @type {() => Guest} */
let newView;
/** @type {Guest | undefined} */
let paused;

addEventListener("message", ({ data: { module, request } }) => {
  newView ??= Guest.boot(module);
  const view = request.op ? newView() : paused;
  const reply = view?.ask(request);
  if (reply?.more) paused = view;
  postMessage(reply);
});

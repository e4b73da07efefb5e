// The right half of the page: asking, and showing the result. A result belongs to the program that it was asked of.
import { element } from "../../../view/dom.js";
import { answerTable, notes, outputNote } from "../../../view/notes.js";
import { replyView } from "../../../view/view.js";
import { downloading, guestModule } from "./download.js";
import { isSame } from "./documents.js";
import { Engine } from "./engine.js";
import { Shelf, byId } from "./shelf.js";

/** @typedef {import("../../../view/types.js").Reply} Reply */
/** @typedef {import("./documents.js").Content & {goal: string}} Question */

const ANSWERS_A_PAGE = 20;
const [status, result, graph, stop] = ["status", "result", "graph", "stop"].map(byId);
const engine = new Engine();
const shelf = new Shelf({ onOpen: clear, onEdit: noteEdit, onRun: run });
/** What the result is of. A reply to anything else is dropped. @type {Question | undefined} */
let shown;
let running = 0;

function clear() {
  shown = undefined;
  engine.stop();
  status.replaceChildren();
  result.replaceChildren();
  noteEdit();
}

function noteEdit() {
  byId("outdated").hidden = !shown || isSame(shown, shelf.content);
  graph.hidden = true;
}

function begin() {
  clear();
  return (shown = { goal: byId("goal").value, ...shelf.content });
}

/** @type {Engine["ask"]} */
async function ask(...request) {
  running++;
  stop.disabled = false;
  status.textContent = "Running…";
  const reply = await engine.ask(...request);
  if (--running > 0) return reply;
  if (document.activeElement === stop) byId("run").focus();
  stop.disabled = true;
  status.replaceChildren();
  return reply;
}

/** @type {(question: Question, reply: Reply) => Promise<void>} */
async function conclude(question, reply) {
  const isCurrent = () => question === shown && isSame(question, shelf.content);
  if (!isCurrent()) return;
  shelf.editor.markProblems(reply);
  if (!graph.hidden || reply.status === "stopped" || !(question.program + question.tables).includes("depends")) return;
  const parts = await (await import("./graph.js")).dependencyGraph(question);
  if (!isCurrent()) return;
  graph.replaceChildren(...parts);
  graph.hidden = parts.length === 0;
}

/** @type {(all: Reply, part: Reply) => Reply} */
function joined(all, part) {
  const answers = [...(all.answers ?? []), ...(part.answers ?? [])];
  const truth = answers.some((answer) => !("_truth" in answer)) ? "true" : answers.length > 0 ? "undefined" : part.status;
  const warnings = [...new Set([...(all.warnings ?? []), ...(part.warnings ?? [])])];
  const [hints, output] = [all.hints?.length ? all.hints : part.hints, (all.output ?? "") + (part.output ?? "")];
  return { ...part, status: part.error ? part.status : truth, answers, warnings, hints, output };
}

/** @type {(question: Question, request: Parameters<Engine["ask"]>[0], earlier: Reply) => Promise<void>} */
async function page(question, request, earlier) {
  let all = earlier;
  /** @type {(part: Reply) => void} */
  const show = (part) => {
    all = joined(all, part);
    const parts = [outputNote(all.output), answerTable(all.answers ?? []), ...notes(all)];
    if (question === shown) result.replaceChildren(...parts.flatMap((part) => part || []));
  };
  const asked = ask(request, ANSWERS_A_PAGE, show);
  // While a page is found there is no More to press, and its focus waits on Stop.
  if (byId("more") === document.activeElement) stop.focus();
  byId("more")?.remove();
  show(await asked);
  if (question !== shown) return;
  const count = all.answers?.length ?? 0;
  const counted = count > 0 ? ` · ${count} ${count === 1 ? "answer" : "answers"}${all.more || all.error ? " so far" : ""}` : "";
  status.replaceChildren(element("strong", { className: all.status }, all.status), counted);
  if (all.more) result.append(element("button", { id: "more", onclick: () => page(question, { limit: 1 }, all) }, "More"));
  if (!("op" in request) && document.activeElement === byId("run")) byId("more")?.focus();
  await conclude(question, all);
}

function run() {
  const question = begin();
  page(question, { op: "query", ...question, limit: 1 }, { status: "" });
}

/** @param {"explain" | "decide"} op */
async function reason(op) {
  const question = begin();
  /** @type {import("../../../view/types.js").Again} */
  const again = ({ open, answers = [] }) => {
    const typed = answers.flatMap((goal, index) => (index % 2 ? [] : [[goal, answers[index + 1]]]));
    return ask({ op, ...question, format: "view", open, typed });
  };
  const reply = await again({});
  if (question !== shown) return;
  result.replaceChildren(replyView({ goal: question.goal, reply, again, notation: op === "decide" ? "words" : "prolog" }));
  status.replaceChildren(element("span", { className: "unseen" }, reply.outcome ?? reply.status));
  await conclude(question, reply);
}

downloading.addEventListener("progress", (event) => {
  const percent = /** @type {CustomEvent<number>} */ (event).detail;
  if (running > 0) status.textContent = percent < 100 ? `Downloading Prolog… ${percent}%` : "Running…";
});
byId("ask").onsubmit = (event) => (event.preventDefault(), run());
byId("explain").onclick = () => reason("explain");
byId("decide").onclick = () => reason("decide");
stop.onclick = () => engine.stop();
byId("goal").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.shiftKey) return;
  event.preventDefault();
  reason("explain");
});
addEventListener("keydown", (event) => event.key === "Escape" && engine.stop());

guestModule();
if (shelf.start()) reason("explain");

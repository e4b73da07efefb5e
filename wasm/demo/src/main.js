import { byId, element } from "./dom.js";
import { Editor } from "./editor.js";
import { ask, stop } from "./engine.js";
import { GRAPH_QUERY, dependencyGraph } from "./graph.js";
import { answerTable, hintNote, proofTree } from "./results.js";

/** @type {Record<string, {program: string, goal: string}>} */
const examples = await (await fetch("examples.json")).json();
const [goal, status, result, graph] = ["goal", "status", "result", "graph"].map(byId);
const editor = new Editor(byId("editor"), { onChange: save, onRun: run });
/** Replies to all but the latest request are dropped. */
let latest = 0;

function work() {
  return new URLSearchParams({ program: editor.text, goal: goal.value }).toString();
}

function save() {
  localStorage.setItem("hornbox", work());
}

/** @param {{program: string, goal: string}} opened */
function open(opened) {
  goal.value = opened.goal;
  editor.text = opened.program;
  result.replaceChildren();
  status.textContent = "";
  graph.hidden = true;
}

/**
 * @param {object} request
 * @param {(reply: import("./guest.js").Reply) => (Node | string)[]} show
 */
async function perform(request, show) {
  const mine = ++latest;
  status.textContent = "Running…";
  byId("stop").disabled = false;
  const reply = await ask(request);
  if (mine !== latest) return;
  const block = (/** @type {string} */ className, /** @type {string | undefined} */ text) =>
    text ? [element("pre", { className }, text)] : [];
  status.replaceChildren(element("strong", { className: reply.status }, reply.status));
  result.replaceChildren(
    ...block("output", reply.output),
    ...show(reply),
    ...block("error", reply.error?.message),
    ...(reply.hints ?? []).map(hintNote),
    ...block("warning", reply.warnings.join("\n")),
  );
  editor.markProblems(reply);
  if (!reply.error && "op" in request) await drawGraph();
  if (mine === latest) byId("stop").disabled = true;
}

async function drawGraph() {
  const hasGraph = /^depends\(/m.test(editor.text);
  const { answers, more } = hasGraph ? await ask({ ...GRAPH_QUERY, program: editor.text }) : { answers: [], more: false };
  graph.hidden = answers.length === 0 || more;
  graph.replaceChildren(...(graph.hidden ? [] : dependencyGraph(answers)));
}

/**
 * @param {object} request
 * @param {import("./guest.js").Answer[]} earlier
 */
function page(request, earlier) {
  return perform(request, (reply) => {
    const answers = [...earlier, ...reply.answers];
    if (answers.length > 0) status.append(` · ${answers.length} ${answers.length === 1 ? "answer" : "answers"}`);
    const more = element("button", { id: "more", onclick: () => page({}, answers).then(() => byId("more")?.focus()) }, "More");
    return [answerTable(answers), ...(reply.more ? [more] : [])];
  });
}

function run() {
  page({ op: "query", goal: goal.value, program: editor.text }, []);
}

function explain(text = goal.value) {
  perform({ op: "explain", goal: text, program: editor.text, format: "json" }, ({ tree }) =>
    tree ? [element("div", { className: "proof" }, proofTree(tree, explain))] : [],
  );
}

/** A link's program replaces the saved one, which Undo brings back. It is not run until asked. */
function openLink() {
  const linked = new URLSearchParams(location.hash.slice(1));
  if (!linked.has("program")) return;
  open({ program: linked.get("program") ?? "", goal: linked.get("goal") ?? "" });
  history.replaceState(null, "", location.pathname);
}

byId("ask").onsubmit = (event) => (event.preventDefault(), run());
byId("explain").onclick = () => explain();
byId("stop").onclick = stop;
goal.oninput = save;
goal.addEventListener("keydown", (event) => event.key === "Enter" && event.shiftKey && (event.preventDefault(), explain()));
addEventListener("keydown", (event) => event.key === "Escape" && stop());
addEventListener("hashchange", openLink);
byId("share").onclick = async () => {
  history.replaceState(null, "", `#${work()}`);
  await navigator.clipboard?.writeText(location.href).catch(() => {});
  status.textContent = "The link to this program is in the address bar, and copied where the browser allows it.";
};
const chooser = byId("examples");
chooser.append(...Object.keys(examples).map((name) => element("option", {}, name)));
chooser.onchange = () => {
  open(examples[chooser.value]);
  chooser.value = "";
  run();
};

const saved = new URLSearchParams(localStorage.getItem("hornbox") ?? examples.outage);
const isFirstVisit = !localStorage.getItem("hornbox") && !location.hash;
open({ program: saved.get("program") ?? "", goal: saved.get("goal") ?? "" });
openLink();
if (isFirstVisit) explain();

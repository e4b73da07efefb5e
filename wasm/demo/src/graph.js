// A program's depends/2 and error/2 as a picture, with its root causes as the diagnose toolset finds them.
import dagre from "@dagrejs/dagre";
import { SCROLLING, element } from "../../../view/dom.js";
import { Engine } from "./engine.js";

/** More would take the layout many seconds. */
const MOST_ROWS = 600;
const [LETTER, MARGIN, HEIGHT] = [8, 24, 44];
/** It calls nothing but those two in the program, which may have a root_cause/3 of its own. */
const GOAL = `current_predicate(depends/2), _Graph = hornbox_dependency_graph,
  ( _Graph:service(Name), Kind = service
  ; depends(Name, Other), Kind = edge
  ; error(Name, Other), Kind = symptom
  ; _Graph:service(Name), once(_Graph:root_path(Name, Name, _)), Kind = cause )`;
/** Its own, so that it never comes between a goal and its further answers. */
const engine = new Engine();

/** @typedef {Record<"Kind" | "Name" | "Other", string>} Row */

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => SVGElement} */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}

/** @param {string} text */
function widthOf(text) {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  if (ruler) ruler.font = getComputedStyle(document.querySelector("#ask label") ?? document.body).font;
  return Math.max(ruler?.measureText(text).width ?? 0, text.length * LETTER);
}

/** @param {Row[]} rows */
function picture(rows) {
  const names = [...new Set(rows.flatMap(({ Kind, Name, Other }) => (Kind === "edge" ? [Name, Other] : [Name])))];
  const services = names.map((name) => {
    const own = (/** @type {string} */ kind) => rows.filter(({ Kind, Name }) => Kind === kind && Name === name);
    return { name, symptoms: own("symptom").map(({ Other }) => Other).join(", "), isCause: own("cause").length > 0 };
  });
  const graph = new dagre.graphlib.Graph().setGraph({ nodesep: 24, ranksep: 36, marginx: 4, marginy: 4 });
  // By number, since the library would take a name such as `constructor` for its own.
  services.forEach(({ name, symptoms }, index) =>
    graph.setNode(`${index}`, { width: Math.max(widthOf(name), widthOf(symptoms)) + MARGIN, height: HEIGHT }),
  );
  for (const { Kind, Name, Other } of rows) {
    if (Kind === "edge") graph.setEdge(`${names.indexOf(Name)}`, `${names.indexOf(Other)}`, {});
  }
  dagre.layout(graph);

  const edges = graph.edges().map((/** @type {{v: string, w: string}} */ edge) => {
    const points = graph.edge(edge).points.map((/** @type {DOMPoint} */ { x, y }) => `${x},${y}`);
    return shape("polyline", { points: points.join(" "), "marker-end": "url(#arrow)" });
  });
  const boxes = services.map(({ name, symptoms, isCause }, index) => {
    const { x, y, width } = graph.node(`${index}`);
    return shape(
      "g",
      { class: isCause ? "cause" : symptoms ? "failing" : "", transform: `translate(${x} ${y})` },
      shape("rect", { x: -width / 2, y: -HEIGHT / 2, width, height: HEIGHT, rx: 7 }),
      shape("text", { y: symptoms ? -4 : 4 }, name),
      shape("text", { y: 13, class: "symptom" }, symptoms),
    );
  });
  const size = { markerWidth: 9, markerHeight: 8, refX: 9, refY: 4 };
  const arrow = shape("marker", { id: "arrow", orient: "auto", ...size }, shape("path", { d: "M0 0L9 4L0 8z" }));
  const { width = 0, height = 0 } = graph.graph();
  return shape("svg", { width, height, role: "img", "aria-label": "The services and what they depend on" }, arrow, ...edges, ...boxes);
}

/**
 * Nothing, for a program that has no such facts or cannot be loaded.
 * @param {import("./documents.js").Content} content
 */
export async function dependencyGraph({ program, tables }) {
  const rows = /** @type {Row[]} */ ([]);
  /** @param {import("../../../view/types.js").Reply} reply */
  const keep = ({ answers = [] }) => rows.push(.../** @type {Row[]} */ (answers));
  const request = { op: "query", goal: GOAL, program, tables, packs: ["diagnose"], limit: MOST_ROWS / 10, hints: false };
  // Nobody can press Stop for this, and the program may loop.
  const timer = setTimeout(() => engine.stop(), 10_000);
  const last = await engine.ask(request, 11, keep);
  clearTimeout(timer);
  keep(last);
  if (last.error || rows.length === 0) return [];
  if (last.more) return [element("figcaption", {}, `The graph is not drawn: it has over ${MOST_ROWS} services, edges and symptoms.`)];
  const caption = "Dependencies. Failing services are outlined. Those with no failure below them, other than in a cycle, are filled.";
  return [element("figcaption", {}, caption), element("div", SCROLLING, picture(rows))];
}

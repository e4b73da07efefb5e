// A program's depends/2 and error/2 as a picture, with the root causes that the diagnose pack finds.
import { element } from "./dom.js";

const [WIDTH, HEIGHT, COLUMN, ROW] = [124, 44, 164, 82];

export const GRAPH_QUERY = {
  op: "query",
  packs: ["diagnose"],
  limit: 40,
  values: "json",
  goal: `known_service(Name), findall(_D, depends(Name, _D), Needs), findall(_S, error(Name, _S), Symptoms),
         findall(yes, root_cause(Name, _, [Name]), Root)`,
};

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}

/**
 * Each service goes one row below the lowest that needs it. An edge that closes a cycle is passed over.
 * @param {import("./guest.js").Answer[]} services
 */
function rowsOf(services) {
  /** @type {Map<string, number>} */
  const depths = new Map();
  /** @type {(name: string, path: string[]) => void} */
  const descend = (name, path) => {
    if (path.includes(name) || (depths.get(name) ?? -1) >= path.length) return;
    depths.set(name, path.length);
    services.find((service) => service.Name === name)?.Needs.forEach((/** @type {string} */ next) => descend(next, [...path, name]));
  };
  services.forEach((service) => descend(service.Name, []));
  const levels = [...new Set(services.map((service) => depths.get(service.Name) ?? 0))].sort((a, b) => a - b);
  return levels.map((level) => services.filter((service) => depths.get(service.Name) === level));
}

/** @param {import("./guest.js").Answer[]} services */
export function dependencyGraph(services) {
  const rows = rowsOf(services);
  const [width, height] = [Math.max(...rows.map((row) => row.length)) * COLUMN + COLUMN, rows.length * ROW - ROW + HEIGHT + 4];
  const across = (/** @type {number} */ level, /** @type {number} */ index) =>
    width / 2 + (index - (rows[level].length - 1) / 2) * COLUMN;
  const places = new Map(
    rows.flatMap((row, level) => row.map(({ Name }, index) => [Name, { level, x: across(level, index), y: level * ROW + 2 }])),
  );
  const edges = services.flatMap(({ Name, Needs }) =>
    Needs.flatMap((/** @type {string} */ needed) => {
      const [from, to] = [places.get(Name), places.get(needed)];
      if (!from || !to) return [];
      // A long edge passes each row between through the nearest gap, and not behind a service.
      const bends = rows.flatMap((_, level) => {
        if (level <= from.level || level >= to.level) return [];
        const gap = across(level, Math.round(((from.x + to.x) / 2 - across(level, 0)) / COLUMN - 0.5) + 0.5);
        return [gap, level * ROW, gap, level * ROW + HEIGHT + 4];
      });
      const points = [from.x, from.y + HEIGHT, ...bends, to.x, to.y].join(" ");
      return shape("polyline", { points, "marker-end": "url(#arrow)" });
    }),
  );
  const boxes = services.map(({ Name, Symptoms, Root }) => {
    const { x, y } = places.get(Name) ?? { x: 0, y: 0 };
    return shape(
      "g",
      { class: Root.length > 0 ? "cause" : Symptoms.length > 0 ? "failing" : "", transform: `translate(${x} ${y})` },
      shape("rect", { x: -WIDTH / 2, width: WIDTH, height: HEIGHT, rx: 7 }),
      shape("text", { y: Symptoms.length > 0 ? 18 : 26 }, `${Name}`),
      shape("text", { y: 34, class: "symptom" }, Symptoms.join(", ")),
    );
  });
  const size = { markerWidth: 9, markerHeight: 8, refX: 9, refY: 4 };
  const arrow = shape("marker", { id: "arrow", orient: "auto", ...size }, shape("path", { d: "M0 0L9 4L0 8z" }));
  const described = { role: "img", "aria-label": "The services and what they depend on" };
  return [
    element("figcaption", {}, "Dependencies. Failing services are outlined, and root causes are filled."),
    shape("svg", { viewBox: `0 0 ${width} ${height}`, width, ...described }, arrow, ...edges, ...boxes),
  ];
}

// Answers as a table, hints as notes, and an explanation as a tree that folds.
import { element } from "./dom.js";

/** @type {Record<string, string>} */
const MARKS = { true: "✓", false: "✗", undefined: "?" };
/** @type {Record<string, string>} */
const PREFIXES = { attempt: "tried", nearest: "nearest", more: "" };

/** @param {import("./guest.js").Answer[]} answers */
export function answerTable(answers) {
  const names = [...new Set(answers.flatMap(Object.keys))];
  const row = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ texts) =>
    element("tr", {}, ...texts.map((text) => element(tag, {}, text)));
  const rows = answers.map((answer) => row("td", names.map((name) => [answer[name] ?? ""].flat().join(", "))));
  const header = element("thead", {}, row("th", names.map((name) => name.replace(/^_/, ""))));
  return element("table", { hidden: names.length === 0 }, header, element("tbody", {}, ...rows));
}

/** @param {import("./guest.js").Hint} hint */
export function hintNote({ place, cause, fix }) {
  const heading = element("strong", {}, `Hint (${place.replace("program:", "line ")}): `);
  return element("aside", { className: "hint" }, heading, cause, element("pre", {}, fix));
}

/**
 * @param {import("./guest.js").Step} step
 * @param {(goal: string) => void} explain
 * @returns {HTMLElement}
 */
export function proofTree(step, explain, depth = 0) {
  const mark =
    step.kind in PREFIXES
      ? element("small", {}, PREFIXES[step.kind])
      : element("span", { className: step.status, ariaLabel: step.status }, MARKS[step.status]);
  const sources = (step.sources ?? []).map((source) => source.replace("program:", "line "));
  const remarks = [...sources, step.note, step.kind === "repeat" && "see above"].filter(Boolean).join(" · ");
  const line = [mark, ` ${step.goal} `, element("small", {}, remarks)];
  if (step.kind === "folded") line.push(" ", element("button", { onclick: () => explain(step.goal) }, "why?"));
  if (!step.children) return element("div", { className: "leaf" }, ...line);
  const children = step.children.map((child) => proofTree(child, explain, depth + 1));
  return element("details", { open: depth < 2 || step.status === "false" }, element("summary", {}, ...line), ...children);
}

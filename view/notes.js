// What any reply may have beside its result: an error, hints, warnings and printed output.
import { SCROLLING, element, placeName } from "./dom.js";

/**
 * A line with a caret under it must not wrap, or the caret would point at something else.
 * @param {string} message
 */
export function errorNote(message) {
  const parts = message.split(/\n?(^.*\n *\^+ *$)\n?/m);
  const shown = parts.map((part, index) => part && (index % 2 ? element("pre", SCROLLING, part) : element("p", {}, part)));
  return element("div", { className: "note error", role: "alert" }, ...shown);
}

/** @param {import("./types.js").Reply} reply */
export function notes({ error, hints = [], warnings = [] }) {
  return [
    ...(error ? [errorNote(error.message)] : []),
    ...hints.map(({ place, cause, fix }) => {
      const heading = element("strong", {}, `Hint (${placeName(place)}): `);
      return element("div", { className: "note hint" }, element("p", {}, heading, cause), element("pre", SCROLLING, fix));
    }),
    ...warnings.map((warning) => element("div", { className: "note warning" }, element("p", {}, warning))),
  ];
}

/** @param {string | undefined} output */
export function outputNote(output) {
  return output && element("div", { className: "note output" }, element("pre", SCROLLING, output));
}

/** @param {import("./types.js").Answer[]} answers */
export function answerTable(answers) {
  const names = [...new Set(answers.flatMap(Object.keys))];
  /** @type {(tag: "th" | "td", texts: string[]) => HTMLElement} */
  const row = (tag, texts) => element("tr", {}, ...texts.map((text) => element(tag, {}, text)));
  const rows = answers.map((answer) => row("td", names.map((name) => [answer[name] ?? ""].flat().join(", "))));
  const header = element("thead", {}, row("th", names.map((name) => name.replace(/^_/, ""))));
  return names.length > 0 && element("div", SCROLLING, element("table", {}, header, element("tbody", {}, ...rows)));
}

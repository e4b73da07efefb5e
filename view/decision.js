// A decision: its reasons, its open questions as a form, and changes to try.
import { citation, element, wordsOrProlog } from "./dom.js";
import { answerTable } from "./notes.js";

/** @typedef {(answers: string[]) => void} Give Asks again, with these answers added. */

/** @param {import("./types.js").Remark} reason */
function reasonItem(reason) {
  const words = reason.because ? `${reason.words} (${reason.because})` : reason.words;
  const values = (reason.values ?? []).map((value) => element("code", { className: "prolog comment" }, value));
  return element("li", {}, ...wordsOrProlog(reason.goal, words), ...values, citation(reason));
}

/**
 * @param {string} start
 * @param {import("./types.js").Edits} edits
 * @param {Give} give
 */
function changeItem(start, { words, program = "", without = "" }, give) {
  const prolog = [without && `without ${without}`, program && `with ${program}`].filter(Boolean).join(" ");
  const onclick = () => give([...(without ? ["-", without] : []), ...(program ? ["+", program] : [])]);
  const button = element("button", { type: "button", ariaLabel: `Try: ${words}`, onclick }, "Try");
  return element("li", {}, start, ...wordsOrProlog(prolog, `if ${words}.`), " ", button);
}

/**
 * @param {import("./types.js").Reply} reply
 * @param {HTMLElement | false} form
 * @param {Give} give
 */
export function decisionView({ answers = [], reasons = [], unsure = [], changes = [], scenarios = {} }, form, give) {
  const doubts = unsure.map((doubt) =>
    element("li", {}, doubt.goal ? "Not sure of " : "Not sure", element("code", {}, doubt.goal), `: ${doubt.why}`, citation(doubt)),
  );
  const ways = [
    ...changes.map((edits) => changeItem("It would be yes ", edits, give)),
    ...(scenarios.yes ? [changeItem("Yes ", scenarios.yes, give)] : []),
    ...(scenarios.no ? [changeItem("No ", scenarios.no, give)] : []),
  ];
  /** @type {(className: string, items: HTMLElement[]) => HTMLElement | false} */
  const list = (className, items) => items.length > 0 && element("ul", { className }, ...items);
  return [answerTable(answers), list("reasons", [...reasons.map(reasonItem), ...doubts]), form, list("changes", ways)];
}

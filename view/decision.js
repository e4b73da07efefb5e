// A decision: its reasons, its open questions as a form, and changes to try.
import { element, placeName, remarks, wordsOrProlog } from "./dom.js";
import { answerTable } from "./notes.js";

/** @typedef {(answers: string[]) => void} Give Asks again, with these answers added. */

/** @param {import("./types.js").Remark} remark */
function citation({ comment, source }) {
  return (comment || source) && element("span", { className: "comment" }, comment, remarks([source && placeName(source)]));
}

/** @param {import("./types.js").Remark} reason */
function reasonItem(reason) {
  const words = reason.because ? `${reason.words} (${reason.because})` : reason.words;
  const values = (reason.values ?? []).map((value) => element("code", { className: "prolog comment" }, value));
  return element("li", {}, ...wordsOrProlog(reason.goal, words), ...values, citation(reason));
}

/** @param {import("./types.js").Remark} question */
function field(question) {
  const wantsValue = /[(\s]_\w*[,)]/.test(question.goal.replace(/(['"])(\\.|(?!\1).)*\1/g, "''"));
  const choices = ["", "yes", "no"].map((value) => element("option", { value }, value || "not known"));
  const input = wantsValue ? element("input", { autocomplete: "off" }) : element("select", {}, ...choices);
  const asked = element("span", {}, ...wordsOrProlog(question.goal, question.words), remarks([question.allowed ?? question.type]));
  return { input, shown: element("div", { className: "field" }, element("label", {}, asked, input), citation(question)) };
}

/**
 * No `form` element, since a chat's sandbox may forbid submitting one.
 * @param {import("./types.js").Remark[]} questions
 * @param {Give} give
 */
function questionForm(questions, give) {
  const fields = questions.map(field);
  const submit = () => {
    const answers = fields.flatMap(({ input }, index) => (input.value.trim() ? [questions[index].goal, input.value] : []));
    if (answers.length > 0) give(answers);
    else fields[0].input.focus();
  };
  const legend = element("legend", {}, "Answer what you know. Type “none” where there is no such thing.");
  const button = element("button", { type: "button", className: "primary", onclick: submit }, "Decide again");
  const form = element("fieldset", {}, legend, ...fields.map(({ shown }) => shown), button);
  form.onkeydown = (event) => event.key === "Enter" && event.target instanceof HTMLInputElement ? submit() : undefined;
  return form;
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
 * @param {Give} give
 */
export function decisionView({ answers = [], reasons = [], ask = [], unsure = [], changes = [], scenarios = {} }, give) {
  const doubts = unsure.map((doubt) =>
    element("li", {}, "Not sure of ", element("code", {}, doubt.goal), `: ${doubt.why}`, citation(doubt)),
  );
  const ways = [
    ...changes.map((edits) => changeItem("It would be yes ", edits, give)),
    ...(scenarios.yes ? [changeItem("Yes ", scenarios.yes, give)] : []),
    ...(scenarios.no ? [changeItem("No ", scenarios.no, give)] : []),
  ];
  /** @type {(className: string, items: HTMLElement[]) => HTMLElement | false} */
  const list = (className, items) => items.length > 0 && element("ul", { className }, ...items);
  const form = ask.length > 0 && questionForm(ask, give);
  return [answerTable(answers), list("reasons", [...reasons.map(reasonItem), ...doubts]), form, list("changes", ways)];
}

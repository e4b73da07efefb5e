// A proof or a why-not, as a tree whose steps open in place.
import { SCROLLING, element, placeName, remarks, wordsOrProlog } from "./dom.js";
import { errorNote } from "./notes.js";

const MARKS = { true: "✓", false: "✗", undefined: "?" };
/** @type {Record<string, string>} */
const PREFIXES = { attempt: "tried", nearest: "nearest", more: "" };
const LEVELS_OPEN = 2;

/** @param {import("./types.js").Step} step */
function stepLine(step) {
  const mark =
    step.kind in PREFIXES
      ? element("small", {}, PREFIXES[step.kind])
      : element("span", { className: step.status, role: "img", ariaLabel: step.status }, MARKS[step.status]);
  // A sentence says what is so, whether its goal holds or fails. A cross would seem to deny it.
  if (step.words && step.kind !== "nearest") mark.classList.add("prolog");
  const said = [
    ...(step.sources ?? []).map(placeName),
    ...(step.authors ?? []).map((name) => `by ${name}`),
    ...(step.children ? [] : (step.assumptions ?? [])).map((name) => `assuming ${name}`),
    step.kind === "repeat" && "see above",
  ];
  const comment = step.comment && element("span", { className: "words comment" }, step.comment);
  const note = element("span", { className: step.words && step.status === "false" ? "prolog" : "" }, remarks([step.note]));
  return [mark, " ", ...wordsOrProlog(step.goal, step.words), remarks(said), note, comment];
}

/**
 * The step is opened by its reference. Its text may be shortened, and is never run.
 * @param {import("./types.js").Step} step
 * @param {import("./types.js").Again} again
 */
function foldedStep(step, again) {
  const button = element("button", { type: "button", ariaLabel: `why? ${step.words ?? step.goal}` }, "why?");
  const line = element("div", { className: "line" }, ...stepLine(step), " ", button);
  const item = element("li", {}, line);
  button.onclick = async () => {
    if (item.ariaBusy) return;
    item.ariaBusy = "true";
    const { tree, error } = await again({ open: step.open });
    item.ariaBusy = null;
    if (!tree) {
      item.querySelector(".note")?.remove();
      return item.append(errorNote(error?.message ?? "This step could not be opened."));
    }
    const [opened, hadFocus] = [stepItem(tree, again, 0), document.activeElement === button];
    item.replaceWith(opened);
    const first = /** @type {HTMLElement} */ (opened.querySelector(".line"));
    if (!tree.children) first.tabIndex = -1;
    if (hadFocus) first.focus();
  };
  return item;
}

/**
 * @param {import("./types.js").Step} step
 * @param {import("./types.js").Again} again
 * @param {number} level
 * @returns {HTMLElement}
 */
function stepItem(step, again, level) {
  if (step.open) return foldedStep(step, again);
  if (!step.children) return element("li", {}, element("div", { className: "line" }, ...stepLine(step)));
  const children = element("ul", {}, ...step.children.map((child) => stepItem(child, again, level + 1)));
  const summary = element("summary", { className: "line" }, ...stepLine(step));
  return element("li", {}, element("details", { open: level < LEVELS_OPEN || step.status === "false" }, summary, children));
}

/**
 * @param {import("./types.js").Step} tree
 * @param {import("./types.js").Again} again
 */
export function proofView(tree, again) {
  const assumed = tree.assumptions && element("p", {}, `Rests on the assumptions: ${tree.assumptions.join(", ")}.`);
  return [element("div", SCROLLING, element("ul", { className: "proof" }, stepItem(tree, again, 0))), assumed];
}

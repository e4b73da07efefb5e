// The proof view: a reply of `explain` or `decide`, for the chat and for the playground.
import { decisionView } from "./decision.js";
import { element, wordsOrProlog } from "./dom.js";
import { QuestionForm } from "./form.js";
import { notes, outputNote } from "./notes.js";
import { proofView } from "./proof.js";

const OUTCOMES = { yes: ["Yes.", "true"], no: ["No.", "false"], open: ["It depends.", "undefined"] };

/** @param {HTMLElement} view */
function notationSwitch(view) {
  const buttons = ["words", "prolog"].map((notation) => {
    const button = element("button", { type: "button" }, notation === "words" ? "Words" : "Prolog");
    button.ariaPressed = `${view.dataset.notation === notation}`;
    button.onclick = () => {
      view.dataset.notation = notation;
      buttons.forEach((other) => (other.ariaPressed = `${other === button}`));
    };
    return button;
  });
  return element("span", { className: "switch", role: "group", ariaLabel: "Show as" }, ...buttons);
}

/**
 * @param {object} call
 * @param {string} call.goal
 * @param {import("./types.js").Reply} call.reply
 * @param {import("./types.js").Again} call.again
 * @param {"words" | "prolog"} call.notation
 * @param {string[]} [call.answers] Those that the call had already.
 * @param {(reply: import("./types.js").Reply) => void} [call.onDecided] Gets each new decision.
 */
export function replyView({ goal, reply: first, again, notation, answers: atFirst = [], onDecided }) {
  const view = element("div", { className: "view" });
  view.dataset.notation = notation;
  const refusal = element("div", {});
  /** What the decision that is shown was given, and what it asks. */
  let last = { answers: atFirst, open: first.ask ?? [] };
  const form = new QuestionForm(() => {
    const { typed } = form;
    const given = new Map(last.answers.flatMap((goal, index) => (index % 2 || index < atFirst.length ? [] : [[goal, last.answers[index + 1]]])));
    const added = [...typed].filter(([asked]) => !given.has(asked));
    const isCorrected =
      [...given].some(([asked, text]) => !["+", "-"].includes(asked) && typed.get(asked) !== text) ||
      added.some(([asked]) => !last.open.some((question) => question.goal === asked));
    // What was tried may rest on the answer that is now corrected, so it goes.
    decide(isCorrected ? [...atFirst, ...[...typed].flat()] : [...last.answers, ...added.flat()]);
  });

  function startOver() {
    form.clear();
    decide(atFirst);
  }

  /** @param {string[]} answers */
  async function decide(answers) {
    if (view.ariaBusy) return;
    view.ariaBusy = "true";
    const reply = await again({ answers });
    view.ariaBusy = null;
    // The form stays as it was filled in.
    if (!reply.outcome) {
      refusal.replaceChildren(...(form.refuse(reply.error) ? [] : notes(reply)));
      return refusal.firstElementChild?.scrollIntoView({ block: "nearest" });
    }
    show(reply, answers).focus();
    onDecided?.(reply);
  }

  /** @type {(reply: import("./types.js").Reply, answers: string[]) => HTMLElement} */
  function show(reply, answers) {
    const [said, className] = reply.outcome ? OUTCOMES[reply.outcome] : [reply.status, reply.status];
    const verdict = element("p", { className: "verdict", tabIndex: -1 }, element("strong", { className }, said), " ");
    verdict.append(element("code", {}, goal));
    const { words, program = "", without } = reply.gathered ?? {};
    const supposed = element(
      "p",
      { className: "supposed" },
      "Supposing ",
      ...wordsOrProlog(without ? `${program} in place of ${without}` : program, `that ${words}.`),
      " Nothing is stored. ",
      answers !== atFirst && element("button", { type: "button", onclick: startOver }, "Start over"),
    );
    refusal.replaceChildren();
    last = { answers, open: reply.ask ?? [] };
    const parts = [
      element("div", { className: "heading" }, verdict, !reply.error && notationSwitch(view)),
      outputNote(reply.output),
      reply.gathered && supposed,
      ...(reply.tree ? proofView(reply.tree, again) : []),
      ...(reply.outcome ? decisionView(reply, form.shown(last.open), (further) => decide([...answers, ...further])) : []),
      refusal,
      ...notes(reply),
    ];
    view.replaceChildren(...parts.flatMap((part) => part || []));
    return verdict;
  }

  show(first, atFirst);
  return view;
}

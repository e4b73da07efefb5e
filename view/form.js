// The questions of a decision as a form. It keeps what was typed, whatever is decided meanwhile.
import { citation, element, remarks, wordsOrProlog } from "./dom.js";

/** @typedef {import("./types.js").Remark} Question */

/** @param {Question} question */
function input({ goal, type, choices, examples }) {
  const wantsValue = /[(\s]_\w*[,)]/.test(goal.replace(/(['"])(\\.|(?!\1).)*\1/g, "''"));
  /** @type {(value: string) => HTMLOptionElement} */
  const option = (value) => element("option", { value }, value || "not known");
  const listed = !wantsValue || type === "boolean" ? ["yes", "no"] : choices;
  if (listed) return { control: element("select", {}, ...["", ...listed].map(option)) };
  const control = element("input", { autocomplete: "off", type: type === "date" ? "date" : "text" });
  if (!examples) return { control };
  const suggestions = element("datalist", { id: `examples of ${goal}`.replace(/\s/g, "-") }, ...examples.map(option));
  control.setAttribute("list", suggestions.id);
  return { control, suggestions };
}

/** @param {Question} question */
function field(question) {
  const { control, suggestions } = input(question);
  const bounds = !question.choices && (question.allowed ?? question.type);
  const asked = element("span", {}, ...wordsOrProlog(question.goal, question.words), remarks([bounds]));
  const refusal = element("p", { className: "error", role: "alert", hidden: true });
  const shown = element("div", { className: "field" }, element("label", {}, asked, control), suggestions, refusal, citation(question));
  return { control, refusal, shown };
}

/** No `form` element, since a chat's sandbox may forbid submitting one. */
export class QuestionForm {
  /** By the goal of their question. @type {Map<string, ReturnType<typeof field>>} */
  #fields = new Map();

  /** @param {() => void} submit */
  constructor(submit) {
    this.submit = submit;
  }

  /** Each goal with what is typed for it. */
  get typed() {
    return new Map([...this.#fields].flatMap(([goal, { control }]) => (control.value.trim() ? [[goal, control.value]] : [])));
  }

  /**
   * The open questions, after those that have an answer.
   * @param {Question[]} open
   */
  shown(open) {
    const { typed } = this;
    for (const [goal, { refusal, control }] of this.#fields) {
      [refusal.hidden, control.ariaInvalid] = [true, null];
      if (!typed.has(goal) && !open.some((question) => question.goal === goal)) this.#fields.delete(goal);
    }
    for (const question of open) if (!this.#fields.has(question.goal)) this.#fields.set(question.goal, field(question));
    const legend = element("legend", {}, "Answer what you know.");
    const button = element("button", { type: "button", className: "primary", onclick: this.submit }, "Decide again");
    const form = element("fieldset", {}, legend, ...[...this.#fields.values()].map(({ shown }) => shown), button);
    form.onkeydown = (event) => (event.key === "Enter" && event.target instanceof HTMLInputElement ? this.submit() : undefined);
    return this.#fields.size > 0 && form;
  }

  /**
   * Returns whether the error is about one of its fields.
   * @param {import("./types.js").Reply["error"]} error
   */
  refuse(error) {
    for (const [goal, { control, refusal }] of this.#fields) {
      const isRefused = goal === error?.question;
      [refusal.hidden, control.ariaInvalid] = [!isRefused, isRefused ? "true" : null];
      if (!isRefused) continue;
      refusal.textContent = error.message.replace(`${goal}: `, "");
      control.focus({ preventScroll: true });
      refusal.parentElement?.scrollIntoView({ block: "nearest" });
    }
    return this.#fields.has(error?.question ?? "");
  }

  clear() {
    this.#fields.clear();
  }
}

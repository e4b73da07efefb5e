// The program's editor, with just enough of Prolog's syntax to colour it.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { StreamLanguage, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/** @type {[RegExp, string | null][]} */
const TOKENS = [
  [/^(%.*|\/\*.*?(\*\/|$))/, "comment"],
  [/^(0'\\?.|\d+(\.\d+)?)/, "number"],
  [/^(['"`])(\\.|(?!\1).)*\1?/, "string"],
  [/^[\p{Lu}_][\p{L}\d_]*/u, "variableName"],
  [/^\p{L}[\p{L}\d_]*/u, null],
  [/^[-+*/\\^<>=~:?@#&!;|]+/, "operator"],
  [/^./, null],
];
const prolog = StreamLanguage.define({
  token: (stream) => TOKENS.find(([pattern]) => stream.match(pattern))?.[1] ?? null,
  languageData: { commentTokens: { line: "%" } },
});

export class Editor {
  /**
   * @param {HTMLElement} parent
   * @param {{onChange: () => void, onRun: () => void}} handlers
   */
  constructor(parent, { onChange, onRun }) {
    const run = { key: "Mod-Enter", run: () => (onRun(), true) };
    this.extensions = [
      [lintGutter(), lineNumbers(), history(), bracketMatching(), EditorView.lineWrapping],
      [prolog, syntaxHighlighting(classHighlighter), keymap.of([run, ...defaultKeymap, ...historyKeymap])],
      EditorView.contentAttributes.of({ "aria-label": "Program", tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && onChange()),
      // The page takes a dropped file as a table or a program.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    ];
    this.view = new EditorView({ parent });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /**
   * This is no edit, so Undo cannot go back past it.
   * @param {string} doc
   */
  open(doc) {
    this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
  }

  /** @param {import("../../../view/types.js").Reply} reply */
  markProblems({ error, warnings = [] }) {
    const { doc } = this.view.state;
    const diagnostics = [...(error ? [error.message] : []), ...warnings].flatMap((message) => {
      const [, number] = message.match(/\bprogram(?::|, line )(\d+)/) ?? [];
      if (!number) return [];
      const { from, to } = doc.line(Math.max(1, Math.min(Number(number), doc.lines)));
      const severity = message === error?.message ? /** @type {const} */ ("error") : /** @type {const} */ ("warning");
      return [{ from, to, severity, message: message.split("\n")[0] }];
    });
    const first = diagnostics.find(({ severity }) => severity === "error");
    const effects = first ? [EditorView.scrollIntoView(first.from, { y: "nearest", yMargin: 40 })] : [];
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics), { effects });
  }
}

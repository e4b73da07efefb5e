// The left half of the page: which program is open, saving it, links, and dropped tables.
import { element } from "../../../view/dom.js";
import * as documents from "./documents.js";
import { Editor } from "./editor.js";
import { linkTo, takeLink } from "./links.js";

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

export class Shelf {
  /** As it was last read or saved. @type {documents.Work} */
  #work = { id: "", program: "", goal: "" };

  /** @param {{onOpen: () => void, onEdit: () => void, onRun: () => void}} handlers */
  constructor({ onOpen, onEdit, onRun }) {
    this.handlers = { onOpen, onEdit };
    this.editor = new Editor(byId("editor"), { onChange: () => (this.#save(), onEdit()), onRun });
    byId("goal").oninput = () => this.#store(() => documents.noteOpen({ ...this.#work, goal: byId("goal").value }));
    byId("documents").onchange = () => this.#open(documents.find(byId("documents").value) ?? this.#work);
    byId("new").onclick = () => (this.#openNew("", ""), this.editor.view.focus());
    byId("delete").onclick = () => this.#delete();
    byId("share").onclick = () => this.#share();
    byId("add").onclick = () => byId("file").click();
    byId("file").onchange = () => this.#addTables(byId("file").files).then(() => (byId("file").value = ""));
    addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#addTables(event.dataTransfer.files);
    });
    addEventListener("hashchange", () => this.#openLink(takeLink()));
    addEventListener("storage", () => this.#followOtherTab());
    addEventListener("beforeunload", (event) => this.#isUnsaved && event.preventDefault());
  }

  /** Returns whether this is a first visit. */
  start() {
    this.#store(documents.takeOverSingle);
    const last = documents.lastOpen();
    const link = takeLink();
    if (!link?.isWhole) this.#open(last ?? documents.saved()[0] ?? documents.find("outage"));
    this.#openLink(link);
    return !last && !link;
  }

  get #isUnsaved() {
    return this.editor.text !== this.#work.program;
  }

  /** @param {...(Node | string)} parts */
  #say(...parts) {
    byId("notice").replaceChildren(...parts);
  }

  /** @param {() => void} write */
  #store(write) {
    try {
      write();
    } catch {
      const advice = "The browser will not save this, as its storage is full or switched off. Copy your program elsewhere.";
      this.#say(element("strong", { className: "error" }, advice));
    }
  }

  #save() {
    const [seen, program] = [this.#work, this.editor.text];
    this.#store(() => {
      this.#work = documents.save(seen, program, byId("goal").value);
      this.#say(this.#work.id === seen.id ? "" : "Saved as a new program of yours.");
    });
    this.#list();
  }

  /** @param {documents.Work} work */
  #open(work) {
    if (this.#isUnsaved && !confirm("This program could not be saved. Leave it all the same?")) return this.#list();
    this.editor.open(work.program);
    this.#work = work;
    byId("goal").value = work.goal;
    this.#say();
    this.#store(() => documents.noteOpen(work));
    this.#list();
    this.handlers.onOpen();
  }

  /** @type {(program: string, goal: string) => void} */
  #openNew(program, goal) {
    const known = [...Object.keys(EXAMPLES).flatMap((name) => documents.find(name) ?? []), ...documents.saved()];
    const same = known.find((work) => work.program === program);
    this.#open({ id: same?.id ?? "", program, goal });
    if (!same && this.editor.text === program) this.#save();
  }

  #list() {
    /** @type {(label: string, entries: string[][]) => HTMLElement} */
    const group = (label, entries) =>
      element("optgroup", { label }, ...entries.map(([value, text]) => element("option", { value }, text)));
    const own = documents.saved().map((work) => [work.id, documents.title(work)]);
    const examples = Object.keys(EXAMPLES).map((name) => [name, name]);
    byId("documents").replaceChildren(...(own.length > 0 ? [group("Your programs", own)] : []), group("Examples", examples));
    byId("documents").value = this.#work.id;
    byId("delete").disabled = documents.isExample(this.#work.id);
  }

  #followOtherTab() {
    const stored = documents.find(this.#work.id);
    if (stored && stored.program !== this.#work.program && !this.#isUnsaved) {
      this.editor.open(stored.program);
      this.#work = stored;
      this.handlers.onEdit();
    }
    this.#list();
  }

  #delete() {
    if (!confirm(`Delete “${documents.title(this.#work)}” for good?`)) return;
    this.#store(() => documents.remove(this.#work.id));
    this.#open(documents.saved()[0] ?? documents.find("outage"));
    byId("documents").focus();
  }

  /**
   * Its goal is not run until asked.
   * @param {ReturnType<typeof takeLink>} link
   */
  #openLink(link) {
    const cut = "That link was cut short, so its program was not opened. Ask for the whole link.";
    if (link?.isWhole) this.#openNew(link.program, link.goal);
    else if (link) this.#say(element("strong", { className: "error" }, cut));
  }

  async #share() {
    const link = linkTo(this.editor.text, byId("goal").value);
    const isCopied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
    const shown = element("input", { id: "link", readOnly: true, value: link, ariaLabel: "Link" });
    this.#say(isCopied ? "Copied. The link holds the program as it is now:" : "Copy this link:", shown);
    if (!isCopied) shown.select();
  }

  /** @param {FileList | null} files */
  async #addTables(files) {
    const said = [];
    for (const file of [...(files ?? [])]) {
      try {
        const { tableEdit } = await import("./tables.js");
        const bytes = await file.arrayBuffer();
        const { from, to, insert, summary } = tableEdit(file.name, bytes, this.editor.text);
        this.editor.replace(from, to, insert);
        said.push(summary);
      } catch (error) {
        said.push(`${file.name} was not added: ${Object(error).message}`);
      }
    }
    if (!this.#isUnsaved) this.#say(said.join(" "));
  }
}

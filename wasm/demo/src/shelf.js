// The left half of the page: which program is open, saving it, links, and dropped files.
import { element } from "../../../view/dom.js";
import * as documents from "./documents.js";
import { Editor } from "./editor.js";
import { LONGEST_LINK, linkTo, takeLink } from "./links.js";
import { adding, tablePanels } from "./tables.js";

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

export class Shelf {
  /** As it was last read or saved. @type {documents.Work} */
  #work = { id: "", program: "", tables: "", goal: "" };
  #tables = "";

  /** @param {{onOpen: () => void, onEdit: () => void, onRun: () => void}} handlers */
  constructor({ onOpen, onEdit, onRun }) {
    this.handlers = { onOpen, onEdit };
    this.editor = new Editor(byId("editor"), { onChange: () => (this.#save(), onEdit()), onRun });
    byId("goal").oninput = () => this.#store(() => documents.noteOpen({ ...this.#work, goal: byId("goal").value }));
    byId("documents").onchange = () => this.#open(documents.find(byId("documents").value) ?? this.#work);
    byId("new").onclick = () => (this.#openNew({ program: "", tables: "" }, ""), this.editor.view.focus());
    byId("delete").onclick = () => this.#delete();
    byId("share").onclick = () => this.#share();
    byId("add").onclick = () => byId("file").click();
    byId("file").onchange = () => this.#addFiles(byId("file").files).then(() => (byId("file").value = ""));
    addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#addFiles(event.dataTransfer.files);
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

  /** @returns {documents.Content} */
  get content() {
    return { program: this.editor.text, tables: this.#tables };
  }

  get #isUnsaved() {
    return !documents.isSame(this.#work, this.content);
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
    const seen = this.#work;
    this.#store(() => {
      this.#work = documents.save(seen, this.content, byId("goal").value);
      this.#say(this.#work.id === seen.id ? "" : "Saved as a new program of yours.");
    });
    this.#list();
  }

  /** @param {documents.Work} work */
  #open(work) {
    if (this.#isUnsaved && !confirm("This program could not be saved. Leave it all the same?")) return this.#list();
    this.editor.open(work.program);
    this.#showTables(work.tables);
    this.#work = work;
    byId("goal").value = work.goal;
    this.#say();
    this.#store(() => documents.noteOpen(work));
    this.#list();
    this.handlers.onOpen();
  }

  /**
   * A program that is here already keeps the goal that was written for it, and the new goal is offered.
   * @type {(content: documents.Content, goal: string) => void}
   */
  #openNew(content, goal) {
    const known = [...Object.keys(EXAMPLES).flatMap((name) => documents.find(name) ?? []), ...documents.saved()];
    const same = known.find((work) => documents.isSame(work, content));
    const isOwnGoal = same?.goal && same.goal !== EXAMPLES[same.id]?.goal;
    this.#open({ id: same?.id ?? "", ...content, goal: isOwnGoal ? same.goal : goal });
    if (!documents.isSame(this.content, content)) return;
    if (!same) this.#save();
    if (!isOwnGoal || !goal || goal === same.goal) return;
    const onclick = () => ((byId("goal").value = goal), byId("goal").dispatchEvent(new Event("input")), byId("goal").focus(), this.#say());
    this.#say("Your goal is kept. The link's is ", element("code", {}, goal), " ", element("button", { onclick }, "Use it"));
  }

  /** @param {string} tables */
  async #showTables(tables) {
    this.#tables = tables;
    const panels = await tablePanels(tables, (changed) => this.#changeTables(changed));
    if (tables === this.#tables) byId("tables").replaceChildren(...panels);
  }

  /** @param {string} tables */
  #changeTables(tables) {
    this.#showTables(tables);
    this.#save();
    this.handlers.onEdit();
  }

  #list() {
    /** @type {(label: string, entries: string[][]) => HTMLElement} */
    const group = (label, entries) =>
      element("optgroup", { label }, ...entries.map(([value, text]) => element("option", { value }, text)));
    const saved = documents.saved();
    const own = documents.titles(saved).map((title, index) => [saved[index].id, title]);
    const examples = Object.keys(EXAMPLES).map((name) => [name, name]);
    byId("documents").replaceChildren(...(own.length > 0 ? [group("Your programs", own)] : []), group("Examples", examples));
    byId("documents").value = this.#work.id;
    byId("delete").disabled = documents.isExample(this.#work.id);
  }

  #followOtherTab() {
    const stored = documents.find(this.#work.id);
    if (stored && !documents.isSame(stored, this.#work) && !this.#isUnsaved) {
      this.editor.open(stored.program);
      if (stored.tables !== this.#tables) this.#showTables(stored.tables);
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
    if (link?.isWhole) this.#openNew(link.content, link.goal);
    else if (link) this.#say(element("strong", { className: "error" }, cut));
  }

  async #share() {
    const link = linkTo(this.content, byId("goal").value);
    if (link.length > LONGEST_LINK) {
      return this.#say(element("strong", { className: "error" }, "This is too long for a link that a browser would open. Send it as files."));
    }
    const isCopied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
    const shown = element("input", { id: "link", readOnly: true, value: link, ariaLabel: "Link" });
    this.#say(isCopied ? "Copied. The link holds the program and its tables as they are now:" : "Copy this link:", shown);
    if (!isCopied) shown.select();
  }

  /**
   * Programs open first, so that the tables which come with one are added to it.
   * @param {FileList | null} files
   */
  async #addFiles(files) {
    const isProgram = (/** @type {File} */ file) => Number(/\.(pl|plt|pro|prolog)$/i.test(file.name));
    const problems = [];
    for (const file of [...(files ?? [])].sort((one, other) => isProgram(other) - isProgram(one))) {
      try {
        if (isProgram(file)) {
          const program = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
          this.#openNew({ program: program.replace(/\r\n?/g, "\n"), tables: "" }, "");
        } else {
          this.#changeTables((await adding(file))(this.#tables));
        }
      } catch (error) {
        problems.push(`${file.name} was not added: ${error instanceof TypeError ? "it is not UTF-8 text." : Object(error).message}`);
      }
    }
    if (problems.length > 0) this.#say(element("strong", { className: "error" }, problems.join(" ")));
  }
}

// The files of tables that go with a program. They are kept as they came, apart from its text, and read for each goal.
import { element } from "../../../view/dom.js";
import { read } from "./reader.js";

/**
 * @typedef {import("./reader.js").TableFile} TableFile
 * @typedef {import("./reader.js").Reading} Reading
 */

const LARGEST = 1 << 20;
/** The arguments of the server's `load` that a file may need. One that has choices is picked from them. */
const SETTINGS = {
  ...{ columns: [], lines: [], header: ["", true, false], header_rows: ["", 1, 2, 3, 4], totals: ["", "skip", "keep"] },
  ...{ separator: [], encoding: [], table: [], predicate: [] },
};

/** The latest files, as they are stored, and what they gave. @type {{stored: string, readings: Promise<Reading[]>} | undefined} */
let latest;

/**
 * A link may have brought anything.
 * @type {(stored: string) => TableFile[]}
 */
function filesIn(stored) {
  try {
    return JSON.parse(stored).map((/** @type {TableFile} */ it) => ({ name: `${it.name}`, base64: `${it.base64}`, settings: { ...it.settings } }));
  } catch {
    return [];
  }
}

/** @type {(files: TableFile[]) => string} */
const asStored = (files) => (files.length > 0 ? JSON.stringify(files) : "");

/**
 * A file of the same name is replaced, and its settings stay, but for line numbers.
 * @type {(file: File) => Promise<(stored: string) => string>}
 */
export async function adding(file) {
  if (file.size > LARGEST) throw new Error("it is over 1 MB. The server takes large tables.");
  const base64 = btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
  return (stored) => {
    const settings = { ...filesIn(stored).find(({ name }) => name === file.name)?.settings };
    delete settings.lines;
    return asStored([...filesIn(stored).filter(({ name }) => name !== file.name), { name: file.name, base64, settings }]);
  };
}

/** @param {string} stored */
function readings(stored) {
  if (latest?.stored !== stored) {
    const own = (latest = { stored, readings: readAll(stored) });
    own.readings.catch(() => latest === own && (latest = undefined));
  }
  return latest.readings;
}

/** @type {(stored: string) => Promise<Reading[]>} */
async function readAll(stored) {
  const all = await Promise.all(filesIn(stored).map(read));
  const owners = new Map();
  return all.map((reading) => {
    for (const { name, path } of reading.tables ?? []) {
      if (owners.has(name)) return { error: `${owners.get(name)} and ${path} are both called ${name}. Give one another \`predicate\`.` };
      owners.set(name, path);
    }
    return reading;
  });
}

/**
 * As the guest takes them. Throws for a file that is not read, since a goal would miss its rows.
 * @type {(stored: string, program: string) => Promise<import("./reader.js").Table[]>}
 */
export async function tablesFor(stored, program) {
  const all = await readings(stored).catch((error) => [{ error: `The tables could not be read: ${error.message}. Ask again to retry.`, tables: [] }]);
  const tables = all.flatMap((reading) => reading.tables ?? []).filter(({ columns }) => columns.length > 0);
  const declared = tables.find(({ name }) => program.includes(`:- columns(${name}(`));
  const twice = declared && `The program declares the columns of ${declared.name}, and ${declared.path} has them too. Remove one of the two.`;
  const problem = all.find(({ error }) => error)?.error ?? twice;
  if (problem) throw new Error(problem);
  return tables;
}

/** @type {(file: TableFile, change: (file?: TableFile) => void) => HTMLElement} */
function settingsForm(file, change) {
  const fields = Object.entries(SETTINGS).map(([name, choices]) => {
    const options = choices.map((choice) => element("option", { selected: choice === file.settings[name] }, `${choice}`));
    const value = `${file.settings[name] ?? ""}`;
    return element("label", {}, name, choices.length > 0 ? element("select", { name }, ...options) : element("input", { name, value }));
  });
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = new FormData(/** @type {HTMLFormElement} */ (event.target));
    const settings = Object.entries(SETTINGS).map(([name, choices]) => {
      const text = `${typed.get(name)}`.trim().replace(/^"(.+)"$/, "$1");
      return [name, choices.find((choice) => `${choice}` === text) ?? text];
    });
    change({ ...file, settings: Object.fromEntries(settings.filter(([, value]) => value !== "")) });
  };
  const remove = element("button", { type: "button", onclick: () => change() }, "Remove");
  return element("form", { onsubmit }, ...fields, element("button", {}, "Read again"), remove);
}

/**
 * What each file gave, with its settings. `save` gets all the files after a change.
 * @type {(stored: string, save: (stored: string) => void) => Promise<HTMLElement[]>}
 */
export async function tablePanels(stored, save) {
  const files = filesIn(stored);
  const all = await readings(stored).catch((error) => files.map(() => /** @type {Reading} */ ({ error: `${error.message}` })));
  return files.map((file, index) => {
    const { tables = [], warnings = [], error } = all[index];
    const counts = tables.map(({ name, rows }) => `${rows.length} ${rows.length === 1 ? "row" : "rows"} of ${name}`);
    /** @param {TableFile} [changed] */
    const change = (changed) => save(asStored(files.flatMap((each) => (each === file ? (changed ?? []) : each))));
    const shapes = tables.map(({ name, columns }) => `${name}{${columns.map(({ key, type }) => `${key}: ${type}`).join(", ")}}`);
    return element(
      "details",
      { open: Boolean(error) || index === files.length - 1 },
      element("summary", {}, `${file.name}: ${error ? "not loaded" : counts.join(", ")}`),
      ...shapes.map((shape) => element("p", {}, element("code", {}, shape))),
      ...warnings.map((warning) => element("p", { className: "warning" }, warning)),
      ...(error ? [element("p", { className: "error", role: "alert" }, error)] : []),
      settingsForm(file, change),
    );
  });
}

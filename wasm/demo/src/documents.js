// The user's programs, each under a key of its own in local storage. A write never replaces text that this tab has not seen.

const PROGRAM = "hornbox.program.";
const GOAL = "hornbox.goal.";
const TABLES = "hornbox.tables.";
const CURRENT = "hornbox.current";
/** Where the page once kept its only program. */
const SINGLE = "hornbox";

/**
 * @typedef {{program: string, tables: string}} Content The tables are text that only tables.js looks into.
 * @typedef {Content & {id: string, goal: string}} Work An example's id is its name, and it is never written.
 */

/** @type {(one: Content | undefined, other: Content) => boolean} */
export const isSame = (one, other) => one?.program === other.program && one.tables === other.tables;

/** @type {(area: "localStorage" | "sessionStorage", key: string) => string | null} */
function read(area, key) {
  try {
    return window[area].getItem(key);
  } catch {
    return null;
  }
}

/** @param {string} id */
export const isExample = (id) => Object.hasOwn(EXAMPLES, id);
const newId = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;

/** @type {(id: string) => Work | undefined} */
export function find(id) {
  const [program, goal, tables] = [PROGRAM, GOAL, TABLES].map((kind) => read("localStorage", kind + id));
  if (isExample(id)) return { id, program: EXAMPLES[id].program, tables: "", goal: goal ?? EXAMPLES[id].goal };
  return program === null ? undefined : { id, program, tables: tables ?? "", goal: goal ?? "" };
}

/** Newest first. */
export function saved() {
  const keys = read("localStorage", CURRENT) === null ? [] : Object.keys(localStorage).filter((key) => key.startsWith(PROGRAM));
  return keys.sort().reverse().flatMap((key) => find(key.slice(PROGRAM.length)) ?? []);
}

/** @param {Work} work */
export function title({ program }) {
  return program.replace(/^[%\s]+/, "").split("\n")[0].slice(0, 40) || "Empty";
}

/**
 * Those that start alike also say when each was made, and if need be their order.
 * @param {Work[]} works
 */
export function titles(works) {
  /** @type {(texts: string[], more: (index: number) => string) => string[]} */
  const toldApart = (texts, more) => texts.map((text, index) => (texts.filter((other) => other === text).length > 1 ? text + more(index) : text));
  const made = (/** @type {Work} */ { id }) => new Date(parseInt(id, 36)).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const dated = toldApart(works.map(title), (index) => ` · ${made(works[index])}`);
  return toldApart(dated, (index) => ` (${dated.slice(index).filter((text) => text === dated[index]).length})`);
}

/** This tab's own, or else the one that any tab had last. */
export function lastOpen() {
  return find(read("sessionStorage", CURRENT) ?? "") ?? find(read("localStorage", CURRENT) ?? "");
}

// All that follow throw when the browser will not store.

/** @param {Work} work */
export function noteOpen({ id, goal }) {
  localStorage.setItem(CURRENT, id);
  localStorage.setItem(GOAL + id, goal);
  sessionStorage.setItem(CURRENT, id);
}

/**
 * An example, or a program that another tab has changed or deleted, is saved as a new one.
 * @type {(seen: Work | undefined, content: Content, goal: string) => Work}
 */
export function save(seen, { program, tables }, goal) {
  const isOwn = seen && !isExample(seen.id) && isSame(find(seen.id), seen);
  const work = { id: isOwn ? seen.id : newId(), program, tables, goal };
  if (tables !== (isOwn ? seen.tables : "")) localStorage.setItem(TABLES + work.id, tables);
  localStorage.setItem(PROGRAM + work.id, program);
  noteOpen(work);
  return work;
}

/** @param {string} id */
export function remove(id) {
  [PROGRAM, GOAL, TABLES].forEach((kind) => localStorage.removeItem(kind + id));
}

export function takeOverSingle() {
  const fields = new URLSearchParams(read("localStorage", SINGLE) ?? "");
  if (!fields.has("program")) return;
  save(undefined, { program: fields.get("program") ?? "", tables: "" }, fields.get("goal") ?? "");
  localStorage.removeItem(SINGLE);
}

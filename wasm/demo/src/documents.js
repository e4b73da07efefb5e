// The user's programs, each under a key of its own in local storage. A write never replaces text that this tab has not seen.

const PROGRAM = "hornbox.program.";
const GOAL = "hornbox.goal.";
const CURRENT = "hornbox.current";
/** Where the page once kept its only program. */
const SINGLE = "hornbox";

/** @typedef {{id: string, program: string, goal: string}} Work An example's id is its name, and it is never written. */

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
  const [program, goal] = [PROGRAM, GOAL].map((kind) => read("localStorage", kind + id));
  if (isExample(id)) return { id, program: EXAMPLES[id].program, goal: goal ?? EXAMPLES[id].goal };
  return program === null ? undefined : { id, program, goal: goal ?? "" };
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
 * @type {(seen: Work | undefined, program: string, goal: string) => Work}
 */
export function save(seen, program, goal) {
  const isOwn = seen && !isExample(seen.id) && find(seen.id)?.program === seen.program;
  const work = { id: isOwn ? seen.id : newId(), program, goal };
  localStorage.setItem(PROGRAM + work.id, program);
  noteOpen(work);
  return work;
}

/** @param {string} id */
export function remove(id) {
  [PROGRAM, GOAL].forEach((kind) => localStorage.removeItem(kind + id));
}

export function takeOverSingle() {
  const fields = new URLSearchParams(read("localStorage", SINGLE) ?? "");
  if (!fields.has("program")) return;
  save(undefined, fields.get("program") ?? "", fields.get("goal") ?? "");
  localStorage.removeItem(SINGLE);
}

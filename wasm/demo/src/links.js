// A program, its tables and its goal in the page's address.

/** Firefox opens no longer one. */
export const LONGEST_LINK = 1 << 20;

/**
 * The program comes after all the rest and its length, so that a link which a chat has cut short can be told.
 * A word ends it, since a chat would take a last full stop for its sentence's.
 * @type {(content: import("./documents.js").Content, goal: string) => string}
 */
export function linkTo({ program, tables }, goal) {
  const link = new URL(location.href);
  link.hash = `${new URLSearchParams({ length: `${program.length}`, goal, ...(tables && { tables }), program })}&end`;
  return link.href;
}

/** Takes it out of the address, since a reload would put the program back. */
export function takeLink() {
  const linked = new URLSearchParams(location.hash.slice(1));
  const [length, program] = [linked.get("length"), linked.get("program")];
  if (length === null && program === null) return undefined;
  history.replaceState(null, "", location.pathname + location.search);
  const isWhole = length === null || program?.length === Number(length);
  const content = { program: (program ?? "").replace(/\r\n?/g, "\n"), tables: linked.get("tables") ?? "" };
  return { isWhole, content, goal: linked.get("goal") ?? "" };
}

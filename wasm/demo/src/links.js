// A program and its goal in the page's address.

/**
 * The length comes first and the program last, so that a link which a chat has cut short can be told.
 * @type {(program: string, goal: string) => string}
 */
export function linkTo(program, goal) {
  const link = new URL(location.href);
  link.hash = `${new URLSearchParams({ length: `${program.length}`, goal, program })}`;
  return link.href;
}

/** Takes it out of the address, since a reload would put the program back. */
export function takeLink() {
  const linked = new URLSearchParams(location.hash.slice(1));
  const [length, program] = [linked.get("length"), linked.get("program")];
  if (length === null && program === null) return undefined;
  history.replaceState(null, "", location.pathname + location.search);
  const isWhole = length === null || program?.length === Number(length);
  return { isWhole, program: (program ?? "").replace(/\r\n?/g, "\n"), goal: linked.get("goal") ?? "" };
}

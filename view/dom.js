// The files of this folder import only each other, on one line each, since the server joins them into one script.

/**
 * Strings among the children become text nodes, so no value is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string | false | undefined)} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children.flatMap((child) => child || []));
  return made;
}

/**
 * Both are in the page, and the view's switch shows one.
 * @param {string} prolog
 * @param {string | undefined} words
 */
export function wordsOrProlog(prolog, words) {
  if (!words) return [element("code", {}, prolog)];
  return [element("span", { className: "words" }, words), element("code", { className: "prolog" }, prolog)];
}

/** @param {(string | false | undefined)[]} parts */
export function remarks(parts) {
  const text = parts.filter(Boolean).join(" · ");
  return text && element("small", {}, ` ${text}`);
}

/** @param {string} source */
export function placeName(source) {
  return source.replace(/^program:(?=\d)/, "line ");
}

/** For a box that may scroll sideways, which a keyboard must be able to reach. */
export const SCROLLING = { className: "scrolling", tabIndex: 0 };

/** @param {import("./types.js").Remark} remark */
export function citation({ comment, source }) {
  return (comment || source) && element("span", { className: "comment" }, comment, remarks([source && placeName(source)]));
}

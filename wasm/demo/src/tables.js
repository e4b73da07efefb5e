// A CSV file as facts with named columns, in the program's own text, where the user can see how each cell was read.
import Papa from "papaparse";

const LARGEST = 1 << 20;
/** Only what a number writes back exactly: no leading zero, plus sign or thousands mark. */
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const NUMBER_LIKE = /^[-+(]?\D?[\d\s.,']*\d[\d\s.,']*\D?$/;
const DATE_LIKE = /^\d{1,4}[./-]\d{1,2}[./-]\d{1,4}$/;

/** @param {string} text */
function quoted(text) {
  const escaped = text.replace(/['\\]/g, "\\$&").replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16)}\\`);
  return `'${escaped}'`;
}

/** @type {(text: string, otherwise: string) => string} */
function nameOf(text, otherwise) {
  const name = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "");
  return /^\p{Ll}/u.test(name) ? name : [otherwise, name].filter(Boolean).join("_");
}

/** @param {ArrayBuffer} bytes */
function rowsOf(bytes) {
  if (bytes.byteLength > LARGEST) throw new Error("it is over 1 MB. The server takes large tables.");
  const text = new TextDecoder().decode(bytes);
  if (/[\ufffd\0]/.test(text)) throw new Error("it is not UTF-8 text. Save it as “CSV UTF-8”.");
  /** @type {Papa.ParseResult<string[]>} */
  const { data, errors } = Papa.parse(text, { skipEmptyLines: "greedy", transform: (cell) => cell.trim() });
  if (errors.some(({ type }) => type === "Quotes")) throw new Error("a quoted cell is not closed properly.");
  const filled = data.map((row) => row.filter(Boolean).length);
  // A title above the header has one cell.
  const [header = [], ...rows] = data.slice(Math.max(0, filled.findIndex((count) => count > 1)));
  if (rows.length === 0) throw new Error("it needs a header and at least one row.");
  const odd = rows.find((row) => row.length !== header.length);
  if (odd) throw new Error(`the row “${odd.join(", ").slice(0, 60)}” has ${odd.length} cells, and the header has ${header.length}.`);
  if (header.some((cell) => NUMBER.test(cell))) throw new Error("its first row has a number, so it does not look like a header.");
  return { header, rows };
}

/**
 * The change to `program` that adds the table, or replaces the one that a file of this name gave before.
 * @type {(file: string, bytes: ArrayBuffer, program: string) => {from: number, to: number, insert: string, summary: string}}
 */
export function tableEdit(file, bytes, program) {
  const { header, rows } = rowsOf(bytes);
  const table = nameOf(file.replace(/\.\w+$/, ""), "table");
  const columns = header.map((cell, index) => nameOf(cell, `column_${index + 1}`));
  const twice = columns.find((name, index) => columns.indexOf(name) !== index);
  if (twice) throw new Error(`two columns are named ${twice}.`);
  const filled = columns.map((_, index) => rows.map((row) => row[index]).filter(Boolean));
  const isNumber = filled.map((cells) => cells.every((cell) => NUMBER.test(cell)));
  /** @type {(cell: string) => boolean} */
  const isDoubtful = (cell) => (NUMBER_LIKE.test(cell) || DATE_LIKE.test(cell)) && !/^(\d{4}-\d\d-\d\d|\p{L}.*)$/u.test(cell);
  const doubtful = columns.filter((_, index) => !isNumber[index] && filled[index].some(isDoubtful));
  const facts = rows.map((row) => `${table}(${row.map((cell, index) => (cell && isNumber[index] ? cell : quoted(cell))).join(", ")}).\n`);

  const [first, last] = [`% The table ${table}, from a file.\n`, `% The end of the table ${table}.\n`];
  const text = `${first}:- columns(${table}(${columns.map(quoted).join(", ")})).\n${facts.join("")}${last}`;
  const [from, end] = [program.indexOf(first), program.indexOf(last)];
  const isReload = from >= 0 && end > from;
  const summary = [
    `${isReload ? "Replaced the table by" : "Added"} ${rows.length} rows. Ask ${table}{${columns[0]}: X}.`,
    doubtful.length > 0 && `Kept as text: ${doubtful.join(", ")}. Write a number as 1200.50, and a date as 2026-01-31.`,
  ];
  // What the user wrote among the old rows stays.
  const generated = new RegExp(`^(${table}\\(('(\\\\.|[^'\\\\])*'|[-\\d., \\\\])*\\)\\.|:- columns\\(${table}\\(.*)$`);
  const own = program.slice(from + first.length, end).split("\n").filter((line) => line.trim() && !generated.test(line));
  const place = isReload
    ? { from, to: end + last.length, insert: text + own.map((line) => `${line}\n`).join("") }
    : { from: program.length, to: program.length, insert: `\n${text}` };
  return { ...place, summary: summary.filter(Boolean).join(" ") };
}

// Usage: node upstream.mjs PACKAGE CASES. Prints, for each goal, the first 20 values of X.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [packageFolder, casesFile] = process.argv.slice(2);
/** @type {{program: string, goals: string[]}} */
const cases = JSON.parse(readFileSync(casesFile, "utf8"));
const start = createRequire(import.meta.url)(`${packageFolder}/dist/swipl-node.js`);
const swipl = await start({ arguments: ["-q"] });

swipl.FS.writeFile("/program.pl", cases.program);
swipl.prolog.query("consult('/program.pl')").once();

const collect = `term_string(_Goal, Text, [variable_names(_Names)]), memberchk('X'=_X, _Names),
  findall(_Value, (limit(20, _Goal), format(atom(_Value), '~W', [_X, [quoted(true), priority(999)]])), Values)`;
const values = cases.goals.map((goal) => swipl.prolog.query(collect, { Text: goal }).once().Values);
process.stdout.write(JSON.stringify(values));

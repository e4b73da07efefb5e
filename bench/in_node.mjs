// Usage: node in_node.mjs PACKAGE PROGRAM GOAL. Runs the goal in unmodified swipl-wasm.
import { createRequire } from "node:module";
import { resolve } from "node:path";

const [packageFolder, program, goal] = process.argv.slice(2);
const start = createRequire(import.meta.url)(resolve(packageFolder, "dist/swipl-node.js"));
const swipl = await start({ arguments: ["-q"] });
swipl.FS.writeFile("/program.pl", program);
swipl.prolog.query("consult('/program.pl')").once();
swipl.prolog.query(goal).once();

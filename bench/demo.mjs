// The playground's download and its time to the first answer, beside upstream's swipl-bundle.js.
// Usage: node demo.mjs PACKAGE, the folder of the unpacked swipl-wasm.
import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { browser, close, origin } from "../wasm/demo/browser.mjs";
import { dist, examples } from "../wasm/demo/site.mjs";

const RUNS = 9;
const ours = readdirSync(dist).map((name) => readFileSync(join(dist, name)));
const { program, goal } = examples().outage;
const upstream = {
  "upstream.js": readFileSync(join(process.argv[2], "dist/swipl/swipl-bundle.js")),
  "upstream.html": Buffer.from(`<body><script src="upstream.js"></script><script>
    SWIPL({ arguments: ["-q"] }).then(({ FS, prolog }) => {
      FS.writeFile("/outage.pl", ${JSON.stringify(program)});
      prolog.query("consult('/outage.pl')").once();
      if (prolog.query(${JSON.stringify(goal)}).once().success) document.body.innerHTML = "<p class=true>true</p>";
    });</script>`),
};

/** @param {string} path */
async function firstAnswer(path) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const page = await browser.newPage();
    await page.goto(`${origin}/${path}`, { waitUntil: "commit" });
    const answered = await page.waitForFunction(() => document.querySelector(".true") && performance.now());
    times.push(Number(await answered.jsonValue()));
    await page.close();
  }
  return times.sort((a, b) => a - b)[RUNS >> 1];
}

/** @type {(name: string, files: Buffer[], path: string) => Promise<void>} */
async function report(name, files, path) {
  const megabytes = (/** @type {Buffer[]} */ parts) => (Buffer.concat(parts).length / 1e6).toFixed(1);
  const zipped = files.map((file) => gzipSync(file));
  console.log(`| ${name} | ${megabytes(files)} MB | ${megabytes(zipped)} MB | ${(await firstAnswer(path)).toFixed(0)} ms |`);
}

console.log("| | Download | With gzip | First answer |\n|---|---|---|---|");
await report("The playground, with its editor", ours, "");
for (const [name, bytes] of Object.entries(upstream)) writeFileSync(join(dist, name), bytes);
await report("`swipl-bundle.js` alone", Object.values(upstream), "upstream.html");
for (const name of Object.keys(upstream)) rmSync(join(dist, name));
await close();

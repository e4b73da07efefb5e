// Builds the demo into dist/, a folder for any static host, and serves it on loopback.
// Usage: node site.mjs [--serve]. HORNBOX may name a built binary; otherwise cargo builds one.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { context } from "esbuild";

const here = import.meta.dirname;
export const dist = join(here, "dist");

function examples() {
  const entries = ["outage", "eligibility", "family"].map((name) => {
    const program = readFileSync(join(here, `../../examples/${name}.pl`), "utf8");
    return [name, { program, goal: program.match(/Try: (.*?), or ask/)?.[1] }];
  });
  return Object.fromEntries(entries);
}

export async function build() {
  mkdirSync(dist, { recursive: true });
  const [program, ...words] = process.env.HORNBOX ? [process.env.HORNBOX] : ["cargo", "run", "--release", "--"];
  execFileSync(program, [...words, "guest", "--module", join(dist, "guest.wasm")], { stdio: "inherit" });
  for (const file of ["index.html", "style.css"]) cpSync(join(here, file), join(dist, file));
  writeFileSync(join(dist, "examples.json"), JSON.stringify(examples()));
  const entryPoints = ["main.js", "worker.js"].map((file) => join(here, "src", file));
  const bundler = await context({ entryPoints, outdir: dist, bundle: true, minify: true, format: "esm" });
  await bundler.rebuild();
  return bundler;
}

if (process.argv[1] === import.meta.filename) {
  const bundler = await build();
  if (process.argv.includes("--serve")) {
    const { port } = await bundler.serve({ servedir: dist, host: "127.0.0.1" });
    console.log(`The demo is at http://127.0.0.1:${port}/`);
  } else {
    await bundler.dispose();
  }
}

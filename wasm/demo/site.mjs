// Builds the playground into dist/, a folder for any static host, and serves it on loopback.
// Usage: node site.mjs [--serve]. HORNBOX may name a built binary; otherwise cargo builds one.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { context } from "esbuild";

const here = import.meta.dirname;
export const dist = join(here, "dist");

export function examples() {
  const entries = ["outage", "grant", "eligibility", "family"].map((name) => {
    const program = readFileSync(join(here, `../../examples/${name}.pl`), "utf8");
    return [name, { program, goal: program.match(/Try: (?:hornbox decide ')?(.*?)(, or ask|' --program)/)?.[1] }];
  });
  return Object.fromEntries(entries);
}

/** The server's reader of tables. On Linux, the script gets Rust's library for WebAssembly where rustup has not. */
function buildReader() {
  const [root, target] = [join(here, "../.."), "wasm32-unknown-unknown"];
  const [program, ...words] = process.platform === "linux" ? ["packaging/cargo-for", target, "build"] : ["cargo", "build", "--target", target];
  execFileSync(program, [...words, "--package", "hornbox-reader", "--profile", "reader"], { cwd: root, stdio: "inherit" });
  return readFileSync(join(process.env.CARGO_TARGET_DIR ?? join(root, "target"), target, "reader/hornbox_reader.wasm"));
}

export async function build() {
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist, { recursive: true });
  const [program, ...words] = process.env.HORNBOX ? [process.env.HORNBOX] : ["cargo", "run", "--release", "--"];
  const guest = join(dist, "guest.bin");
  execFileSync(program, [...words, "guest", "--booted", "--module", guest], { stdio: "inherit" });
  // Compressed here, since a static host may not do it. With .gz as its name, some would unpack it on the way.
  writeFileSync(guest, gzipSync(readFileSync(guest)));
  writeFileSync(join(dist, "reader.bin"), gzipSync(buildReader()));
  cpSync(join(here, "index.html"), join(dist, "index.html"));
  const bundler = await context({
    entryPoints: { main: join(here, "src/main.js"), worker: join(here, "src/worker.js"), style: join(here, "style.css") },
    define: { EXAMPLES: JSON.stringify(examples()), GUEST_BYTES: `${statSync(guest).size}` },
    ...{ outdir: dist, bundle: true, splitting: true, minify: true, format: "esm" },
  });
  await bundler.rebuild();
  return bundler;
}

if (process.argv[1] === import.meta.filename) {
  const bundler = await build();
  if (process.argv.includes("--serve")) {
    const { port } = await bundler.serve({ servedir: dist, host: "127.0.0.1" });
    console.log(`The playground is at http://127.0.0.1:${port}/`);
  } else {
    await bundler.dispose();
  }
}

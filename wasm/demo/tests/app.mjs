// The proof view as an MCP App, in the official Inspector, against the real server.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { examples } from "../site.mjs";
import { assertAccessible, visit } from "./visit.mjs";

const hornbox = `${process.env.HORNBOX}`;
const TOKEN = "for-tests";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return `${port}`;
}

/** @type {(stream: import("node:stream").Readable, pattern: RegExp) => Promise<string>} */
async function firstMatch(stream, pattern) {
  for await (const line of createInterface(stream)) {
    const found = line.match(pattern);
    if (found) return stream.resume() && found[0];
  }
  throw new Error(`It ended before it printed ${pattern}`);
}

test("in the Inspector", async (t) => {
  const project = mkdtempSync(join(tmpdir(), "hornbox-"));
  execFileSync(hornbox, ["remember", "--dir", project, `${examples().grant.program} age('<img src=x>', 9).`]);
  const server = spawn(hornbox, ["serve", "--dir", project, "--http", "127.0.0.1:0"]);
  const ports = { CLIENT_PORT: await freePort(), MCP_SANDBOX_PORT: await freePort(), MCP_APP_ORIGIN_PORT: await freePort() };
  const quiet = { MCP_AUTO_OPEN_ENABLED: "false", MCP_INSPECTOR_SECRET_STORE: "memory", MCP_INSPECTOR_API_TOKEN: TOKEN };
  const env = { ...process.env, ...ports, ...quiet, HOME: project, HOST: "127.0.0.1" };
  const inspector = spawn("mcp-inspector", ["--web"], { env, stdio: ["ignore", "pipe", "ignore"] });
  t.after(async () => {
    await Promise.all([server, inspector].map((child) => child.kill() && once(child, "exit")));
    rmSync(project, { recursive: true });
  });
  const serverUrl = await firstMatch(server.stderr, /http:\S+/);
  const page = await firstMatch(inspector.stdout, new RegExp(`http://[\\w.]+:${ports.CLIENT_PORT}`));

  /** @type {(t: import("node:test").TestContext, openApp: string, given: object) => Promise<import("playwright-core").Frame>} */
  async function open(t, openApp, given) {
    const appArgs = Buffer.from(JSON.stringify(given)).toString("base64url");
    const link = new URLSearchParams({ MCP_INSPECTOR_API_TOKEN: TOKEN, serverUrl, autoConnect: TOKEN, openApp, appArgs, autoOpen: TOKEN });
    const tab = await visit(t, `${page}/?${link}`, { viewport: { width: 1400, height: 1000 } });
    const view = await tab.frameLocator("iframe").frameLocator("iframe").locator(".view").elementHandle();
    return (await view?.ownerFrame()) ?? assert.fail("There is no view.");
  }

  await t.test("a question is answered, and gives the new outcome", async (t) => {
    const app = await open(t, "decide", { goal: "eligible(dara)" });
    await assertAccessible(app);
    await app.getByLabel("What is the income of dara?").fill("31000");
    await app.getByLabel("What is the income of dara?").press("Enter");
    await app.waitForSelector(".verdict:has-text('No.')");
    assert.match(await app.innerText(".reasons"), /dara earns too much/);
    assert.match(execFileSync(hornbox, ["history", "--dir", project], { encoding: "utf8" }), /^ +1 [^\n]*\n$/);
  });

  await t.test("a fold opens in place, and markup stays text", async (t) => {
    const app = await open(t, "explain", { goal: "eligible('<img src=x>')", depth: 1 });
    await app.click("button:text('why?')");
    await app.waitForSelector(".line:has-text('the age of <img src=x> is 9')");
    assert.deepEqual([await app.innerText(".verdict"), await app.locator("img").count()], ["false eligible('<img src=x>')", 0]);
    await assertAccessible(app);
  });
});

// The built demo, in headless Chromium. HORNBOX names the binary.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { goals, hostReply, program } from "../../tests/differential/cases.mjs";
import { browser, close, origin } from "./browser.mjs";

const page = await browser.newPage();
/** @type {string[]} */
const requested = [];
page.context().on("request", (request) => requested.push(request.url()));
await page.goto(origin);
after(close);

/** @param {string} goal */
async function run(goal) {
  await page.fill("#goal", goal);
  await page.press("#goal", "Enter");
  await page.waitForSelector("#stop:disabled");
}

const cells = () => page.locator("td").allTextContents();

test("a first visit explains the outage, and draws its root cause", async () => {
  assert.match((await page.textContent("svg .cause")) ?? "", /postgres/);
  const fact = page.locator(".leaf", { hasText: "✓ depends(storefront, orders)" });
  assert.equal(await fact.isVisible(), false);
  await page.click("summary:has-text('needs(storefront, orders)')");
  assert.equal(await fact.isVisible(), true);
});

test("an example runs, and a false goal says why not", async () => {
  await page.selectOption("#examples", "family");
  await page.waitForSelector("td:text('kai')");
  await page.fill("#goal", "cousin(ivy, jon)");
  await page.press("#goal", "Shift+Enter");
  await page.waitForSelector(".leaf:has-text('ben\\\\==ben') .false");
});

test("answers come in pages", async () => {
  await run("between(1, 25, X)");
  assert.equal((await cells()).length, 20);
  await page.click("#more");
  await page.waitForSelector("td:text-is('25')");
  assert.equal(await page.locator("#more").count(), 0);
});

test("an endless loop can be stopped, and the program still answers", async () => {
  await page.fill("#goal", "repeat, fail");
  await page.click("#run");
  await page.click("#stop");
  await page.waitForSelector("pre:text('Stopped')");
  await run("parent(kai, X)");
  assert.deepEqual(await cells(), ["mia"]);
});

test("a near miss gets a hint, with the goal that works", async () => {
  await run('parent("kai", X)');
  assert.equal(await page.textContent(".hint pre"), "parent(kai, X)");
});

test("markup in an atom stays text", async () => {
  await run("X = '<script>alert(1)</script>', write('<img src=x>')");
  assert.deepEqual(await cells(), ["'<script>alert(1)</script>'"]);
  assert.equal(await page.locator("#result script, #result img").count(), 0);
});

test("an error is marked at its line, and work survives a reload and a link", async () => {
  await page.fill(".cm-content", "ok(é).\nbroken(a b).");
  await run("ok(X)");
  assert.equal(await page.locator(".cm-lintRange-error").allTextContents().then((parts) => parts.join("")), "broken(a b).");
  await page.reload();
  await page.waitForSelector(".cm-line:has-text('ok(é).')");
  await page.click("#share");
  const other = await browser.newPage();
  await other.goto(page.url());
  await other.waitForSelector(".cm-line:has-text('ok(é).')");
  assert.equal(await other.inputValue("#goal"), "ok(X)");
});

test("the browser gives the answers that the host gives", async () => {
  const replies = await page.evaluate(
    async ([goals, program]) => {
      const module = await WebAssembly.compileStreaming(fetch("guest.wasm"));
      const worker = new Worker("worker.js", { type: "module" });
      const all = [];
      for (const goal of goals) {
        worker.postMessage({ module, request: { op: "query", goal, program } });
        all.push(await new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data))));
      }
      return all;
    },
    /** @type {const} */ ([goals, program]),
  );
  for (const [index, goal] of goals.entries()) {
    const host = hostReply(goal);
    const { status, answers, error } = replies[index];
    assert.deepEqual([status, answers, error?.kind], [host.status, host.answers, host.error?.kind], goal);
  }
});

test("no other origin is asked for anything", () => {
  assert.deepEqual(requested.filter((url) => !url.startsWith(origin)), []);
  assert.ok(requested.some((url) => url.endsWith("guest.wasm")));
});

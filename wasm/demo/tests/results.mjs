// The playground never shows a wrong result.
import assert from "node:assert/strict";
import { test } from "node:test";
import { goals, hostReply, program } from "../../../tests/differential/cases.mjs";
import { browser, origin } from "../browser.mjs";
import { examples } from "../site.mjs";
import { ask, cells, linkTo, visit } from "./visit.mjs";

test("a first visit explains the outage, and asks no other origin for anything", async (t) => {
  const page = await visit(t, "about:blank");
  /** @type {string[]} */
  const requested = [];
  page.context().on("request", (request) => requested.push(request.url()));
  await page.goto(origin);
  assert.match((await page.textContent("svg .cause")) ?? "", /postgres/);
  const fact = page.locator(".line", { hasText: "depends(storefront, orders)" }).first();
  assert.equal(await fact.isVisible(), false);
  await page.click("summary:has-text('needs(storefront, orders)')");
  assert.equal(await fact.isVisible(), true);
  assert.deepEqual(requested.filter((url) => !url.startsWith(origin)), []);
});

test("a fold opens in place, under the verdict of the whole goal", async (t) => {
  const page = await visit(t, linkTo(examples().eligibility.program));
  await ask(page, "eligible(chen)", "#explain");
  await page.press(".line button", "Enter");
  await page.waitForSelector("summary:has-text('low_income(chen)'):focus");
  assert.equal(await page.innerText(".verdict"), "false eligible(chen)");
  assert.match(await page.innerText(".proof"), /✗ eligible\(chen\)[^]*✓ income\(chen, [^]*✓ disqualified\(chen\)/);
  await page.click("button:text('Words')");
  assert.doesNotMatch(await page.innerText(".proof"), /income\(chen/);
});

test("a step whose text is shortened opens as true", async (t) => {
  const page = await visit(t, linkTo("long(L) :- numlist(1, 500, L).\ng :- long(L), L = []."));
  await ask(page, "g", "#explain");
  await page.click(".line:has-text('…') button");
  await page.waitForSelector(".line:has-text('numlist(1,500') .true");
});

test("More keeps the output, and beside a large graph gives only the goal's answers", async (t) => {
  const edges = Array.from({ length: 60 }, (_, number) => `depends(s${number}, s${number + 1}).`);
  const page = await visit(t, linkTo(edges.join("\n")));
  await ask(page, "between(1, 45, X), format('<~d>', [X])");
  await page.waitForSelector("svg");
  await page.press("#more", "Enter");
  await page.waitForSelector("#more:focus");
  await page.dblclick("#more");
  await page.waitForSelector("#status:has-text('45 answers')");
  const numbers = Array.from({ length: 45 }, (_, index) => `${index + 1}`);
  assert.deepEqual([await cells(page), await page.textContent(".output")], [numbers, `<${numbers.join("><")}>`]);
  assert.equal(await page.locator("#more").count(), 0);
});

test("Stop keeps the answers so far, and the program still answers", async (t) => {
  const page = await visit(t, linkTo("n(1). n(2).", "n(X) ; repeat, fail"));
  await page.click("#run");
  await page.waitForSelector("td:text('2')");
  await page.click("#stop");
  await page.waitForSelector("#status:has-text('stopped · 2 answers so far')");
  assert.deepEqual([await cells(page), await page.locator("#run:focus").count()], [["1", "2"], 1]);
  await ask(page, "n(X), X > 1");
  assert.deepEqual(await cells(page), ["2"]);
});

test("Stop keeps what the goal has printed", async (t) => {
  const page = await visit(t, linkTo("", "write(één), (true ; write(' twee'), repeat, fail)"));
  await page.click("#run");
  await page.waitForSelector("#status:has-text('Running')");
  await page.waitForSelector(".output:has-text('één')");
  // Nothing on the page shows that the second part is printed, until the goal ends.
  await page.waitForTimeout(500);
  await page.click("#stop");
  await page.waitForSelector("#status:has-text('stopped')");
  assert.equal(await page.textContent(".output"), "één twee");
});

test("a result never stands under another program without saying so", async (t) => {
  const page = await visit(t, linkTo("n(old).", "n(X) ; sleep(2), X = late"));
  await page.click("#run");
  await page.waitForSelector("td:text('old')");
  await page.goto(linkTo("n(new).", "n(X)"));
  await page.waitForSelector("#stop:disabled");
  assert.equal(await page.innerText("#result") + (await page.innerText("#status")), "");
  await ask(page, "n(X)");
  await page.fill(".cm-content", "n(newer).");
  assert.deepEqual([await cells(page), await page.isVisible("#outdated")], [["new"], true]);
});

test("a decision is answered in a form, and a change can be tried", async (t) => {
  const page = await visit(t, linkTo(examples().grant.program));
  await ask(page, "eligible(dara)", "#decide");
  await page.getByLabel("What is the income of dara?").fill("9000");
  await page.getByLabel("owns a home").first().selectOption("no");
  await page.click("text=Decide again");
  await page.waitForSelector(".verdict:has-text('Yes.'):focus");
  await page.click("text=Start over");
  await page.waitForSelector(".verdict:has-text('It depends.')");
  await ask(page, "eligible(eli)", "#decide");
  await page.click("button:text('Try')");
  await page.waitForSelector(".verdict:has-text('Yes.')");
  assert.match(await page.innerText(".supposed"), /income of eli is 30000/);
});

test("on a phone, a refused answer is told at its field, and one answer can be corrected", async (t) => {
  const rules = `:- askable(applied(-)).\n:- askable(income(-)).\n:- askable(city(-)).
    ok :- applied(D), D @>= '2026-03-01', income(I), I < 10000, city(london).`;
  const page = await visit(t, linkTo(rules), { viewport: { width: 360, height: 640 } });
  await ask(page, "ok", "#decide");
  const [applied, income, city] = ["applied", "income", "city"].map((name) => page.locator(".field", { hasText: name }));
  assert.equal(await applied.locator("input").getAttribute("type"), "date");
  await applied.locator("input").fill("2020-01-25");
  await city.locator("input").fill("London");
  await income.locator("input").fill("9k");
  await page.click("text=Decide again");
  await income.getByRole("alert").waitFor();
  const box = await income.getByRole("alert").boundingBox();
  assert.ok(box && box.y >= 0 && box.y + box.height <= 641 && box.x + box.width <= 360, JSON.stringify(box));
  await income.locator("input").fill("£9000");
  await page.click("text=Decide again");
  await page.waitForSelector(".verdict:has-text('No.')");
  await applied.locator("input").fill("2026-03-01");
  await page.click("text=Decide again");
  await page.waitForSelector(".verdict:has-text('Yes.')");
  assert.equal(await city.locator("input").inputValue(), "London");
});

test("messages give hints, and name no tool of the server's", async (t) => {
  const page = await visit(t, linkTo("parent(kai, mia)."));
  await ask(page, 'parent("kai", X)');
  assert.equal(await page.textContent(".hint pre"), "parent(kai, X)");
  for (const goal of ["zebra(X)", "assertz(n(1))", "a :- b", "team:n(X)", "open(x, read, _)"]) {
    await ask(page, goal);
    assert.match(await page.innerText("#result"), /\w/);
    assert.doesNotMatch(await page.innerText("#result"), /`(remember|forget|load|memories|schema)`/);
  }
});

test("a failed download says so, and the next goal tries again", async (t) => {
  const context = await browser.newContext();
  t.after(() => context.close());
  await context.route("**/guest.bin", (route) => route.fulfill({ status: 503 }));
  const page = await context.newPage();
  await page.goto(origin);
  await page.waitForSelector(".error:has-text('could not be downloaded: the server answered 503')");
  await context.unrouteAll();
  await ask(page, "X = 1");
  assert.deepEqual(await cells(page), ["1"]);
});

test("markup in an atom stays text", async (t) => {
  const page = await visit(t, linkTo(":- askable(ok(+)).\ndepends('<img src=x>', b).\ng(X) :- depends(X, _), write(X), ok(X)."));
  for (const button of ["#run", "#explain", "#decide"]) {
    await ask(page, "g('<img src=x>')", button);
    assert.match(await page.innerText("#result"), /<img src=x>/);
    assert.equal(await page.locator("main img").count(), 0);
  }
});

test("the browser gives the answers that the host gives", async (t) => {
  const page = await visit(t, linkTo(""));
  /** @type {import("../../../view/types.js").Reply[]} */
  const replies = await page.evaluate(
    async ([goals, program]) => {
      const packed = (await fetch("guest.bin")).body?.pipeThrough(new DecompressionStream("gzip"));
      const module = await WebAssembly.compile(await new Response(packed).arrayBuffer());
      const [worker, all] = [new Worker("worker.js", { type: "module" }), []];
      for (const goal of goals) {
        worker.postMessage({ module, request: { op: "query", goal, program }, parts: 1 });
        all.push(await new Promise((resolve) => (worker.onmessage = ({ data }) => data.reply && resolve(data.reply))));
      }
      return all;
    },
    /** @type {const} */ ([goals, program]),
  );
  for (const [index, goal] of goals.entries()) {
    const [host, { status, answers, error }] = [hostReply(goal), replies[index]];
    assert.deepEqual([status, answers, error?.kind], [host.status, host.answers, host.error?.kind], goal);
  }
});

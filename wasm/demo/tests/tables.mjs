// Files that are dropped on the playground. The server's reader reads them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { ask, assertAccessible, cells, linkTo, programIn, typeAtEnd, visit } from "./visit.mjs";

/** @param {string} name */
const example = (name) => readFileSync(join(import.meta.dirname, "../../../examples", name));

/** @type {(page: import("./visit.mjs").Page, name: string, content: string | Buffer, shown: string) => Promise<void>} */
async function drop(page, name, content, shown) {
  const dataTransfer = await page.evaluateHandle(({ name, bytes }) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, { name, bytes: [...Buffer.from(content)] });
  await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
  await page.waitForSelector(`.program:has-text("${shown}")`);
}

/** @type {(name: string, content: string | Buffer, goal: string) => string[]} */
function serverAnswers(name, content, goal) {
  const cwd = mkdtempSync(join(tmpdir(), "hornbox-"));
  /** @param {string[]} words */
  const run = (...words) => execFileSync(process.env.HORNBOX ?? "hornbox", [...words, "--json", "--dir", cwd], { cwd, encoding: "utf8", stdio: "pipe" });
  try {
    writeFileSync(join(cwd, name), content);
    run("load", name);
    return JSON.parse(run("query", goal)).answers.flatMap(Object.values);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

const EXPORT = '\ufeffExpenses,,\r\n,,\r\nDay,Who,Amount\r\n31/01/2026,al,£0.10\r\n02/03/2026,"O\'Neil, \\ ).","£1,310.20"\r\nTotal,,"£1,310.30"\r\n';

test("a file gives the answers that it gives on the server, and the reader is fetched only then", async (t) => {
  const page = await visit(t, "about:blank");
  let fetched = 0;
  page.on("request", (request) => (fetched += Number(request.url().endsWith("reader.bin"))));
  await page.goto(linkTo(""));
  await ask(page, "true");
  assert.equal(fetched, 0);
  for (const [name, content, goal, expected] of /** @type {[string, string | Buffer, string, string[]?][]} */ ([
    ["My Costs.csv", EXPORT, "aggregate_all(sum(_A), my_costs{amount: _A}, X) ; my_costs{day: X}", ["1310.3", "'2026-01-31'", "'2026-03-02'"]],
    ["claims.csv", example("claims.csv"), "aggregate_all(sum(_A), (claims{amount: _A}, \\+ missing(_A)), X)", ["1448.7"]],
    ["claim.xlsx", example("travel/claim.xlsx"), "current_predicate(claim/_N), functor(X, claim, _N), limit(5, X)"],
    ["odd.json", '[{"a": 6.02e23, "b": [1.10, {"k": null}], "c": 123456789012345678901.5}, {"a": 2.0}]', "odd(A, B, C)"],
  ])) {
    await drop(page, name, content, ` of ${name.split(".")[0].toLowerCase().replace(" ", "_")}`);
    await ask(page, goal);
    const answers = serverAnswers(name, content, goal);
    assert.deepEqual([await cells(page), answers], [answers, expected ?? answers], name);
  }
  await ask(page, "my_costs{who: al}", "#explain");
  assert.match(await page.innerText("#result"), /My Costs\.csv:4/);
  assert.equal(fetched, 1);
  await assertAccessible(page);
});

test("a table stays apart from the program, through a new version, a reload and a link", async (t) => {
  const page = await visit(t, linkTo("% Mine"));
  await drop(page, "n.csv", "id,n\na,1\nb,2\n", "2 rows of n");
  await typeAtEnd(page, " too\nn(typed, 10).");
  await drop(page, "n.csv", "id,n\na,5\n", "1 row of n");
  await page.reload();
  await page.click("#share");
  const other = await visit(t, await page.inputValue("#link"));
  for (const each of [page, other]) {
    await ask(each, "n{n: X}");
    assert.deepEqual([await cells(each), await programIn(each)], [["5", "10"], "% Mine too\nn(typed, 10)."]);
  }
  await page.click("text=Remove");
  assert.equal(await page.isVisible("#outdated"), true);
  await ask(page, "n(_, X)");
  assert.deepEqual(await cells(page), ["10"]);
});

test("a file that is in doubt answers nothing until its setting is given", async (t) => {
  const page = await visit(t, linkTo("n(typed, 1)."));
  await drop(page, "n.csv", "land,n\nDeutschland,95\na,20\nb,40\nc,35\n", "may be a total");
  await ask(page, "aggregate_all(sum(_N), n(_, _N), X)");
  assert.match(await page.innerText("#result"), /may be a total/);
  await page.selectOption("[name=totals]", "skip");
  await page.click("text=Read again");
  await ask(page, "aggregate_all(sum(_N), n(_, _N), X)");
  assert.deepEqual(await cells(page), ["96"]);
});

test("a Prolog file opens as a program, beside the one that was open", async (t) => {
  const page = await visit(t, linkTo("mine."));
  await drop(page, "Rules.PL", "theirs(é).\r\n", "theirs(é).");
  assert.deepEqual(await page.locator("[label='Your programs'] option").allTextContents(), ["theirs(é).", "mine."]);
});

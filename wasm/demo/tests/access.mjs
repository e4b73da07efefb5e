// On a phone, by keyboard, and to a screen reader.
import assert from "node:assert/strict";
import { test } from "node:test";
import { origin } from "../browser.mjs";
import { examples } from "../site.mjs";
import { ask, assertAccessible, linkTo, visit } from "./visit.mjs";

const PHONE = { viewport: { width: 390, height: 700 } };

/** @type {(page: import("playwright-core").Page, selector: string) => Promise<DOMRect[]>} */
const boxes = (page, selector) => page.$$eval(selector, (all) => all.map((one) => one.getBoundingClientRect().toJSON()));

test("on a phone, deep steps stay wide, values stay whole, and Stop stays in reach", async (t) => {
  const page = await visit(t, linkTo("down(0) :- fail.\ndown(N) :- N > 0, M is N - 1, down(M)."), PHONE);
  await ask(page, "down(11)", "#explain");
  assert.ok((await boxes(page, ".line")).every(({ width }) => width >= 250));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  assert.ok((await boxes(page, "#stop")).every(({ top, bottom }) => top >= 0 && bottom <= 700));
  await ask(page, "A is 7 ** 40, B is 9 ** 40, C is 11 ** 40");
  assert.ok((await boxes(page, "td")).every(({ height }) => height < 40));
});

test("an error is scrolled to and marked, and its caret's line does not wrap", async (t) => {
  const broken = "broken(first_argument, second_argument, third_argument b).";
  const page = await visit(t, linkTo(`${"ok.\n".repeat(200)}${broken}`), PHONE);
  await ask(page, "ok");
  await page.waitForSelector(".cm-lintRange-error");
  assert.equal((await page.locator(".cm-lintRange-error").allTextContents()).join(""), broken);
  assert.deepEqual((await boxes(page, ".error pre")).map(({ height }) => height < 63), [true]);
});

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`the ${colorScheme} page passes an automated accessibility check`, async (t) => {
    const page = await visit(t, origin, { colorScheme });
    await page.waitForSelector("svg .cause");
    await assertAccessible(page);
    await page.goto(linkTo(examples().grant.program));
    for (const [goal, button] of [["eligible(dara)", "#decide"], ["eligible(eli)", "#explain"], ['age(P, A) ; age("eli", A), foo(', "#run"], ["age(P, A)", "#run"]]) {
      await ask(page, goal, button);
      await assertAccessible(page);
    }
  });
}

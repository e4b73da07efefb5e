// A visitor of the playground, with storage of their own.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { browser, origin } from "../browser.mjs";

/** @typedef {import("playwright-core").Page} Page */

/** @type {(program: string, goal?: string) => string} */
export const linkTo = (program, goal = "") => `${origin}/#${new URLSearchParams({ program, goal })}`;

/** @type {(t: import("node:test").TestContext, url?: string, options?: import("playwright-core").BrowserContextOptions) => Promise<Page>} */
export async function visit(t, url = origin, options = {}) {
  const context = await browser.newContext(options);
  t.after(() => context.close());
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** @type {(page: Page, goal: string, button?: string) => Promise<void>} */
export async function ask(page, goal, button = "#run") {
  await page.fill("#goal", goal);
  await page.click(button);
  await page.waitForSelector("#stop:disabled");
}

/** @param {Page} page */
export const cells = (page) => page.locator("td").allTextContents();
/** @param {Page} page */
export const programIn = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");

/** @type {(page: Page, text: string) => Promise<void>} */
export async function typeAtEnd(page, text) {
  await page.press(".cm-content", "Control+End");
  await page.keyboard.insertText(text);
}

/** @param {Page | import("playwright-core").Frame} page */
export async function assertAccessible(page) {
  await page.evaluate(createRequire(import.meta.url)("axe-core").source);
  /** @type {import("axe-core").AxeResults} */
  const { violations } = await page.evaluate("axe.run({ iframes: false, rules: { 'page-has-heading-one': { enabled: top === self } } })");
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
}

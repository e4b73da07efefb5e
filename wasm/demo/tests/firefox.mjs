// The main promises in Firefox, which Playwright cannot drive as Debian builds it. FIREFOX may name the browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { onPath } from "../browser.mjs";
import { examples } from "../site.mjs";
import { linkTo } from "./visit.mjs";

test("Firefox opens a fold, stops a goal, and keeps work", async (t) => {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? onPath("firefox-esr") });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  await page.goto(linkTo(examples().eligibility.program, "eligible(chen)"));
  await page.click("#explain");
  await (await page.waitForSelector(".line button"))?.click();
  await page.waitForSelector("summary:focus");
  assert.equal(await page.$eval(".verdict", (verdict) => verdict.textContent), "false eligible(chen)");

  await page.goto(linkTo("n(1).", "n(X) ; repeat, fail"));
  await page.waitForSelector("#result:empty");
  await page.click("#run");
  await page.waitForSelector("td");
  await page.click("#stop");
  await page.waitForSelector("#status .stopped");
  assert.equal(await page.$eval("td", (cell) => cell.textContent), "1");

  await page.type(".cm-content", "mine. ");
  await page.reload();
  assert.match(await page.$eval(".cm-content", (content) => content.textContent), /mine\./);
});

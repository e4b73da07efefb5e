// The playground never loses work.
import assert from "node:assert/strict";
import { test } from "node:test";
import { origin } from "../browser.mjs";
import { linkTo, programIn, typeAtEnd, visit } from "./visit.mjs";

/** @param {import("playwright-core").Page} page */
const titles = (page) => page.locator("[label='Your programs'] option").allTextContents();

test("edits after Copy link survive a reload, and Undo cannot empty the editor", async (t) => {
  const page = await visit(t, linkTo("n(é).", "n(X)"));
  await page.click("#share");
  const link = await page.inputValue("#link");
  await typeAtEnd(page, " n(2).");
  await page.reload();
  await page.press(".cm-content", "Control+z");
  assert.equal(await programIn(page), "n(é). n(2).");
  const other = await visit(t, link);
  assert.deepEqual([await programIn(other), await other.inputValue("#goal")], ["n(é).", "n(X)"]);
});

test("a link that was cut short does not open as a shorter program", async (t) => {
  const page = await visit(t, linkTo("mine. banned(al)."));
  await page.click("#share");
  const other = await visit(t, (await page.inputValue("#link")).replace(/banned.*/, ""));
  await other.waitForSelector("#notice:has-text('cut short')");
  assert.deepEqual(await titles(other), []);
});

test("a link or an example opens beside the user's program", async (t) => {
  const page = await visit(t, linkTo("mine."));
  const other = await page.context().newPage();
  await other.goto(linkTo("theirs."));
  await page.reload();
  assert.equal(await programIn(page), "mine.");
  await page.press("#documents", "ArrowDown");
  await page.press(".cm-content", "Control+z");
  await typeAtEnd(page, "more.");
  assert.deepEqual((await titles(page)).map((title) => title.slice(0, 9)), ["An outage", "theirs.", "mine."]);
  await page.selectOption("#documents", "outage");
  assert.doesNotMatch(await programIn(page), /more\./);
});

test("two tabs on one program keep each other's edits", async (t) => {
  const page = await visit(t, linkTo("a."));
  const other = await page.context().newPage();
  await other.goto(origin);
  await typeAtEnd(page, " b.");
  await other.fill("#goal", "a");
  await other.waitForSelector(".cm-line:text('b.')");
  await other.press(".cm-content", "Control+z");
  await typeAtEnd(other, " c.");
  await page.reload();
  assert.equal(await programIn(page), "a. b. c.");
});

test("an edit on top of text that this tab has not seen becomes a program of its own", async (t) => {
  const page = await visit(t, linkTo("a."));
  // A tab is not told of its own writes, so this stands for one whose event has not come yet.
  await page.evaluate(() => localStorage.setItem(`hornbox.program.${localStorage.getItem("hornbox.current")}`, "a. b."));
  await typeAtEnd(page, " c.");
  assert.deepEqual(await titles(page), ["a. c.", "a. b."]);
});

test("the one program of the released page is kept", async (t) => {
  const localStorage = [{ name: "hornbox", value: "program=old.&goal=old" }];
  const page = await visit(t, origin, { storageState: { cookies: [], origins: [{ origin, localStorage }] } });
  await page.reload();
  assert.deepEqual([await programIn(page), await page.inputValue("#goal"), await titles(page)], ["old.", "old", ["old."]]);
});

test("a full storage is reported, and the text is not left without a question", async (t) => {
  const page = await visit(t, linkTo("a."));
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });
  await typeAtEnd(page, " b.");
  assert.match(await page.innerText("#notice"), /will not save/);
  // Playwright answers no to a question.
  await page.selectOption("#documents", "family");
  assert.equal(await programIn(page), "a. b.");
});

test("a link survives a chat that drops its last dot, and one that is too long is not made", async (t) => {
  const page = await visit(t, linkTo("a."));
  await page.click("#share");
  assert.match(await page.inputValue("#link"), /\w$/);
  await page.setInputFiles("#file", { name: "long.pl", mimeType: "text/plain", buffer: Buffer.from("% ééééééééé\n".repeat(20_000)) });
  await page.waitForSelector(".cm-line:has-text('ééé')");
  await page.click("#share");
  assert.match(await page.innerText("#notice"), /^This is too long/);
});

test("opening a link again keeps the goal that was written for it", async (t) => {
  const page = await visit(t, linkTo("n(1).", "n(X)"));
  await page.fill("#goal", "n(2)");
  await page.goto(linkTo("n(1).", "n(X)"));
  await page.waitForSelector("text=Your goal is kept");
  assert.equal(await page.inputValue("#goal"), "n(2)");
  await page.click("text=Use it");
  assert.equal(await page.inputValue("#goal"), "n(X)");
});

test("programs that start alike are told apart", async (t) => {
  const page = await visit(t, linkTo("% Mine\na."));
  await page.goto(linkTo("% Mine\nb."));
  await page.waitForSelector(".cm-line:text('b.')");
  assert.equal(new Set(await titles(page)).size, 2);
});

test("the first goal can be read whole in a window 1280 pixels wide", async (t) => {
  const page = await visit(t, origin, { viewport: { width: 1280, height: 720 } });
  await page.waitForSelector(".verdict");
  assert.equal(await page.$eval("#goal", (goal) => goal.scrollWidth <= goal.clientWidth), true);
});

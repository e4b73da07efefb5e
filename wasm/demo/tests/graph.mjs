// The picture of depends/2.
import assert from "node:assert/strict";
import { test } from "node:test";
import { examples } from "../site.mjs";
import { ask, cells, linkTo, typeAtEnd, visit } from "./visit.mjs";

test("the graph has every edge and whole names, and goes when the program changes", async (t) => {
  const long = "a_service_with_a_very_long_name_that_goes_on_and_on";
  const chain = Array.from({ length: 50 }, (_, number) => `  depends(s${number}, s${number + 1}).`);
  const page = await visit(t, linkTo([...chain, `  depends(s50, s0). depends(s0, ${long}).`, `error(${long}, http(500)).`].join("\n")));
  await ask(page, "true");
  assert.equal(await page.textContent("svg .cause"), `${long}http(500)`);
  assert.deepEqual([await page.locator("svg g").count(), await page.locator("polyline").count()], [52, 52]);
  const [box, name] = await Promise.all(["rect", "text"].map((part) => page.locator(`.cause ${part}`).first().boundingBox()));
  assert.ok(box && name && name.width < box.width);
  await typeAtEnd(page, " broken(");
  assert.equal(await page.isVisible("#graph"), false);
  await ask(page, "true");
  assert.deepEqual([await page.isVisible(".note.error"), await page.isVisible("#graph")], [true, false]);
});

test("the graph fills what the example's goal finds, in a cycle too, whatever else is called root_cause", async (t) => {
  const program = examples().outage.program.replace("depends(search, index).", "$& depends(postgres, orders). root_cause(_, _, _).");
  const page = await visit(t, linkTo(program));
  await ask(page, "cause(storefront, Root, _)");
  await page.waitForSelector("svg");
  const filled = await page.locator(".cause text:not(.symptom)").allTextContents();
  assert.deepEqual([filled.sort(), (await cells(page)).sort()], [["orders", "postgres"], ["orders", "postgres"]]);
});

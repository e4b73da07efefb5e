// The component under jco, a runtime that shares no code with Wasmtime's. HORNBOX names the binary.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { goals, hostReply, program } from "./differential/cases.mjs";

// Inside the repository, so that the output finds jco's WASI shim.
const folder = join(import.meta.dirname, "../target/jco");
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
const file = join(folder, "prolog.wasm");
execFileSync(`${process.env.HORNBOX}`, ["guest", "--component", file]);
execFileSync("jco", ["transpile", "--quiet", "--bindgen-enable-wasm-exnref", "--out-dir", folder, file]);
const prolog = await import(pathToFileURL(join(folder, "prolog.js")).href);

/** @type {(goal: string) => any} */
function ask(goal) {
  try {
    const { status, answers } = prolog.query(goal, program);
    /** @type {(answer: {bindings: {name: string, value: string}[]}) => string | undefined} */
    const value = ({ bindings }) => bindings.find(({ name }) => name === "X")?.value;
    return [status, answers.map(value)];
  } catch (thrown) {
    return /** @type {{payload?: object}} */ (thrown).payload ?? thrown;
  }
}

test("jco gives the answers that the host gives", () => {
  for (const goal of goals) {
    const { status, answers, error, hints = [] } = hostReply(goal);
    const lines = hints.map((hint) => `Hint (${hint.place}): ${hint.cause}\n    ${hint.fix}`);
    const expected = error ? { kind: error.kind, message: [error.message, ...lines].join("\n") } : [status, answers.map(({ X }) => X)];
    assert.deepEqual(ask(goal), expected, goal);
  }
});

test("an endless loop ends at the time limit, and the instance still explains", () => {
  assert.equal(ask("repeat, fail").kind, "time_limit");
  assert.match(prolog.explain("wet", "wet :- rain. rain.").explanation, /✓ wet\b[^]*✓ rain/);
});

test("a decision is open until its question is answered", () => {
  const policy = ":- askable(rain). wet :- rain.";
  const { outcome, details } = prolog.decide("wet", policy);
  assert.deepEqual([outcome, JSON.parse(details).ask[0].goal], ["open", "rain"]);
  assert.equal(prolog.decide("wet", `${policy} rain.`).outcome, "yes");
});

test("decimals are exact where the program says so, even in its last line", () => {
  /** @type {(rules: string) => string} */
  const sum = (rules) => prolog.query("fee(_Fee), X is _Fee + 0.2", rules).answers[0].bindings[0].value;
  assert.equal(sum("fee(0.1).\n:- decimals(exact)."), "0.3");
  assert.equal(sum("fee(0.1)."), "0.30000000000000004");
});

// The goals that every form of the guest must agree on. HORNBOX names the binary.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const read = (/** @type {string} */ name) => readFileSync(join(import.meta.dirname, name), "utf8");

export const program = read("program.pl");
export const goals = read("goals.txt").split("\n").filter((line) => /^[^%]/.test(line));

/**
 * @param {string} goal
 * @returns {{status: string, answers: Record<string, string>[], hints?: Record<string, string>[],
 *            error?: {kind: string, message: string}}}
 */
export function hostReply(goal) {
  const folder = join(tmpdir(), "hornbox-no-project");
  mkdirSync(folder, { recursive: true });
  const words = ["--dir", folder, "query", "--json", "--program", "-", "--", goal];
  const { stdout } = spawnSync(`${process.env.HORNBOX}`, words, { input: program, encoding: "utf8" });
  return { answers: [], ...JSON.parse(stdout) };
}

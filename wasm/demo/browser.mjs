// The built playground on loopback, and a headless Chromium to open it with. CHROMIUM may name the browser.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { build, dist } from "./site.mjs";

/** @param {string} name */
export const onPath = (name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)).find(existsSync);
const bundler = await build();

export const origin = `http://127.0.0.1:${(await bundler.serve({ servedir: dist, host: "127.0.0.1" })).port}`;
export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium") });
export const close = () => Promise.all([browser.close(), bundler.dispose()]);

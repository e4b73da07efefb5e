// One process for all, since they share a build and a browser. HORNBOX names the binary.
import { after } from "node:test";
import { close } from "../browser.mjs";
import "./results.mjs";
import "./tables.mjs";
import "./work.mjs";
import "./graph.mjs";
import "./access.mjs";
import "./firefox.mjs";
import "./app.mjs";

after(close);

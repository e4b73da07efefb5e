import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "**/node_modules/", "wasm/demo/dist/"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser, EXAMPLES: "readonly", GUEST_BYTES: "readonly" } } },
];

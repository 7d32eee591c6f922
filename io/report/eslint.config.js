import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] } },
  { files: ["assets/script/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["*.js", "browser/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];

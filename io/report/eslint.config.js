import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] } },
  { files: ["assets/script/*.js", "joined.js"], languageOptions: { globals: globals.browser } },
  // The page's scripts share their top-level names, so those are checked once the files are joined.
  { files: ["assets/script/*.js"], rules: { "no-undef": "off", "no-unused-vars": "off" } },
  { files: ["browser/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];

import js from "@eslint/js";
import globals from "globals";

const PAGE = "src/redproof/report/page/assets/**";

export default [
  js.configs.recommended,
  { files: [PAGE], languageOptions: { globals: globals.browser } },
  { ignores: [PAGE], languageOptions: { globals: globals.node } }, // the runners' reporters
];

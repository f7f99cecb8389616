// Paths start at the repository's root, where `npm run lint` runs.
import js from "@eslint/js";
import globals from "globals";

export default [
  {
    // A page that is opened from disk can't load modules, so each script says which globals it uses and makes.
    files: ["crates/cli/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: js.configs.recommended.rules,
  },
  {
    // The tests hand functions to a page, where the programs under test keep their state in globals.
    files: ["tests/browser/**/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, demo: "readonly", probe: "readonly" } },
    rules: js.configs.recommended.rules,
  },
];

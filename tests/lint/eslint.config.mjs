import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      "eqeqeq": ["error", "smart"],
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-implied-eval": "error",
    },
  },
  {
    // These files share one scope. tsc sees them all, and so is the one to find undefined names.
    files: ["daemon/page/script/*.js", "daemon/engine/bidi/*.js", "daemon/commands/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-undef": "off",
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
    },
  },
  { files: ["daemon/frontend/viewer/*.js"], rules: { "no-undef": "off" } }, // as above, tsc finds them
  { ignores: ["tests/pages/"] },
];

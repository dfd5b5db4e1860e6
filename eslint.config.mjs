import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const forbidImports = (...patterns) => ({
  "@typescript-eslint/no-restricted-imports": ["error", { patterns }],
});
const vscode = { group: ["vscode"], message: "Only extension/ knows the editor." };
const workerCode = {
  regex: "/server/(?!(protocol|units)$)",
  message: "The worker computes results: ask it through server/protocol.",
};
const frontEnds = { regex: "/(extension|webview)/", message: "Share types through server/protocol." };
const concreteBackends = {
  regex: "/backends/(ollama|openai|embedded)",
  message: "Use the Backend interface, or backends/connect.",
};

export default defineConfig(
  { ignores: ["dist", ".cache", ".unlost"] },
  js.configs.recommended,
  {
    files: ["{extension,server,webview}/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": "off",
      "max-lines": ["error", 400],
    },
  },
  {
    files: ["test/**/*.ts", "*.{mjs,mts}"],
    extends: [typescript.configs.recommended],
    rules: { "no-undef": "off" },
  },
  { files: ["server/**/*.ts"], rules: forbidImports(vscode, frontEnds, concreteBackends) },
  // Only the engine can train, and the doctor looks at what each kind needs.
  { files: ["server/{training,doctor}/**/*.ts"], rules: forbidImports(vscode, frontEnds) },
  { files: ["extension/**/*.ts"], rules: forbidImports(workerCode, frontEnds) },
  {
    files: ["extension/**/*.ts"],
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "CallExpression[callee.name=/Sync$/]", message: "The extension host never blocks." },
      ],
    },
  },
  {
    files: ["webview/**/*.{ts,tsx}"],
    rules: {
      ...forbidImports(vscode, workerCode, frontEnds, {
        group: ["node:*"],
        message: "The webview reads no files.",
      }),
      "no-restricted-globals": ["error", "fetch", "XMLHttpRequest", "WebSocket"],
    },
  },
);

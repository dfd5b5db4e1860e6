import { defineConfig } from "vitest/config";

const minutes = 60_000;

/** Real models and editors want every core, and their first start downloads them. */
const heavy = (name: string, globalSetup: string[] = []) => ({
  test: {
    name,
    globalSetup,
    include: [`test/${name}/**/*.test.ts`],
    fileParallelism: false,
    testTimeout: 5 * minutes,
    hookTimeout: 20 * minutes,
  },
});

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.{ts,tsx}"], testTimeout: minutes } },
      heavy("integration"),
      heavy("editor", ["test/editor/package.ts"]),
    ],
  },
});

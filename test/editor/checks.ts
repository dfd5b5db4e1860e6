import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { afterEach, expect } from "vitest";
import type { Editor } from "./editor";

export const textOf = (locator: Locator, timeout = 30_000) =>
  expect.poll(() => locator.allInnerTexts().then(String), { timeout });

export const countOf = (locator: Locator) => expect.poll(() => locator.count(), { timeout: 30_000 });

export function screenshotFailures(editor: () => Editor) {
  afterEach(async ({ task }) => {
    if (task.result?.state !== "fail") return;
    const folder = join(import.meta.dirname, "../../.cache/editor-failures");
    await mkdir(folder, { recursive: true });
    await editor().page.screenshot({ path: join(folder, `${task.name.replace(/\W+/g, "-")}.png`) });
  });
}

import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import axe from "axe-core";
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

/** axe-core finds nothing serious on the page that is in view. */
export async function expectAccessible({ report }: Editor) {
  const frame = (await (await report.frame.locator("main").elementHandle())!.ownerFrame())!;
  await frame.evaluate(axe.source);
  const { violations } = await frame.evaluate<axe.AxeResults>(
    `axe.run({ resultTypes: ["violations"], preload: false })`,
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    ),
  ).toEqual([]);
}

// From a click to what it opens on the screen, in the packaged extension. No file has been read before its click.
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator } from "playwright-core";
import { assistant, user } from "../../server/conversation/messages";
import { asLines } from "../../server/jsonl";
import { InspectorPage } from "../editor/inspector";
import { launchEditor } from "../editor/launch";
import { timed } from "./timing";

const ROUNDS = [1, 2, 3];

/** About 200 characters from the user and 1,100 of Markdown from the model. */
const turn = (number: number) => [
  user(`Question ${number}. ${"Please also take this into account. ".repeat(5)}`),
  assistant(
    [
      `### Answer ${number}`,
      "Here is what I **would** do, with `some code` and a few more words. ".repeat(8),
      "- a point that is worth making\n".repeat(8),
      `\`\`\`python\n${"total = sum(item.price for item in order)\n".repeat(7)}\`\`\``,
    ].join("\n\n"),
  ),
];

const chat = (id: string, turns: number) => ({
  id,
  title: id,
  messages: Array.from({ length: turns }, (_, index) => turn(index + 1)).flat(),
});

export default async function inspector() {
  const many = asLines(
    Array.from({ length: 10_000 }, (_, index) =>
      index === 1 ? chat("long", 500) : chat(`chat ${index}`, 5),
    ),
  );
  const { editor, close } = await launchEditor({
    files: Object.fromEntries(ROUNDS.map((round) => [`round-${round}.chats.jsonl`, many])),
    settings: {},
    env: {},
  });
  try {
    const page = new InspectorPage(editor.report.frame);
    await editor.openSidebar();
    // Some five seconds after the editor starts, a page can take two seconds longer to load.
    await sleep(12_000);
    const rows = [];
    for (const round of ROUNDS) {
      const file = editor.page.getByRole("treeitem", { name: `round-${round}` });
      await file.hover();
      const [list] = await timed(async () => {
        await file.click();
        await shown(page.frame.locator(".tally", { hasText: "10,000 chats" }));
      });
      await page.turns.first().waitFor();
      const [long] = await timed(async () => {
        await page.frame.locator("#chat-1").click();
        await shown(page.frame.locator("#message-999"));
      });
      const [label] = await timed(async () => {
        await editor.page.keyboard.press("1");
        await shown(page.annotations);
      });
      rows.push({
        round,
        MB: Math.round(many.length / 1e6),
        "10,000 chats": list,
        "500 turns": long,
        "label it": label,
      });
      await editor.closeTabs();
    }
    return rows;
  } finally {
    await close();
  }
}

/** Playwright's own waiting looks less and less often, which would add up to half a second. */
async function shown(locator: Locator) {
  const deadline = performance.now() + 30_000;
  while (!(await locator.count().catch(() => 0))) {
    if (performance.now() > deadline) throw new Error(`${locator} did not appear.`);
    await sleep(20);
  }
  await locator.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
}

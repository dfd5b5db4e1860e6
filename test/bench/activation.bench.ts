// The packaged extension in a real editor, by that editor's own figure: loading its code, and running `activate`.
import { median } from "simple-statistics";
import { asLines } from "../../server/jsonl";
import { launchEditor } from "../editor/launch";
import { sums } from "../support/sums";
import { sized, verdict } from "./timing";

const WINDOWS = Number(sized("WINDOWS", 3));
const TARGET_MS = 100;

export default async function activation() {
  const files = { "sums.tasks.jsonl": asLines(sums(100)) };
  const { editor, close } = await launchEditor({ files, settings: {}, env: {} });
  try {
    const times = [];
    for (let window = 1; window <= WINDOWS; window++) {
      if (window > 1) await editor.page.reload();
      await editor.page.locator(".statusbar-item", { hasText: "SmolLM2" }).waitFor({ timeout: 60_000 });
      await editor.command("Developer: Show Running Extensions");
      const row = editor.page.locator(".runtime-extensions-editor .extension", { hasText: "Unlost" });
      const figure = await row.getByText(/Activation: \d+ms/).innerText();
      console.log(`Window ${window}: ${figure}`);
      times.push(Number(/\d+/.exec(figure)));
    }
    console.log(`Median ${median(times)} ms, target ${TARGET_MS} ms: ${verdict(median(times) <= TARGET_MS)}`);
  } finally {
    await close();
  }
}

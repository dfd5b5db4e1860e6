// What a user waits for besides the model, at a usual size and at ten and a hundred times that.
import { join } from "node:path";
import { settingsSchema } from "../../server/runs/format";
import { runWith } from "../../server/runs/run";
import { loadTasks } from "../../server/runs/experiment";
import { unlost } from "../support/cli";
import { instant, peakOf, TELL_PEAK } from "./instant";
import { timed } from "./timing";

export default async function scale(folder: string) {
  const rows = [];
  for (const count of [100, 1000, 10_000]) {
    const [tasks, out] = [join(folder, `${count}.tasks.jsonl`), join(folder, `${count}`)];
    const [generate] = await timed(() => unlost(["generate", "mixed", "--count", count, "--out", tasks]));
    const [check] = await timed(() => unlost(["check", tasks]));
    const setup = { source: "bench", tasks: await loadTasks(tasks), settings: settingsSchema.parse({}) };
    const signal = new AbortController().signal;
    const play = () => runWith({ model: instant, helper: instant }, setup, out, {}, { signal });
    const [run] = await timed(play);
    const [resume] = await timed(play);
    const [report, { stderr }] = await timed(() => unlost(["report", out], { NODE_OPTIONS: TELL_PEAK }));
    rows.push({
      tasks: count,
      conversations: count * 12,
      generate,
      check,
      "run, less the model": run,
      resume,
      report,
      "report's peak MB": peakOf(stderr),
      "peak MB": Math.round(process.resourceUsage().maxRSS / 1024),
    });
  }
  return rows;
}

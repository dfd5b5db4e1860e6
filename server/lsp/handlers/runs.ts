import { join } from "node:path";
import { listModels } from "../../backends/connect";
import { BENCHMARK_FILE } from "../../benchmark/source";
import { folderName, runsFolder, timestamp } from "../../paths";
import type { RunCalls, RunProgress } from "../../protocol";
import type { RunHooks } from "../../runs/execute";
import { setUp, tagsOf } from "../../runs/experiment";
import { RunFolder } from "../../runs/folder";
import { runLibrary } from "../../runs/library";
import { isLog } from "../../runs/open";
import { plan } from "../../runs/plan";
import { regrade } from "../../runs/regrade";
import { resumeRun, startRun } from "../../runs/run";
import { throttle } from "../../throttle";
import { type Handlers, type Notify, PROGRESS_MS } from "./handler";

export function runHandlers(notify: Notify): Handlers<RunCalls> {
  const runs = runLibrary();

  const reportingAs =
    (event: "runs/progress" | "benchmark/progress") =>
    async <T>(folder: string, signal: AbortSignal, run: (hooks: RunHooks) => Promise<T>) => {
      const updates = throttle(PROGRESS_MS, (progress: RunProgress) => notify(event, { folder, progress }));
      try {
        return await run({
          signal,
          onProgress: updates.push,
          onText: (text) => notify("runs/text", { folder, text }),
        });
      } finally {
        updates.flush();
      }
    };
  const [playing, working] = [reportingAs("runs/progress"), reportingAs("benchmark/progress")];

  return {
    "models/list": ({ kind, access }) => listModels(kind, access),
    "runs/plan": async ({ experiment, workspace }) => {
      const setup = await setUp(experiment);
      const folder = join(runsFolder(workspace), folderName(setup.source, setup.settings.model, timestamp()));
      return {
        ...plan(setup.tasks, setup.settings),
        folder,
        tags: [...new Set(setup.tasks.flatMap(tagsOf))],
      };
    },
    "runs/start": ({ experiment, folder, execution }, signal) =>
      playing(folder, signal, async (hooks) => startRun(await setUp(experiment), folder, execution, hooks)),
    "runs/resume": ({ folder, execution }, signal) =>
      playing(folder, signal, (hooks) => resumeRun(folder, execution, hooks)),
    "runs/list": ({ workspace }) => runs.list(runsFolder(workspace)),
    "runs/report": async ({ folder }) =>
      RunFolder.exists(folder) || isLog(folder) ? (await runs.open(folder)).report() : null,
    "runs/regrade": (request, signal) => working(request.folder, signal, (hooks) => regrade(request, hooks)),
    "benchmark/download": (request, signal) =>
      working(request.workspace, signal, async ({ onProgress }) => {
        const { downloadBenchmark } = await import("../../benchmark/download");
        return downloadBenchmark(join(request.workspace, BENCHMARK_FILE), {
          ...request,
          signal,
          onProgress: (step) => onProgress?.({ phase: "preparing", ...step }),
        });
      }),
    "runs/conversations": async ({ folder, task }) => (await runs.open(folder)).conversations(task),
  };
}

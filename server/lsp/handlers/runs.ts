import { join } from "node:path";
import { listModels } from "../../backends/connect";
import { folderName, runsFolder, timestamp } from "../../paths";
import type { RunCalls, RunEnding, RunProgress } from "../../protocol";
import type { RunHooks } from "../../runs/execute";
import { setUp } from "../../runs/experiment";
import { RunFolder } from "../../runs/folder";
import { runLibrary } from "../../runs/library";
import { plan } from "../../runs/plan";
import { resumeRun, startRun } from "../../runs/run";
import { throttle } from "../../throttle";
import { type Handlers, type Notify, PROGRESS_MS } from "./handler";

export function runHandlers(notify: Notify): Handlers<RunCalls> {
  const runs = runLibrary();

  const reporting = async (
    folder: string,
    signal: AbortSignal,
    run: (hooks: RunHooks) => Promise<RunEnding>,
  ) => {
    const updates = throttle(PROGRESS_MS, (progress: RunProgress) =>
      notify("runs/progress", { folder, progress }),
    );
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

  return {
    "models/list": ({ kind, access }) => listModels(kind, access),
    "runs/plan": async ({ experiment, workspace }) => {
      const setup = await setUp(experiment);
      const folder = join(runsFolder(workspace), folderName(setup.source, setup.settings.model, timestamp()));
      return { ...plan(setup.tasks, setup.settings), folder };
    },
    "runs/start": ({ experiment, folder, execution }, signal) =>
      reporting(folder, signal, async (hooks) => startRun(await setUp(experiment), folder, execution, hooks)),
    "runs/resume": ({ folder, execution }, signal) =>
      reporting(folder, signal, (hooks) => resumeRun(folder, execution, hooks)),
    "runs/list": ({ workspace }) => runs.list(runsFolder(workspace)),
    "runs/report": async ({ folder }) =>
      RunFolder.exists(folder) ? (await runs.open(folder)).report() : null,
    "runs/conversations": async ({ folder, task }) => (await runs.open(folder)).conversations(task),
  };
}

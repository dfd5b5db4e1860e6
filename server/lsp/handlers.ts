import { join } from "node:path";
import type { Preparation } from "../backends/backend";
import { listModels } from "../backends/connect";
import { folderName, jobsFolder, runsFolder } from "../paths";
import type { Answer, Calls, Events, Params, RunEnding, RunProgress } from "../protocol";
import type { RunHooks } from "../runs/execute";
import { setUp } from "../runs/experiment";
import { RunFolder } from "../runs/folder";
import { runLibrary } from "../runs/library";
import { plan } from "../runs/plan";
import { resumeRun, startRun } from "../runs/run";
import { families, generateTasks } from "../tasks/generate";
import { readTaskFile } from "../tasks/read";
import { writeTaskFile } from "../tasks/write";
import { throttle } from "../throttle";
import { exportJob } from "../training/export/job";
import { launch } from "../training/launch";
import { jobLibrary } from "../training/library";
import { createJob, planJob, setUpJob } from "../training/plan";
import { suggestSources } from "../training/sources";

type Handlers = {
  [Method in keyof Calls]: (
    params: Params<Method>,
    signal: AbortSignal,
  ) => Answer<Method> | Promise<Answer<Method>>;
};
type Notify = <Event extends keyof Events>(event: Event, params: Events[Event]) => void;

const PROGRESS_MS = 200;

const timestamp = (): string =>
  new Date()
    .toISOString()
    .replace(/\D/g, "")
    .replace(/^\d{8}/, "$&-");

export function createHandlers(notify: Notify): Handlers {
  const runs = runLibrary();
  const jobs = jobLibrary();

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

  const preparing = (request: Events["jobs/progress"]["request"], signal: AbortSignal) => ({
    signal,
    onProgress: throttle(PROGRESS_MS, (progress: Preparation) =>
      notify("jobs/progress", { request, progress }),
    ).push,
  });

  return {
    "tasks/outline": async ({ path, text }) => {
      const { entries, problems } = await readTaskFile(path, text);
      const tasks = entries.map(({ task: { id, shards }, line }) => ({
        id,
        line,
        intent: shards[0] ?? "",
        turns: shards.length,
      }));
      return { tasks, problems };
    },
    "tasks/families": () => families,
    "tasks/generate": ({ out, overwrite, ...recipe }) => writeTaskFile(out, generateTasks(recipe), overwrite),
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
    "models/sources": ({ model, access }) => suggestSources(model, access),
    "jobs/plan": async ({ fineTune, workspace, access }, signal) => {
      const options = { ...access, ...preparing("jobs/plan", signal) };
      const setup = await setUpJob(fineTune, options);
      const folder = join(jobsFolder(workspace), folderName(setup.source, setup.choices.model, timestamp()));
      return { ...(await planJob(setup, folder, options)).plan, folder };
    },
    "jobs/start": async ({ fineTune, folder, access }, signal) => {
      const options = { ...access, ...preparing("jobs/start", signal) };
      const setup = await setUpJob(fineTune, options);
      const { job } = await planJob(setup, folder, options);
      await launch(await createJob(job, setup, folder, signal), access);
      return null;
    },
    "jobs/resume": async ({ folder, access }) => launch(await jobs.open(folder), access).then(() => null),
    "jobs/stop": async ({ folder }) => (await jobs.open(folder)).requestStop().then(() => null),
    "jobs/list": ({ workspace }) => jobs.list(jobsFolder(workspace)),
    "jobs/dashboard": async ({ folder }) => (await jobs.open(folder)).dashboard(),
    "jobs/export": async ({ folder, ...request }, signal) =>
      exportJob(await jobs.open(folder), request, preparing("jobs/export", signal)),
  };
}

import { join } from "node:path";
import type { Preparation } from "../../backends/backend";
import { folderName, jobsFolder, timestamp } from "../../paths";
import type { Events, JobCalls } from "../../protocol";
import { throttle } from "../../throttle";
import { exportJob } from "../../training/export/job";
import { launch } from "../../training/launch";
import { jobLibrary } from "../../training/library";
import { createJob, planJob, setUpJob } from "../../training/plan";
import { suggestSources } from "../../training/sources";
import { type Handlers, type Notify, PROGRESS_MS } from "./handler";

export function jobHandlers(notify: Notify): Handlers<JobCalls> {
  const jobs = jobLibrary();

  const preparing = (request: Events["jobs/progress"]["request"], signal: AbortSignal) => ({
    signal,
    onProgress: throttle(PROGRESS_MS, (progress: Preparation) =>
      notify("jobs/progress", { request, progress }),
    ).push,
  });

  return {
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

import { join } from "node:path";
import type { Preparation } from "../../backends/backend";
import { ablationsFolder, folderName, jobsFolder, timestamp } from "../../paths";
import type { Events, JobCalls } from "../../protocol";
import { throttle } from "../../throttle";
import { AblationFolder, ablationLibrary } from "../../training/ablation/folder";
import { createAblation, planAblation, setUpAblation } from "../../training/ablation/plan";
import { ablationResults } from "../../training/ablation/results";
import { summarise } from "../../training/ablation/summary";
import { objectionTo, PAPERS_ABLATIONS } from "../../training/ablation/variants";
import { exportJob } from "../../training/export/job";
import { launch } from "../../training/launch";
import { jobLibrary } from "../../training/library";
import { createJob, planJob, setUpJob } from "../../training/plan";
import { suggestSources } from "../../training/sources";
import { requestStop } from "../../training/stoppable";
import { type Handlers, type Notify, PROGRESS_MS } from "./handler";

export function jobHandlers(notify: Notify): Handlers<JobCalls> {
  const jobs = jobLibrary();
  const ablations = ablationLibrary();
  const resumable = (folder: string) => (AblationFolder.exists(folder) ? ablations : jobs).open(folder);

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
    "jobs/resume": async ({ folder, access }) => launch(await resumable(folder), access).then(() => null),
    "jobs/stop": async ({ folder }) => requestStop((await resumable(folder)).path).then(() => null),
    "jobs/list": ({ workspace }) => jobs.list(jobsFolder(workspace)),
    "jobs/dashboard": async ({ folder }) => (await jobs.open(folder)).dashboard(),
    "jobs/export": async ({ folder, ...request }, signal) =>
      exportJob(await jobs.open(folder), request, preparing("jobs/export", signal)),
    "ablations/variants": () =>
      Object.entries(PAPERS_ABLATIONS).map(([name, { description }]) => ({ name, description })),
    "ablations/objection": ({ variant }) => objectionTo(variant),
    "ablations/plan": async ({ request, workspace, access }, signal) => {
      const options = { ...access, ...preparing("ablations/plan", signal) };
      const setup = await setUpAblation(request, options);
      const { source, choices } = setup.baseline;
      const folder = join(ablationsFolder(workspace), folderName(source, choices.model, timestamp()));
      return { ...(await planAblation(setup, folder, options)).plan, folder };
    },
    "ablations/start": async ({ request, folder, access }, signal) => {
      const options = { ...access, ...preparing("ablations/start", signal) };
      const setup = await setUpAblation(request, options);
      const { jobs } = await planAblation(setup, folder, options);
      await launch(await createAblation(setup, jobs, folder, signal), access);
      return null;
    },
    "ablations/list": ({ workspace }) => ablations.list(ablationsFolder(workspace)),
    "ablations/report": async ({ folder }) => {
      const ablation = await ablations.open(folder);
      const status = await ablation.status();
      return { ...status, summary: summarise(status, await ablationResults(ablation)) };
    },
  };
}

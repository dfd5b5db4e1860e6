// Turns what a user asked for into a search, or refuses before any model is touched.
import { dirname, join } from "node:path";
import { sum } from "simple-statistics";
import { Failure } from "../../failure";
import { locateKeptDatabases } from "../../grading/databases";
import type { FixPlan, FixRequest } from "../../protocol";
import { setUp } from "../../runs/experiment";
import { RunFolder } from "../../runs/folder";
import { plan } from "../../runs/plan";
import type { JobFolder } from "../../training/folder";
import { FixFolder } from "./folder";
import { FIX_FORMAT, type FixManifest } from "./format";
import { BASELINE, chooseRemedies } from "./remedies";
import { CONFIRMATION, divide } from "./search";

/** `place` names the folder, once the search is known. Nothing is written. */
export async function setUpFix(
  request: FixRequest,
  place: (search: Pick<FixFolder, "manifest" | "tasks">) => string,
): Promise<FixFolder> {
  const remedies = await chooseRemedies(request.remedies, request.prompts);
  const { experiment } = request;
  const {
    source,
    settings,
    tasks: all,
  } = await setUp({
    ...experiment,
    // A snippet can repeat only the turns as they were written.
    settings: { ...experiment.settings, views: [BASELINE.view], protocol: "final" },
  });
  // A fine-tune's test tasks come from a run, which keeps its own databases.
  const home = dirname(experiment.tasks);
  if (RunFolder.exists(home)) await locateKeptDatabases(home, all);
  const { tasks, ...division } = divide(all, settings.seed);
  if (tasks.length === 0)
    throw new Failure(
      `No task in ${experiment.tasks} has an "expect", so no remedy can be scored. Add checks.`,
    );
  const manifest: FixManifest = {
    format: FIX_FORMAT,
    created: new Date().toISOString(),
    source: request.source ?? source,
    settings,
    remedies,
    ...division,
  };
  return new FixFolder(place({ manifest, tasks }), manifest, tasks);
}

export function planOf(folder: FixFolder): FixPlan {
  const { remedies, heldOut } = folder.manifest;
  let mostCalls = 0;
  for (const stage of folder.stages) {
    const [baseline = 0, ...others] = [BASELINE, ...remedies].map(
      (remedy) => plan(stage.tasks, folder.setupOf(stage, remedy).settings).calls,
    );
    mostCalls += baseline + (stage.name === CONFIRMATION ? Math.max(...others) : sum(others));
  }
  return {
    choosing: folder.tasks.length - heldOut,
    heldOut,
    remedies: remedies.map(({ name }) => name),
    mostCalls,
  };
}

/** On the test split alone: the model has learnt the other tasks, which would flatter the baseline. */
export async function requestForJob(job: JobFolder): Promise<FixRequest> {
  const test = job.evaluation("after");
  if (!(await job.status()).verdict || !RunFolder.exists(test))
    throw new Failure(
      `The fine-tune in ${job.path} has no graded test yet. A fix needs one that has finished, on tasks with checks.`,
    );
  const { settings } = await RunFolder.readManifest(test);
  return {
    experiment: { tasks: join(test, "snapshot.jsonl"), settings: { ...settings, adapter: job.adapter } },
    source: `${job.job.source}, fine-tuned`,
  };
}

import { join } from "node:path";
import { compareRuns, standingsOf } from "../../comparison/compare";
import { exportableComparison } from "../../comparison/exports/comparison";
import { exportableFix } from "../../comparison/exports/fix";
import { exportableRun } from "../../comparison/exports/run";
import { FixFolder } from "../../comparison/fix/folder";
import { planOf, requestForJob, setUpFix } from "../../comparison/fix/plan";
import { findFix } from "../../comparison/fix/play";
import { builtInRemedies } from "../../comparison/fix/remedies";
import { fixLibrary, reportOnFix } from "../../comparison/fix/report";
import { planRuns } from "../../comparison/several";
import { type Exportable, exportTo } from "../../documents/export";
import { fixesFolder, folderName, runsFolder, timestamp } from "../../paths";
import type { ComparisonCalls, Preparation, Subject } from "../../protocol";
import { RunFolder } from "../../runs/folder";
import { runLibrary } from "../../runs/library";
import { isLog } from "../../runs/open";
import { throttle } from "../../throttle";
import { JobFolder } from "../../training/folder";
import { type Handlers, type Notify, PROGRESS_MS } from "./handler";

export function comparisonHandlers(notify: Notify): Handlers<ComparisonCalls> {
  const runs = runLibrary();
  const fixes = fixLibrary();

  async function exportable(subject: Subject): Promise<Exportable> {
    if ("run" in subject) return exportableRun(await runs.open(subject.run));
    if ("fix" in subject) return exportableFix(await reportOnFix(await fixes.open(subject.fix)));
    const [a, b] = [await runs.open(subject.compared[0]), await runs.open(subject.compared[1])];
    return exportableComparison(await compareRuns(a, b), a, b);
  }

  return {
    "comparison/pair": async ({ folders: [a, b] }) => compareRuns(await runs.open(a), await runs.open(b)),
    "comparison/standings": async ({ folders }) => {
      const begun = folders.filter((folder) => RunFolder.exists(folder) || isLog(folder));
      return standingsOf(await Promise.all(begun.map((folder) => runs.open(folder))));
    },
    "comparison/plan": async ({ experiment, variations, workspace }) =>
      (await planRuns(experiment, variations, runsFolder(workspace))).map(
        ({ label, experiment, folder, calls }) => ({ label, experiment, folder, calls }),
      ),
    "comparison/export": async ({ subject, format, path }) => {
      await exportTo({ [format]: path }, await exportable(subject));
      return null;
    },
    "fixes/remedies": () => builtInRemedies,
    "fixes/forJob": async ({ folder }) => requestForJob(await JobFolder.open(folder)),
    "fixes/plan": async ({ request, workspace }) => {
      const search = await setUpFix(request, ({ manifest: { source, settings } }) =>
        join(fixesFolder(workspace), folderName(source, settings.model, timestamp())),
      );
      return { ...planOf(search), folder: search.path };
    },
    "fixes/create": async ({ request, folder }, signal) => {
      await (await setUpFix(request, () => folder)).save(signal);
      return null;
    },
    "fixes/search": async ({ folder, execution }, signal) => {
      const updates = throttle(PROGRESS_MS, (progress: Preparation) =>
        notify("fixes/progress", { folder, progress }),
      );
      return findFix(await FixFolder.open(folder), execution, { signal, onProgress: updates.push }).finally(
        updates.flush,
      );
    },
    "fixes/report": async ({ folder }) => reportOnFix(await fixes.open(folder)),
    "fixes/list": ({ workspace }) => fixes.list(fixesFolder(workspace)),
  };
}

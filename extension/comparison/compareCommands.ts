import type * as vscode from "vscode";
import type { ComparisonPage, PlannedRun } from "../../server/protocol";
import type { Feature } from "../feature";
import { forward } from "../panel";
import { Panels } from "../panels";
import { type Target, targetOf } from "../target";
import { ensureTrusted } from "../workspace";
import { exportResult } from "./export";
import { pickRun } from "./pickers";
import { type PanelServices, ResultPanel } from "./resultPanel";
import { playSeveral, setUpSeveral } from "./several";

/** A row of the Runs view has its manifest too. */
interface Clicked {
  folder: string;
  manifest?: { created: string };
}

const olderFirst = (a: Clicked, b: Clicked) =>
  (a.manifest?.created ?? "").localeCompare(b.manifest?.created ?? "");

export function comparing(services: PanelServices): Feature {
  const { worker, remedies, efforts } = services;
  const planned = new Map<string, PlannedRun[]>();
  // A tab's key is its folders, as JSON.
  const pages = new Panels("unlost.comparison", (tab, key) => {
    const folders = JSON.parse(key) as string[];
    tab.title = `Compare ${folders.length} Runs`;
    const answers = {
      ...forward(worker, ["comparison/pair", "runs/conversations"]),
      ...forward(worker, ["comparison/standings"], () => ({ folders })),
    };
    return new ResultPanel<ComparisonPage>(tab, { key, folders, answers, resume: () => play(key) }, services);
  });

  async function play(key: string): Promise<void> {
    const runs = planned.get(key);
    const ending = runs && ensureTrusted() ? await playSeveral(key, runs, services) : undefined;
    if (ending?.state === "failed" && !pages.isVisible(key))
      await remedies.notify(ending, efforts.get(key)?.models);
  }

  async function pickPair(clicked: string | undefined): Promise<string[] | undefined> {
    const b = clicked ?? (await pickRun(worker, "The run to judge (B)"));
    const a = b === undefined ? undefined : await pickRun(worker, "The run to hold it against (A)", b);
    return a === undefined || b === undefined ? undefined : [a, b];
  }

  return {
    commands: {
      compare: async (clicked?: Clicked, selected: Clicked[] = []) => {
        const folders =
          selected.length > 1
            ? selected.toSorted(olderFirst).map(({ folder }) => folder)
            : await pickPair(clicked?.folder);
        if (folders) pages.show(JSON.stringify(folders));
      },
      runSeveral: async (clicked?: vscode.Uri | Target) => {
        const target = await targetOf(clicked);
        const runs = target && (await setUpSeveral(target.file, services));
        if (!runs) return;
        const key = JSON.stringify(runs.map(({ folder }) => folder));
        planned.set(key, runs);
        pages.show(key);
        await play(key);
      },
      exportReport: async (clicked?: Clicked) => {
        const run = clicked?.folder ?? (await pickRun(worker, "The run to export"));
        if (run !== undefined) await exportResult(worker, { run });
      },
    },
    disposables: [pages],
  };
}

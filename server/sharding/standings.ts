// What a workspace's runs say of the tasks of one file, as they are written now.
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { viewNames } from "../conversation/views";
import { Library } from "../library";
import type { Answer, Manifest, Standing, Verification, ViewScore } from "../protocol";
import { RUN_FILE, RunFolder } from "../runs/folder";
import type { Task, TaskFile } from "../tasks/task";
import { scoresOf, verify } from "./verify";

interface Scored {
  task: Task;
  scores: ViewScore[];
  verification?: Verification;
  /** The last text that was found to be this task, which spares comparing it again. */
  json?: string;
}

/** Scores of several runs stand side by side only if nothing but these differs. */
const conditionsOf = ({ settings }: Manifest): string =>
  JSON.stringify({ ...settings, views: [], samples: 0, seed: 0 });

async function stampOf(folder: string): Promise<string> {
  const names = (await readdir(folder)).filter((name) => name.endsWith(".jsonl"));
  const stats = await Promise.all(names.map((name) => stat(join(folder, name))));
  return String(stats.map(({ size, mtimeMs }) => [size, mtimeMs]));
}

function isUnchanged(scored: Scored, json: string): boolean {
  if (scored.json !== json && isDeepStrictEqual(JSON.parse(json), scored.task)) scored.json = json;
  return scored.json === json;
}

const inViewOrder = (a: ViewScore, b: ViewScore) => viewNames.indexOf(a.view) - viewNames.indexOf(b.view);

export class Standings {
  private readonly runs = new Library({
    manifest: RUN_FILE,
    open: (path) => RunFolder.open(path),
    describe: (run) => Promise.resolve(run),
    created: ({ manifest }) => manifest.created,
  });
  private readonly digests = new WeakMap<RunFolder, { stamp: string; scored: Scored[] }>();

  open(folder: string): Promise<RunFolder> {
    return this.runs.open(folder);
  }

  async of(
    source: string,
    entries: TaskFile["entries"],
    root: string,
  ): Promise<Answer<"sharding/standings">> {
    const all = (await this.runs.list(root)).filter((run) => run instanceof RunFolder);
    const runs = all.filter(({ manifest }) => manifest.source === source);
    const isGradual = ({ tasks }: RunFolder) => tasks[0]?.mergedFrom !== undefined;
    const byId = new Map(entries.map((entry) => [entry.task.id, entry]));
    const found = new Map<string, { standing: Standing; conditions: string }>();

    for (const run of runs.filter((run) => !isGradual(run))) {
      const [folder, { model }, conditions] = [run.path, run.manifest.settings, conditionsOf(run.manifest)];
      // The list of runs tells of one that is damaged.
      for (const scored of await this.scoredIn(run).catch(() => [])) {
        const { id } = scored.task;
        const entry = byId.get(id);
        if (!entry || !isUnchanged(scored, JSON.stringify(entry.task))) continue;
        const newest = found.get(id) ?? {
          conditions,
          standing: { id, range: entry.range, folder, model, scores: [] },
        };
        found.set(id, newest);
        const { standing } = newest;
        standing.verification ??= scored.verification && { ...scored.verification, model };
        if (newest.conditions !== conditions) continue;
        const unseen = scored.scores.filter(
          ({ view }) => !standing.scores.some((seen) => seen.view === view),
        );
        standing.scores = [...standing.scores, ...unseen].sort(inViewOrder);
      }
    }
    return {
      tasks: Array.from(found.values(), ({ standing }) => standing),
      gradual: runs.find(isGradual)?.path,
    };
  }

  /** Worked out again only when the run's files change, and not for each edit of the tasks. */
  private async scoredIn(run: RunFolder): Promise<Scored[]> {
    const [stamp, known] = [await stampOf(run.path), this.digests.get(run)];
    if (known?.stamp === stamp) return known.scored;
    const scored = (await run.paired())
      .filter(({ counted }) => counted.length > 0)
      .map((one) => ({
        task: one.task,
        scores: scoresOf(one, run.manifest.settings.views),
        verification: verify(one),
      }));
    this.digests.set(run, { stamp, scored });
    return scored;
  }
}

// A search for a fix on disk: fix.json, snapshot.jsonl, and an ordinary run in STAGE/REMEDY for each trial.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { assertOursOrEmpty, claim } from "../../claim";
import { Failure } from "../../failure";
import { keepDatabases, locateKeptDatabases } from "../../grading/databases";
import { asLines, readLines, readVersioned, replaceFile } from "../../jsonl";
import type { FixReport } from "../../protocol";
import type { Setup } from "../../runs/experiment";
import { RunFolder } from "../../runs/folder";
import { assertSame, assertSameTasks } from "../../settings";
import { type Task, taskSchema } from "../../tasks/task";
import { type Candidate, FIX_FORMAT, type FixManifest, fixManifestSchema } from "./format";
import { BASELINE } from "./remedies";
import { type Measure, type Stage, stagesOf } from "./search";

export const FIX_FILE = "fix.json";
const SNAPSHOT = "snapshot.jsonl";

export class FixFolder {
  readonly stages: Stage[];
  /** Kept open, so that each look reads only the lines that are new. */
  private readonly runs = new Map<string, RunFolder>();

  /** It need not exist yet. */
  constructor(
    readonly path: string,
    readonly manifest: FixManifest,
    readonly tasks: Task[],
  ) {
    this.stages = stagesOf({ rounds: manifest.rounds, tasks }).flat();
  }

  static exists(path: string): boolean {
    return existsSync(join(path, FIX_FILE));
  }

  static async open(path: string): Promise<FixFolder> {
    if (!FixFolder.exists(path))
      throw new Failure(`${path} holds no search for a fix: it has no ${FIX_FILE}.`);
    const manifest = await readVersioned(join(path, FIX_FILE), fixManifestSchema, FIX_FORMAT);
    const tasks = await readLines(join(path, SNAPSHOT), taskSchema);
    await locateKeptDatabases(path, tasks);
    return new FixFolder(path, manifest, tasks);
  }

  /** Refuses a folder where another search has begun. One that never reached its model is replaced. */
  async save(signal: AbortSignal): Promise<void> {
    const { path, manifest, tasks } = this;
    await assertOursOrEmpty(path, FIX_FILE);
    const { release } = await claim(path, signal);
    try {
      if (this.stages.some((stage) => this.hasBegun(stage))) {
        const stored = await FixFolder.open(path);
        assertSame(path, conditionsOf(stored.manifest), conditionsOf(manifest));
        assertSameTasks(path, stored.tasks, tasks);
      } else {
        await replaceFile(join(path, SNAPSHOT), asLines(tasks));
        await replaceFile(join(path, FIX_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
      }
      await keepDatabases(path, tasks);
    } finally {
      await release();
    }
  }

  /** Answers the files. */
  async writeSnippets(snippets: FixReport["snippets"]): Promise<string[]> {
    if (!snippets) return [];
    const [typescript, python] = [join(this.path, "fix.ts"), join(this.path, "fix.py")];
    await replaceFile(typescript, snippets.typescript);
    await replaceFile(python, snippets.python);
    return [typescript, python];
  }

  runPath(stage: string, { name }: Candidate): string {
    return join(this.path, stage, name);
  }

  /** A stage begins with its baseline. */
  hasBegun({ name }: Stage): boolean {
    return RunFolder.exists(this.runPath(name, BASELINE));
  }

  setupOf({ name, tasks }: Stage, remedy: Candidate): Setup {
    const { source, settings } = this.manifest;
    return {
      source: `${source}, ${name}`,
      tasks,
      settings: { ...settings, views: [remedy.view], addedSystem: remedy.prompt },
      promptName: remedy.name,
    };
  }

  async run({ name }: Stage, remedy: Candidate): Promise<RunFolder | undefined> {
    const path = this.runPath(name, remedy);
    if (!RunFolder.exists(path)) return undefined;
    const run = this.runs.get(path) ?? (await RunFolder.open(path));
    this.runs.set(path, run);
    return run;
  }

  /** What has been played so far. */
  readonly read: Measure = async (stage, remedy) => {
    const run = await this.run(stage, remedy);
    if (!run) return { paired: [], finished: false };
    const finished = (await run.outcomes()).length === stage.tasks.length * this.manifest.settings.samples;
    return { paired: await run.paired(), finished };
  };
}

const conditionsOf = ({ settings, remedies }: FixManifest) => ({
  ...settings,
  "the list of remedies": remedies.map(({ name }) => name).join(","),
  ...Object.fromEntries(remedies.map(({ name, prompt }) => [`the prompt ${name}`, prompt])),
});

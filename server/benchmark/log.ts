// A log file of the published benchmark, read as a run. Nothing is written.
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { type Outcome, outcomeOf } from "../analysis/outcome";
import { joinTurns } from "../conversation/messages";
import { type ViewName, viewNames } from "../conversation/views";
import { Failure } from "../failure";
import type { Skipped } from "../protocol";
import { fingerprint } from "../random";
import {
  decidingTurn,
  type Key,
  type Manifest,
  replyKinds,
  type Result,
  RUN_FORMAT,
  settingsSchema,
  type Turn,
} from "../runs/format";
import { Run } from "../runs/recorded";
import { markUse } from "../runs/use";
import type { Task } from "../tasks/task";
import { type LicLog, readLicLog } from "../transcripts/lic-log";
import { plural } from "../units";

/** By how `conv_type` begins, since experiments add suffixes to it. */
const viewsByType: [string, ViewName][] = [
  ["full", "full"],
  ["concat", "concat"],
  ["shuffle", "shuffled"],
  ["sharded", "sharded"],
  ["lazy", "sharded"],
  ["snowball", "snowball"],
  ["recap", "recap"],
];

interface Entry {
  record: string;
  model: string;
  kind: string | undefined;
  system: string | undefined;
  type: string;
  view: ViewName;
  turns: Turn[];
}

class LogRun extends Run {
  readonly resultsPath = this.path;

  constructor(
    path: string,
    manifest: Manifest,
    tasks: Task[],
    private readonly byTask: Map<string, Result[]>,
    private readonly remarks: string[],
  ) {
    super(path, manifest, tasks);
  }

  // eslint-disable-next-line @typescript-eslint/require-await -- A folder's results come from the disk.
  async *results(task?: string): AsyncGenerator<Result> {
    yield* task === undefined ? [...this.byTask.values()].flat() : (this.byTask.get(task) ?? []);
  }

  result({ task, view, sample }: Key): Promise<Result | undefined> {
    return Promise.resolve(this.byTask.get(task)?.find((one) => one.view === view && one.sample === sample));
  }

  protected recordedOutcomes(): Promise<Outcome[]> {
    return Promise.resolve([...this.byTask.values()].flat().map(outcomeOf));
  }

  protected isRunning(): Promise<boolean> {
    return Promise.resolve(false);
  }

  protected notes(): string[] {
    return this.remarks;
  }
}

function notesOn(entries: Entry[], skipped: Skipped[]): string[] {
  const mixtures = viewNames.flatMap((view) => {
    const types = [...new Set(entries.filter((entry) => entry.view === view).map(({ type }) => type))];
    return types.length > 1
      ? `The ${view} view mixes the types ${types.join(", ")}. Split the log to score them apart.`
      : [];
  });
  return [
    "The grades are the log's own. To put Unlost's checks in their place, grade it again with its task file.",
    ...mixtures,
    ...skipped
      .slice(0, 1)
      .map(
        ({ where, reason }) =>
          `Left out: ${plural(skipped.length, "line")}, the first at ${where}. ${reason}`,
      ),
  ];
}

function turnsOf({ messages, score }: LicLog): Turn[] {
  const turns: Turn[] = [];
  let asked: string[] = [];
  for (const { role, content, reasoning, kind, grade } of messages) {
    if (role === "user") asked.push(content);
    if (role !== "assistant") continue;
    turns.push({
      user: joinTurns(asked),
      reply: content,
      reasoning,
      cut: false,
      promptTokens: 0,
      replyTokens: 0,
      grade,
      kind: replyKinds.find((known) => known === kind),
    });
    asked = [];
  }
  // The conversation's own verdict stands, also where no turn logged it.
  const last = turns.at(-1);
  if (last && decidingTurn(turns)?.grade?.score !== score) {
    const reason = `The log scores this conversation ${Math.round(100 * score)}%.`;
    last.grade = { score, answer: last.grade?.answer ?? (score > 0 ? "" : null), reason };
  }
  return turns;
}

/** The entry, or why there is none. */
function entryOf(log: LicLog, seen: Set<string>): Entry | string {
  const { type = "" } = log;
  const view = viewsByType.find(([start]) => type.startsWith(start))?.[1];
  if (!view) return `Its conv_type is none of ${viewsByType.map(([start]) => start).join(", ")}.`;
  if (log.taskId === undefined) return "It has no task_id.";
  // Without an id, two equal lines may be two samples.
  const print = fingerprint(log);
  if (log.id !== undefined && seen.has(print)) return "It repeats an earlier line.";
  seen.add(print);
  const turns = turnsOf(log);
  if (turns.length === 0) return "Its trace has no reply.";
  const system = log.messages.find(({ role }) => role === "system")?.content;
  return {
    record: log.taskId,
    model: log.model ?? "an unnamed model",
    kind: log.task,
    system,
    type,
    view,
    turns,
  };
}

export async function openLog(path: string): Promise<Run> {
  const entries: Entry[] = [];
  const skipped: Skipped[] = [];
  const seen = new Set<string>();
  for await (const line of readLicLog(path)) {
    const entry = "log" in line ? entryOf(line.log, seen) : line.reason;
    if (typeof entry === "string") skipped.push({ where: line.where, reason: entry });
    else entries.push(entry);
  }
  if (entries.length === 0) {
    const why = skipped[0] ? `${skipped[0].where}: ${skipped[0].reason}` : "It is empty.";
    throw new Failure(`${path} is neither a run's folder nor a log of the benchmark. ${why}`);
  }

  const models = new Set(entries.map(({ model }) => model));
  const tasks = new Map<string, Task>();
  const byTask = new Map<string, Result[]>();
  const counts = new Map<string, number>();
  for (const { record, model, kind, system, view, turns } of entries) {
    // Two models' conversations are not samples of one task.
    const id = models.size > 1 ? `${record} (${model})` : record;
    const tags = [kind ?? [], models.size > 1 ? model : []].flat();
    const task = tasks.get(id) ?? { id, record, system, shards: [], tags };
    if (turns.length > task.shards.length) task.shards = turns.map(({ user }) => user.trim() || "(empty)");
    tasks.set(id, task);
    markUse(task, view, turns);
    const sample = counts.get(`${view} ${id}`) ?? 0;
    counts.set(`${view} ${id}`, sample + 1);
    if (!byTask.has(id)) byTask.set(id, []);
    byTask.get(id)?.push({ task: id, view, sample, turns });
  }

  const settings = settingsSchema.parse({
    model: [...models].join(", "),
    protocol: "lic",
    views: entries.map(({ view }) => view),
  });
  const manifest: Manifest = {
    format: RUN_FORMAT,
    created: (await stat(path)).mtime.toISOString(),
    source: basename(path),
    taskCount: tasks.size,
    settings: { ...settings, samples: [...counts.values()].reduce((a, b) => Math.max(a, b)) },
    model: { digest: null, server: "a log of the benchmark", context: null },
    logged: true,
  };
  return new LogRun(path, manifest, [...tasks.values()], byTask, notesOn(entries, skipped));
}

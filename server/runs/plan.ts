// Which conversations a run consists of.
import { userTurns, type ViewName } from "../conversation/views";
import type { Plan } from "../protocol";
import { deriveSeed } from "../random";
import type { Task } from "../tasks/task";
import type { Result, Settings } from "./format";

/** One conversation to play. Views that send the very same turns share it. */
export interface Script {
  task: Task;
  sample: number;
  views: [ViewName, ...ViewName[]];
  turns: string[];
}

export type IsDone = (result: Pick<Result, "task" | "view" | "sample">) => boolean;

/** The longest conversation of a sample starts first, and `full` comes last because it may borrow. */
const PLAY_ORDER: ViewName[] = ["sharded", "cleaned", "concat", "shuffled", "full"];

/** A task's samples are neighbours, since they share their prompts' cache. */
export function* scripts(tasks: Task[], settings: Settings, isDone: IsDone = () => false): Generator<Script> {
  const views = PLAY_ORDER.filter((view) => settings.views.includes(view));
  for (const task of tasks) {
    for (let sample = 0; sample < settings.samples; sample++) {
      const byTurns = new Map<string, Script>();
      for (const view of views) {
        if (isDone({ task: task.id, view, sample })) continue;
        const turns = userTurns(view, task, deriveSeed(settings.seed, task.id, sample));
        const key = JSON.stringify(turns);
        const same = byTurns.get(key);
        if (same) same.views.push(view);
        else byTurns.set(key, { task, sample, views: [view], turns });
      }
      yield* byTurns.values();
    }
  }
}

export const callsOf = ({ task, turns }: Script): number => turns.length + (task.expect?.rubric ? 1 : 0);

export function plan(tasks: Task[], settings: Settings, isDone?: IsDone): Plan {
  const counts = { tasks: tasks.length, conversations: 0, calls: 0 };
  for (const script of scripts(tasks, settings, isDone)) {
    counts.conversations += script.views.length;
    counts.calls += callsOf(script);
  }
  return counts;
}

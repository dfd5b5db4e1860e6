// Which conversations a run consists of.
import { isChat, userTurns, type ViewName } from "../conversation/views";
import { judgeCalls } from "../grading/expect";
import type { Plan } from "../protocol";
import { deriveSeed } from "../random";
import type { Task } from "../tasks/task";
import type { Key, Settings } from "./format";
import { hasSimulatedUser, readsAnswers } from "./marking";

/** One conversation to play, and those that are built on it. */
export interface Script {
  task: Task;
  sample: number;
  view: ViewName;
  turns: string[];
  /** Views that send the very same turns share it. None, where it is needed only by its followers. */
  recorded: ViewName[];
  followers: ViewName[];
  /** An earlier attempt has played it. */
  done: boolean;
}

export type IsDone = (result: Key) => boolean;

/** The longest conversation of a sample starts first, and those that may borrow come last. */
const PLAY_ORDER: Record<ViewName, number> = {
  sharded: 1,
  recap: 2,
  snowball: 3,
  consolidated: 4,
  cleaned: 5,
  concat: 6,
  shuffled: 7,
  full: 8,
};

/** A task's samples are neighbours, since they share their prompts' cache. */
export function* scripts(tasks: Task[], settings: Settings, isDone: IsDone = () => false): Generator<Script> {
  const views = settings.views.toSorted((a, b) => PLAY_ORDER[a] - PLAY_ORDER[b]);
  for (const task of tasks) {
    let whole: Script[] | undefined;
    for (let sample = 0; sample < settings.samples; sample++) {
      const missing = views.filter((view) => !isDone({ task: task.id, view, sample }));
      if (missing.length === 0) continue;
      // Samples that lack every view have the same turns, unless those are shuffled.
      if (missing.length < views.length || views.includes("shuffled"))
        yield* scriptsOfSample(task, sample, settings, missing);
      else
        for (const script of (whole ??= scriptsOfSample(task, sample, settings, missing)))
          yield { ...script, sample };
    }
  }
}

/** The views that are built on a sample's sharded conversation. */
export const followersOf = (task: Task, settings: Settings): ViewName[] =>
  hasSimulatedUser(task, settings) ? ["recap", "cleaned", "consolidated"] : ["recap"];

function scriptsOfSample(task: Task, sample: number, settings: Settings, missing: ViewName[]): Script[] {
  const simulated = hasSimulatedUser(task, settings);
  const followers = followersOf(task, settings);
  const byTurns = new Map<string, Script>();
  for (const wanted of missing) {
    const view = followers.includes(wanted) ? "sharded" : wanted;
    // Only one view draws on the seed, which costs a hash.
    const turns = userTurns(view, task, view === "shuffled" ? deriveSeed(settings.seed, task.id, sample) : 0);
    const isUnique = view === "consolidated" || (simulated && isChat(view));
    const done = settings.views.includes(view) && !missing.includes(view);
    const key = isUnique || done ? view : JSON.stringify(turns);
    const script = byTurns.get(key) ?? { task, sample, view, turns, recorded: [], followers: [], done };
    (view === wanted ? script.recorded : script.followers).push(wanted);
    byTurns.set(key, script);
  }
  return [...byTurns.values()];
}

/** Under the lic protocol this is a guess: a chat may stop early, and its user may take extra turns. */
export function callsOf({ task, view, turns, followers, done }: Script, settings: Settings): number {
  const simulated = hasSimulatedUser(task, settings);
  const grading = judgeCalls(task.expect) + Number(readsAnswers(task, settings));
  const callsIn = (played: ViewName): number => {
    if (played === "recap") return 1 + grading;
    if (isChat(played))
      return simulated ? turns.length * (3 + judgeCalls(task.expect)) - 1 : turns.length + grading;
    const replying = played === "consolidated" ? 2 : 1;
    return followers.includes(played)
      ? turns.length * (replying + 1 + judgeCalls(task.expect))
      : replying + grading;
  };
  return followers.reduce((sum, follower) => sum + callsIn(follower), done ? 0 : callsIn(view));
}

export function plan(tasks: Task[], settings: Settings, isDone?: IsDone): Plan {
  const counts = { tasks: tasks.length, conversations: 0, calls: 0 };
  for (const script of scripts(tasks, settings, isDone)) {
    counts.conversations += script.recorded.length + script.followers.length;
    counts.calls += callsOf(script, settings);
  }
  return counts;
}

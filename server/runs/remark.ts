// Grades conversations that were played already, as playing them would have.
import { userTurns } from "../conversation/views";
import { Failure, messageOf } from "../failure";
import type { Task } from "../tasks/task";
import type { Manifest, Result } from "./format";
import { hiddenShards } from "./lic/user";
import { hasSimulatedUser, isSolved, markAttempt, type Marker, markLast, markSilence } from "./marking";
import { followersOf } from "./plan";
import { markUse } from "./use";

const STOPPED_EARLY =
  "This conversation stopped at an answer that no longer counts as right. Resume the run to play it again.";

/** One task's results, in the same order. Those given are left as they are. */
export async function markAgain(
  task: Task,
  manifest: Manifest,
  stored: Result[],
  marker: Marker,
): Promise<Result[]> {
  // A log's task that the task file lacks keeps the log's grades.
  if (!task.expect && manifest.logged) return stored;
  const results = structuredClone(stored);
  const followers = manifest.logged ? [] : followersOf(task, manifest.settings);
  const leads = new Map(results.filter(({ view }) => view === "sharded").map((lead) => [lead.sample, lead]));
  for (const result of new Set([...leads.values(), ...results])) {
    const lead = followers.includes(result.view) ? leads.get(result.sample) : undefined;
    // When the sharded chat is played again, what was built on it must be too.
    result.error = lead?.error ?? (await markOne(task, manifest, result, marker));
  }
  return results;
}

/** Answers the result's error. */
async function markOne(
  task: Task,
  { settings, logged }: Manifest,
  { view, turns, error }: Result,
  marker: Marker,
): Promise<string | undefined> {
  const simulated = hasSimulatedUser(task, settings);
  const hasEveryReply = turns.length === (view === "consolidated" ? 1 : userTurns(view, task, 0).length);
  if (error !== undefined && (simulated || !hasEveryReply)) return error;
  for (const turn of turns) delete turn.grade;
  markUse(task, view, turns);
  try {
    if (!simulated) {
      await markLast(task, turns, marker);
      return undefined;
    }
    for (const turn of turns) if (!isSolved(turns)) await markAttempt(task, turn, marker);
    markSilence(task, turns);
    if (logged || isSolved(turns)) return undefined;
    // A reply to a whole request has no kind, and nothing ever follows it.
    const hadMore =
      turns.at(-1)?.kind !== undefined && (view === "recap" || hiddenShards(task, turns).length > 0);
    return hadMore ? STOPPED_EARLY : undefined;
  } catch (fault) {
    marker.signal.throwIfAborted();
    if (fault instanceof Failure && fault.fatal) throw fault;
    return messageOf(fault);
  }
}

// The search for a fix: rounds that drop the losers, and then one test of the winner on held-out tasks.
// It neither plays nor reads, so the same code drives a search, reports on its folder, and is simulated.
import { mean } from "simple-statistics";
import { FEWEST_TASKS, MEANINGFUL } from "../../analysis/intervals";
import type { PairedTask } from "../../analysis/pairing";
import type { Expense, FixFinding, Trial } from "../../protocol";
import { Random } from "../../random";
import { duplicateGroups } from "../../tasks/duplicates";
import type { Task } from "../../tasks/task";
import { changeIn, type Match, matchTasks, scoresOf } from "../match";
import type { Candidate, FixManifest } from "./format";
import { BASELINE } from "./remedies";

/** What a remedy must gain to pay for doubling the cost of an answer. */
const POINTS_PER_DOUBLING = MEANINGFUL;
export const FEWEST_TO_CONFIRM = 2 * FEWEST_TASKS;
export const CONFIRMATION = "confirmation";

export interface Stage {
  /** Also its folder. */
  name: string;
  tasks: Task[];
}

export type Measure = (
  stage: Stage,
  remedy: Candidate,
) => Promise<{ paired: PairedTask[]; finished: boolean }>;

export interface Entry {
  remedy: Candidate;
  trial?: Trial;
  dropped?: number;
  /** The last stage that gave it a score. */
  stage?: string;
}

export interface Search {
  /** Best first. */
  ranking: Entry[];
  /** Its trial is that of the held-out tasks. */
  winner?: Entry;
  /** Absent until the search has finished. */
  finding?: FixFinding;
}

type Division = Pick<FixManifest, "rounds" | "heldOut" | "unchecked" | "duplicates"> & { tasks: Task[] };

/**
 * Half the tasks are held out, and each round doubles the tasks seen of the rest. Of tasks that say the same
 * thing one is kept: the others could straddle the split, and would count as fresh evidence.
 */
export function divide(all: Task[], seed: number): Division {
  const checked = all.filter(({ expect }) => expect);
  const tasks = new Random(seed, "fix").shuffled(
    duplicateGroups(checked).flatMap((group) => group.slice(0, 1)),
  );
  const heldOut = tasks.length < FEWEST_TO_CONFIRM ? 0 : Math.floor(tasks.length / 2);
  const rounds = [];
  for (let seen = 0, left = tasks.length - heldOut; left > 0;) {
    const next = Math.max(seen, FEWEST_TASKS);
    const size = left < 1.5 * next ? left : next;
    rounds.push(size);
    [seen, left] = [seen + size, left - size];
  }
  return {
    tasks,
    rounds,
    heldOut,
    unchecked: all.length - checked.length,
    duplicates: checked.length - tasks.length,
  };
}

/** The rounds, and then the confirmation, which may have no tasks. */
export function stagesOf({
  rounds,
  tasks,
}: Pick<Division, "rounds" | "tasks">): [rounds: Stage[], confirmation: Stage] {
  const left = [...tasks];
  const stages = rounds.map((size, index) => ({ name: `round-${index + 1}`, tasks: left.splice(0, size) }));
  return [stages, { name: CONFIRMATION, tasks: left }];
}

function expenseOf(matches: Match[], side: "before" | "after"): Expense {
  const costs = matches.flatMap((match) => match[side].map(({ answerCost }) => answerCost));
  return {
    tokens: mean(costs.map(({ promptTokens, replyTokens }) => promptTokens + replyTokens)),
    seconds: mean(costs.map(({ seconds }) => seconds)),
  };
}

function trialOf(remedy: Candidate, baseline: PairedTask[], tried: PairedTask[]): Trial | undefined {
  const { matches } = matchTasks(baseline, tried);
  if (matches.length === 0) return undefined;
  const { before, after, difference, low, high } = changeIn(scoresOf(matches, BASELINE.view, remedy.view));
  const [usual, spent] = [expenseOf(matches, "before"), expenseOf(matches, "after")];
  // Being cheaper earns nothing, or a remedy that recovers no point could win.
  const doublings = (kind: keyof Expense) =>
    usual[kind] > 0 ? Math.max(0, Math.log2(spent[kind] / usual[kind])) : 0;
  return {
    tasks: matches.length,
    before,
    after,
    gain: { difference, low, high },
    extra: { tokens: spent.tokens - usual.tokens, seconds: spent.seconds - usual.seconds },
    merit: difference - POINTS_PER_DOUBLING * mean([doublings("tokens"), doublings("seconds")]),
  };
}

type Runner = Entry & { paired: PairedTask[] };

const LAST = Number.MAX_SAFE_INTEGER;
const helps = ({ trial }: Entry): boolean => (trial?.gain.difference ?? 0) > 0;
const bestFirst = (a: Entry, b: Entry): number =>
  (b.dropped ?? LAST) - (a.dropped ?? LAST) ||
  Number(helps(b)) - Number(helps(a)) ||
  (b.trial?.merit ?? -LAST) - (a.trial?.merit ?? -LAST);

/** It surely recovers next to nothing, or surely less than the leader, by more than it saves in cost. */
function hasLost({ remedy, trial, paired }: Runner, leader: Runner): boolean {
  if (!trial || trial.gain.high < MEANINGFUL) return true;
  const { matches } = matchTasks(paired, leader.paired);
  if (!leader.trial || matches.length === 0) return false;
  const charge = ({ gain, merit }: Trial) => gain.difference - merit;
  const lead = changeIn(scoresOf(matches, remedy.view, leader.remedy.view));
  return lead.low > Math.max(0, charge(leader.trial) - charge(trial));
}

/** Goes as far as `measure` has finished runs. */
export async function search(
  remedies: Candidate[],
  division: Pick<Division, "rounds" | "tasks">,
  measure: Measure,
): Promise<Search> {
  const [rounds, confirmation] = stagesOf(division);
  const ranking: Runner[] = remedies.map((remedy) => ({ remedy, paired: [] }));

  /** Adds a stage's results to those so far, and answers whether they are all in. */
  const play = async (stage: Stage, baseline: PairedTask[], runners: Runner[]) => {
    const usual = await measure(stage, BASELINE);
    const all = [...baseline, ...usual.paired];
    let { finished } = usual;
    for (const runner of runners) {
      const tried = await measure(stage, runner.remedy);
      runner.paired = [...runner.paired, ...tried.paired];
      runner.trial = trialOf(runner.remedy, all, runner.paired);
      if (usual.paired.length > 0 && tried.paired.length > 0) runner.stage = stage.name;
      finished &&= tried.finished;
    }
    return { baseline: all, finished };
  };

  let baseline: PairedTask[] = [];
  for (const [index, round] of rounds.entries()) {
    const left = ranking.filter(({ dropped }) => dropped === undefined);
    // The last one left has won only if it shows a gain. Otherwise it needs the tasks that remain.
    if (index > 0 && left.length < 2 && left.every(helps)) break;
    const played = await play(round, baseline, left);
    baseline = played.baseline;
    const [leader] = ranking.sort(bestFirst);
    if (!played.finished || !leader) return { ranking };
    if (index === rounds.length - 1) break;
    for (const runner of left) if (hasLost(runner, leader)) runner.dropped = index + 1;
    ranking.sort(bestFirst);
  }

  const [best] = ranking;
  if (!best || best.dropped !== undefined || !helps(best)) return { ranking, finding: "nothing-helped" };
  const winner: Runner = { remedy: best.remedy, paired: [] };
  if (confirmation.tasks.length === 0) return { ranking, winner, finding: "too-few-tasks" };
  if (!(await play(confirmation, [], [winner])).finished) return { ranking, winner };
  const { trial } = winner;
  const holds = trial && trial.tasks >= FEWEST_TASKS && trial.gain.low > 0;
  return { ranking, winner, finding: holds ? "confirmed" : "not-confirmed" };
}

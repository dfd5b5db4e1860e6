// The paper's four symptoms of getting lost. Each is a correlation, and none shows a cause.
import { mean } from "simple-statistics";
import type { ViewName } from "../conversation/views";
import type { Task } from "../tasks/task";
import { plural } from "../units";
import type { ChatShape, Outcome } from "./outcome";
import { countedIn, type Graded, type PairedTask } from "./pairing";
import type { Symptom, SymptomGroup } from "./types";

/** Below this many conversations a chart would show only chance. */
const FEWEST = 10;
const FEWEST_IN_GROUP = 3;
const EXAMPLES = 20;
const FIFTHS = ["First fifth", "Second", "Middle", "Fourth", "Last fifth"];

interface Chat {
  task: Task;
  outcome: Graded;
  shape: ChatShape;
}

/** Collects the figures of one chart. */
class Groups {
  private readonly groups;
  private readonly seen = new Set<Outcome>();

  /** `telling` is 1 to keep the highest values as examples, and -1 the lowest. */
  constructor(
    labels: string[],
    private readonly telling: 1 | -1 = -1,
  ) {
    this.groups = labels.map((label): SymptomGroup => ({ label, value: 0, count: 0, examples: [] }));
  }

  add(index: number, outcome: Outcome, value: number): void {
    const group = this.groups[Math.min(index, this.groups.length - 1)];
    if (!group) return;
    if (this.seen.size < FEWEST) this.seen.add(outcome);
    group.value += (value - group.value) / ++group.count;
    const { examples } = group;
    const place = examples.findLastIndex((example) => this.telling * (example.value - value) >= 0) + 1;
    const { task, view, sample } = outcome;
    if (place === EXAMPLES || examples.some((one) => one.task === task && one.sample === sample)) return;
    examples.splice(place, 0, { task, view, sample, value });
    examples.splice(EXAMPLES);
  }

  /** Nothing, unless there are two groups to compare, and some value above 0. */
  symptom(
    about: Omit<Symptom, "groups" | "finding">,
    finding: (first: SymptomGroup, last: SymptomGroup, between: SymptomGroup[]) => string,
  ): Symptom[] {
    const groups = this.groups.filter(({ count }) => count >= FEWEST_IN_GROUP);
    const [first, last] = [groups[0], groups.at(-1)];
    if (!first || !last || first === last || this.seen.size < FEWEST) return [];
    if (groups.every(({ value }) => value === 0)) return [];
    return [{ ...about, groups, finding: finding(first, last, groups.slice(1, -1)) }];
  }
}

const whole = (value: number): string => Math.round(value).toLocaleString("en");
const fifthOf = (index: number, length: number): number => Math.floor((5 * index) / Math.max(1, length - 1));

/** Any text at all counts as an answer to the other checks. */
const findsAnswers = ({ expect = {} }: Task): boolean =>
  ["number", "json", "calls", "sql", "python"].some((check) => check in expect);

const withKnownAttempts = (chats: Chat[]): Chat[] =>
  chats.filter(({ task, shape }) => shape.classified || findsAnswers(task));

function earlyAnswers(chats: Chat[]): Symptom[] {
  const groups = new Groups(FIFTHS);
  for (const { task, outcome, shape } of withKnownAttempts(chats)) {
    // A chat that stopped early is measured against the length that it would have had.
    const length = Math.max(outcome.turns, task.shards.length);
    if (shape.firstAttempt >= 0 && length > 1)
      groups.add(fifthOf(shape.firstAttempt, length), outcome, 100 * outcome.score);
  }
  return groups.symptom(
    {
      name: "earlyAnswers",
      title: "Early answers",
      by: "Where in the chat the first attempt came",
      unit: "points",
    },
    (first, last) =>
      `The chats with the earliest first attempt score ${whole(first.value)}, and those with the latest ${whole(last.value)}.`,
  );
}

function answerBloat(chats: Chat[], oneMessage: Outcome[]): Symptom[] {
  const groups = new Groups(["One message", "Attempt 1", "Attempt 2", "Attempt 3", "Attempt 4", "Later"], 1);
  const known = withKnownAttempts(chats).filter(({ shape }) => shape.attempts.length > 0);
  const ids = new Set(known.map(({ task }) => task.id));
  for (const outcome of oneMessage)
    if (ids.has(outcome.task) && !outcome.unanswered) groups.add(0, outcome, outcome.answerLength);
  for (const { outcome, shape } of known)
    shape.attempts.forEach((length, index) => groups.add(index + 1, outcome, length));
  return groups.symptom(
    {
      name: "answerBloat",
      title: "Answer bloat",
      by: "The length of each attempt at an answer",
      unit: "characters",
    },
    (first) => {
      const last = mean(known.map(({ shape }) => shape.attempts.at(-1) ?? 0));
      const baseline = first.label === "One message" ? "an answer to one message" : "its first";
      return `A chat's last attempt has ${plural(Math.round(last), "character")}, and ${baseline} ${whole(first.value)}.`;
    },
  );
}

function lostMiddle(chats: Chat[]): Symptom[] {
  const groups = new Groups(FIFTHS);
  for (const { outcome, shape } of chats)
    shape.used.forEach((used, turn) => {
      if (used !== undefined && outcome.turns > 2)
        groups.add(fifthOf(turn, outcome.turns), outcome, 100 * used);
    });
  return groups.symptom(
    {
      name: "lostMiddle",
      title: "Lost middle turns",
      by: "Where in the chat a fact was told",
      unit: "% used",
    },
    (first, last, between) => {
      const count = between.reduce((sum, group) => sum + group.count, 0);
      const middle = between.reduce((sum, group) => sum + (group.value * group.count) / count, 0);
      const inBetween = count > 0 ? `, ${whole(middle)}% of those in between,` : "";
      return `The last reply holds ${whole(first.value)}% of the earliest facts${inBetween} and ${whole(last.value)}% of the latest.`;
    },
  );
}

/** Samples are ranked within their task, since hard tasks draw both long replies and low scores. */
function verbosity(byTask: Chat[][]): Symptom[] {
  const groups = new Groups(["Tersest", "Terse", "Middle", "Wordy", "Wordiest"]);
  for (const chats of byTask) {
    const ranked = chats.toSorted((a, b) => a.shape.replyLength - b.shape.replyLength);
    if (ranked[0]?.shape.replyLength === ranked.at(-1)?.shape.replyLength) continue;
    ranked.forEach(({ outcome }, rank) =>
      groups.add(fifthOf(rank, ranked.length), outcome, 100 * outcome.score),
    );
  }
  return groups.symptom(
    {
      name: "verbosity",
      title: "Verbosity",
      by: "A task's samples, by the length of their replies",
      unit: "points",
    },
    (first, last) =>
      `A task's tersest chats score ${whole(first.value)}, and its wordiest ${whole(last.value)}.`,
  );
}

export function symptomsOf(tasks: PairedTask[], views: ViewName[]): Symptom[] {
  const among = (...wanted: ViewName[]) => wanted.find((view) => views.includes(view));
  const [view, baseline] = [among("sharded", "snowball"), among("full", "concat", "cleaned")];
  const byTask = tasks.map(({ task, counted }) =>
    counted.flatMap((outcome) =>
      outcome.view === view && outcome.chat ? { task, outcome, shape: outcome.chat } : [],
    ),
  );
  const chats = byTask.flat();
  const oneMessage = countedIn(baseline, tasks);
  return [
    ...earlyAnswers(chats),
    ...answerBloat(chats, oneMessage),
    ...lostMiddle(chats),
    ...verbosity(byTask),
  ];
}

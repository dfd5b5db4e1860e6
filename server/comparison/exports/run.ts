// One run as a document, as rows and as test cases.
import { reportBlocks } from "../../analysis/blocks";
import type { PairedTask } from "../../analysis/pairing";
import type { CsvCell } from "../../csv";
import type { Block } from "../../documents/document";
import type { Exportable } from "../../documents/export";
import type { TestCase } from "../../documents/junit";
import type { Manifest, Report, ViewName } from "../../protocol";
import { decidingTurn, type Key } from "../../runs/format";
import type { Run } from "../../runs/open";
import { plural } from "../../units";
import { exampleOf, EXAMPLES } from "./examples";

export function provenanceOf({ settings, created }: Pick<Manifest, "settings" | "created">): string[] {
  const { model, adapter, samples, temperature, seed } = settings;
  return [
    adapter ? `${model} with an adapter` : model,
    plural(samples, "sample"),
    `temperature ${temperature}`,
    `seed ${seed}`,
    created.slice(0, created.indexOf("T")),
  ];
}

async function damagedConversations(run: Run, { tasks, views }: Report): Promise<Block> {
  const side = (view: ViewName) => ({ title: view, run, view });
  const damaged = tasks.filter(({ damage }) => (damage ?? 0) > 0).slice(0, EXAMPLES);
  const examples = damaged.map(({ name }) =>
    exampleOf(name, name, [side("sharded"), side(views.cleaned ? "cleaned" : "full")]),
  );
  return { title: "Conversations of the most damaged tasks", examples: await Promise.all(examples) };
}

/** One for each conversation, in the order of the tasks. */
async function rowsOf(run: Run): Promise<CsvCell[][]> {
  const keyOf = ({ task, view, sample }: Key) => `${view} ${sample} ${task}`;
  // An outcome's score is the person's, where one has overruled the grade.
  const outcomes = new Map((await run.outcomes()).map((outcome) => [keyOf(outcome), outcome]));
  const rows = new Map(run.tasks.map(({ id }) => [id, [] as [string, string, number, ...CsvCell[]][]]));
  for await (const result of run.results()) {
    const { task, view, sample, turns, error } = result;
    const { score, cut, cost } = outcomes.get(keyOf(result)) ?? {};
    const { grade, reply } = decidingTurn(turns) ?? turns.at(-1) ?? {};
    const points = typeof score === "number" ? 100 * score : null;
    rows
      .get(task)
      ?.push([
        task,
        view,
        sample + 1,
        points,
        grade?.answer,
        grade?.reason,
        error,
        cut,
        cost?.promptTokens,
        cost?.replyTokens,
        reply,
      ]);
  }
  return [
    [
      "task",
      "view",
      "sample",
      "score",
      "answer",
      "reason",
      "error",
      "cut",
      "prompt_tokens",
      "reply_tokens",
      "reply",
    ],
    ...[...rows.values()].flatMap((ofTask) => ofTask.sort((a, b) => a[1].localeCompare(b[1]) || a[2] - b[2])),
  ];
}

/** It passes when every sample is right. */
function caseOf({ task, counted, failed }: PairedTask, view: ViewName, samples: number): TestCase {
  const base = { group: view, name: task.id };
  const error = failed.find((outcome) => outcome.view === view)?.error;
  if (error !== undefined) return { ...base, problem: "error", message: error };
  if (!task.expect && counted.length === 0)
    return { ...base, problem: "skipped", message: 'The task has no "expect".' };
  const graded = counted.filter((outcome) => outcome.view === view);
  const right = graded.filter(({ score }) => score === 1).length;
  const message = `${right} of ${plural(graded.length, "graded sample")} right.`;
  if (right < graded.length) return { ...base, problem: "failure", message };
  return graded.length < samples
    ? { ...base, problem: "skipped", message: `${message} The others are not graded in every view.` }
    : { ...base, message };
}

export const exportableRun = (run: Run): Exportable => ({
  title: run.manifest.source,
  async document() {
    const report = await run.report();
    const { manifest, state, done, total } = report;
    const unfinished = `The run is not finished: it has ${done} of ${plural(total, "conversation")}.`;
    return {
      subtitle: [manifest.promptName, plural(manifest.taskCount, "task"), ...provenanceOf(manifest)]
        .filter(Boolean)
        .join(" · "),
      blocks: [
        { lines: state === "finished" ? [] : [unfinished] },
        ...reportBlocks(report),
        await damagedConversations(run, report),
      ],
    };
  },
  rows: () => rowsOf(run),
  async cases() {
    const { views, samples } = run.manifest.settings;
    const paired = await run.paired();
    return views.flatMap((view) => paired.map((task) => caseOf(task, view, samples)));
  },
});

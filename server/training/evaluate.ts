// Measures the student as it is now, on held-out tasks.
import { mean } from "simple-statistics";
import type { Teacher } from "../backends/embedded/trainer";
import { clean } from "../conversation/messages";
import type { ViewName } from "../conversation/views";
import { Failure } from "../failure";
import { judgeCalls } from "../grading/expect";
import { RunFolder } from "../runs/folder";
import { settingsSchema } from "../runs/format";
import { runWith } from "../runs/run";
import type { Task } from "../tasks/task";
import type { Measures } from "./format";
import { measured, type Planned, type Rollout } from "./lessons";
import { rollOut, type Session } from "./rollouts";

export interface Evaluation {
  measures: Measures;
  errors: number;
  /** By task id, for pairing with another evaluation. */
  tasks: Map<string, Partial<Record<"full" | "sharded" | "delta", number>>>;
}

export interface Occasion {
  /** Where its run goes, if the tasks have checks. */
  folder: string;
  views: ViewName[];
  /** Small splits are sampled several times, up to about this many conversations in a view. */
  conversations: number;
  /** Of the checkpoint that the student holds. */
  step: number;
  onProgress: (fraction: number) => void;
}

const MOST_SAMPLES = 4;

/** A judged check does not count: its judge would be the very model that is changing. */
export const hasCheck = ({ expect }: Task): boolean => expect !== undefined && judgeCalls(expect) === 0;

export const evaluate = (session: Session, tasks: Task[], occasion: Occasion): Promise<Evaluation> =>
  session.job.graded ? byChecks(session, tasks.filter(hasCheck), occasion) : byDivergence(session, tasks);

async function byChecks(
  { job, trainer, signal }: Session,
  tasks: Task[],
  occasion: Occasion,
): Promise<Evaluation> {
  const { folder, views, step, onProgress } = occasion;
  const samples = Math.min(MOST_SAMPLES, Math.max(1, Math.floor(occasion.conversations / tasks.length)));
  const { model, seed } = job.choices;
  const settings = settingsSchema.parse({
    model,
    views,
    samples,
    seed,
    maxTokens: job.recipe.answerTokens,
  });
  const stage = step === 0 ? "before training" : `after step ${step}`;
  // Its own digest keeps anyone from resuming this run on the base model.
  const student = { ...trainer, info: { ...trainer.info, digest: `${job.digest} ${stage}` } };
  await runWith(
    { model: student, helper: student },
    { source: `${job.source}, ${stage}`, tasks, settings },
    folder,
    {},
    {
      signal,
      onProgress: (progress) =>
        progress.phase === "running" && onProgress(progress.calls / (progress.totalCalls || 1)),
    },
  );
  signal.throwIfAborted();

  const report = await (await RunFolder.open(folder)).report();
  const [full, sharded] = [report.views.full?.score, report.views.sharded?.score];
  if (full == null || sharded == null)
    throw new Failure(`No held-out task could be graded. ${report.errors[0]?.message ?? ""}`);
  return {
    measures: { full, sharded },
    errors: report.failed,
    tasks: new Map(report.tasks.map(({ name, scores }) => [name, scores])),
  };
}

/** δ is how far its own replies push the student; drift, how far it has moved on one-message prompts. */
async function byDivergence(session: Session, tasks: Task[]): Promise<Evaluation> {
  const measure = async (
    view: "full" | "sharded",
    teacher: Teacher,
    exchanges: (rollout: Rollout) => Planned["exchange"][],
    temperatures = [1],
  ) => {
    const rollouts = await rollOut(session, tasks, view, "evaluation");
    const dialogues = rollouts.map((rollout) =>
      exchanges(rollout).flatMap((exchange) => {
        const lesson = measured(exchange, clean(exchange.context), rollout.task);
        return temperatures.map((temperature) => ({ ...lesson, temperature }));
      }),
    );
    const figures = await session.trainer.distil(dialogues, teacher);
    await session.trainer.release();
    if (!figures) throw new Failure("The model's probabilities are not numbers. Lower the learning rate.");
    return rollouts.map(({ task }, index) => ({ task, figures: figures[index] ?? [] }));
  };

  // A first reply has no history to be pushed by.
  const chats = await measure("sharded", "student", ({ earlier, last }) => [...earlier.slice(1), last]);
  // A student grows about half as sharp as its teacher, which is meant, and so is no drift.
  const sharpened = (1 + session.job.recipe.teacherTemperature) / 2;
  const prompts = await measure("full", "base", ({ last }) => [last], [...new Set([1, sharpened])]);
  const deltas = chats.map(
    ({ task, figures }) => [task.id, { delta: mean(figures.map(({ delta }) => delta)) }] as const,
  );
  return {
    measures: {
      delta: mean(deltas.map(([, { delta }]) => delta)),
      drift: mean(prompts.map(({ figures }) => Math.min(...figures.map(({ divergence }) => divergence)))),
    },
    errors: 2 * tasks.length - chats.length - prompts.length,
    tasks: new Map(deltas),
  };
}

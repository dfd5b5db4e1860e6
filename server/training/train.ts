// A job from its last checkpoint to its verdict. It does not know how it was started or who watches.
import { Failure } from "../failure";
import { evaluate } from "./evaluate";
import type { JobWriter } from "./folder";
import type { Verdict } from "./format";
import type { Session } from "./rollouts";
import { isValidated } from "./schedule";
import { collapse, select } from "./selection";
import type { Splits } from "./splits";
import { takeStep } from "./step";
import { verdictOn } from "./verdict";

const CHECKPOINT_MS = 60_000;

export async function train(session: Session, splits: Splits, writer: JobWriter): Promise<Verdict> {
  const { history, folder } = writer;
  if (history.step > 0) await session.trainer.restore(folder.checkpoints.at(history.step));
  await learn(session, splits, writer);

  const selection = select(history.validations);
  if (!selection) {
    throw new Failure(
      `Training ended before its first validation because ${history.halted}. Start a new job with a lower learning rate.`,
    );
  }
  await folder.checkpoints.publish(selection.step, folder.adapter);
  const test = async (name: "before" | "after", step: number, done: number) => {
    const onProgress = (fraction: number) =>
      writer.phase({ message: `Testing the model ${name} training`, fraction: done + fraction / 2 });
    onProgress(0);
    await session.trainer.restore(folder.checkpoints.at(step));
    return evaluate(session, splits.test, {
      folder: folder.evaluation(name),
      views: ["full", "sharded", "cleaned"],
      conversations: session.job.choices.testTasks,
      step,
      onProgress,
    });
  };
  return verdictOn(
    await test("before", 0, 0),
    await test("after", selection.step, 0.5),
    selection,
    history.halted,
  );
}

async function learn(session: Session, splits: Splits, writer: JobWriter): Promise<void> {
  const { job, trainer, signal } = session;
  const { history, folder } = writer;
  let saved = performance.now();
  const save = async () => {
    writer.lost.throwIfAborted();
    await folder.checkpoints.save(trainer, history.step, select(history.validations)?.step);
    saved = performance.now();
  };

  while (history.halted === undefined) {
    const { step } = history;
    if (isValidated(step, job.recipe) && history.validations.at(-1)?.step !== step) {
      await save();
      await validate(session, splits, writer);
    } else if (performance.now() - saved > CHECKPOINT_MS) await save();
    if (step === job.recipe.steps) return;

    let reason = collapse(history.steps, history.validations, job.recipe.batch);
    if (reason === undefined) {
      writer.phase({ message: "Training" });
      const figures = await takeStep(session, splits.training, step + 1).catch(async (error: unknown) => {
        if (signal.aborted) await save();
        throw error;
      });
      if (figures) writer.append({ type: "step", ...figures });
      else reason = `the loss of step ${step + 1} was not a number`;
    }
    if (reason !== undefined) {
      await save();
      writer.append({ type: "halted", reason });
    }
  }
}

async function validate(session: Session, splits: Splits, writer: JobWriter): Promise<void> {
  const { step } = writer.history;
  const started = performance.now();
  const message = step === 0 ? "Validating the base model" : `Validating step ${step}`;
  writer.phase({ message });
  const { measures } = await evaluate(session, splits.validation, {
    folder: writer.folder.evaluation(`validation-${step}`),
    views: ["full", "sharded"],
    step,
    conversations: session.job.choices.validationTasks,
    onProgress: (fraction) => writer.phase({ message, fraction }),
  });
  writer.append({ type: "validation", step, measures, seconds: (performance.now() - started) / 1000 });
}

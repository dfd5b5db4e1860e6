// A fine-tune as text.
import { points } from "../documents/figures";
import { table } from "../documents/text";
import type { Dashboard, JobListing, JobPlan, JobStatus, Measures } from "../protocol";
import { duration, gigabytes, plural } from "../units";

export function describePlan({
  recipe,
  splits,
  device,
  seconds,
  memoryBytes,
  diskBytes,
  warnings,
}: JobPlan): string {
  return [
    `${plural(recipe.steps, "step")} of ${plural(recipe.batch, "conversation")} on the ${device}, LoRA rank ${recipe.rank}, learning rate ${recipe.learningRate}.`,
    `Tasks: ${splits.training} to train on, ${splits.validation} to choose a checkpoint, ${splits.test} for the verdict.`,
    `About ${duration(seconds[0])} with short replies and ${duration(seconds[1])} with long ones, then the test; up to ${gigabytes(memoryBytes)} of memory; ${gigabytes(diskBytes)} of disk.`,
    ...warnings,
  ].join("\n");
}

const stateOf = ({ state, step, lastStep }: JobStatus): string =>
  state === "finished" ? state : `${state} at step ${step} of ${lastStep}`;

export function describeJobs(listings: JobListing[]): string {
  const lines = listings.map(
    (each) => `${each.folder}: ${"unreadable" in each ? each.unreadable : stateOf(each)}`,
  );
  return lines.join("\n") || "No fine-tunes under .unlost/jobs.";
}

const cells = (measures: Measures): string[] =>
  "full" in measures
    ? [measures.full, measures.sharded].map(points)
    : [measures.delta, measures.drift].map((nats) => nats.toFixed(3));

export function describeJob(dashboard: Dashboard): string {
  const { folder, job, state, validations, verdict, failure, secondsLeft } = dashboard;
  const rows = validations.map(({ step, measures }) => [
    step === 0 ? "base model" : `step ${step}${step === verdict?.kept ? " (kept)" : ""}`,
    ...cells(measures),
  ]);
  const next = {
    running: `${secondsLeft === null ? "" : `About ${duration(secondsLeft)} left. `}To look again: unlost jobs show "${folder}"`,
    finished: `To use it: unlost export "${folder}" --ollama NAME`,
  };
  return [
    verdict?.text ?? failure?.message,
    rows.length > 0 &&
      table([["Validation", ...(job.graded ? ["full", "sharded"] : ["δ", "drift"])], ...rows]),
    `The job is ${stateOf(dashboard)}. ${state === "running" || state === "finished" ? next[state] : `To go on: unlost jobs resume "${folder}"`}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

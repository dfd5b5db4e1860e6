// What each step does. All of it follows from the seed, so a resumed job needs no saved random state.
import { Random } from "../random";
import type { Recipe } from "./format";

export const isPreservation = (step: number, seed: number, { preservation }: Recipe): boolean =>
  new Random(seed, "branch", step).chance(preservation);

export const isValidated = (step: number, { steps, validateEvery }: Recipe): boolean =>
  step % validateEvery === 0 || step === steps;

/** `done` is the share of all updates that came before. */
export const learningRateAt = (done: number, { learningRate, schedule }: Recipe): number =>
  schedule === "linear" ? learningRate * (1 - done) : learningRate;

/** Every task comes once before any comes again, in a new order each time round. Steps count from 1. */
export function batchAt<T>(step: number, seed: number, { batch }: Recipe, tasks: T[]): T[] {
  const chosen: T[] = [];
  while (chosen.length < batch) {
    const position = (step - 1) * batch + chosen.length;
    const order = new Random(seed, "order", Math.floor(position / tasks.length)).shuffled(tasks);
    chosen.push(...order.slice(position % tasks.length).slice(0, batch - chosen.length));
  }
  return chosen;
}

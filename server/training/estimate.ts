// Time, memory and disk for a job, from the model's shape and the machine's measured speeds.
import { mean } from "simple-statistics";
import { z } from "zod";
import type { Hardware } from "../backends/embedded/trainer";
import type { JobPlan } from "../protocol";
import type { Recipe } from "./format";
import { isValidated } from "./schedule";
import type { Splits } from "./splits";

/** What matters here of a model's `config.json`. */
export const shapeSchema = z.object({
  hidden_size: z.number(),
  intermediate_size: z.number(),
  num_hidden_layers: z.number(),
});
export type Shape = z.infer<typeof shapeSchema> & { parameters: number };

const CHARACTERS_PER_TOKEN = 4;
const [SHORT_REPLY, LONG_REPLY] = [30, 250];
/** Python, its libraries and a chunk of logits. */
const RUNTIME_BYTES = 1.5e9;
/** Where memory allows, the engine spends it on a cache, a second layout of the weights, and larger batches. */
const CACHE_BYTES = 2.7e9;
const MICRO_BATCH_TOKENS = 1024;
/** Python's time for one layer of one decoding step, which no hardware hides. */
const LAYER_SECONDS = 0.001;
/** The share of a large product's speed that a whole model reaches. */
const EFFICIENCY = 0.5;

type Estimate = Pick<JobPlan, "seconds" | "memoryBytes" | "diskBytes"> & {
  /** With gradient checkpointing, and nothing spent on speed. */
  leastMemoryBytes: number;
};

export function estimate(recipe: Recipe, splits: Splits, shape: Shape, hardware: Hardware): Estimate {
  const { hidden_size: width, intermediate_size: inner, num_hidden_layers: layers, parameters } = shape;
  const weightBytes = parameters * hardware.bytesPerWeight;
  const loraBytes = 4 * recipe.rank * layers * (11 * width + 3 * inner);
  const turns = mean(splits.training.map(({ shards }) => shards.length));
  const prompt =
    mean(splits.training.map(({ system = "", shards }) => (system + shards.join("")).length)) /
      CHARACTERS_PER_TOKEN +
    10 * turns;
  const generated = (reply: number) =>
    (turns - 1) * Math.min(reply, recipe.middleTokens) + Math.min(reply, recipe.answerTokens);

  const seconds = (reply: number): number => {
    const pass = ((prompt + generated(reply)) * 2 * parameters) / (hardware.operationsPerSecond * EFFICIENCY);
    // A batch waits for its longest conversation.
    const decoding =
      generated(1.5 * reply) * (weightBytes / hardware.bytesPerSecond + layers * LAYER_SECONDS);
    const validations = Array.from({ length: recipe.steps + 1 }).filter((_, step) =>
      isValidated(step, recipe),
    ).length;
    // A conversation is sampled, read by the teacher, and read forwards and backwards by the student.
    const step = decoding + recipe.batch * 4 * pass;
    return recipe.steps * step + validations * (decoding + splits.validation.length * 1.5 * pass);
  };

  // The LoRA is held as student, teacher, gradient and the optimiser's two moments.
  const fixed = RUNTIME_BYTES + weightBytes + 5 * loraBytes;
  const layerBytes = (14 * width + 5 * inner) * hardware.bytesPerWeight;
  // With gradient checkpointing a token keeps each layer's input, and one whole layer at a time.
  const leastMemoryBytes =
    fixed + (prompt + generated(Infinity)) * (layers * width * hardware.bytesPerWeight + 1.5 * layerBytes);
  const forSpeed = CACHE_BYTES + weightBytes + MICRO_BATCH_TOKENS * layers * layerBytes;
  return {
    seconds: [seconds(SHORT_REPLY), seconds(LONG_REPLY)],
    leastMemoryBytes,
    memoryBytes: Math.min(leastMemoryBytes + forSpeed, Math.max(leastMemoryBytes, hardware.memory)),
    // The first, best, latest and next checkpoints, each with its teacher and moments.
    diskBytes: 4 * 4 * loraBytes,
  };
}

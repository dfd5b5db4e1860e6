// One MAIGO step at the paper's sizes, against TRL, on random weights in the shapes of Qwen2.5. It needs an 80 GB GPU.
// Without CUDA, a tiny shape shows only that the benchmark works.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseModel } from "../../server/backends/connect";
import { downloadModel } from "../../server/backends/embedded/download";
import { prospectsOf } from "../../server/backends/embedded/trainer";
import { Random } from "../../server/random";
import { DEFAULT_MODEL } from "../../server/runs/format";
import { runPeer } from "./peers/python";
import { raceSteps, STEPS } from "./peers/steps";

const shapeOf = (
  width: number,
  inner: number,
  layers: number,
  heads: number,
  keyHeads: number,
  tokens: number,
) => ({
  hidden_size: width,
  intermediate_size: inner,
  num_hidden_layers: layers,
  num_attention_heads: heads,
  num_key_value_heads: keyHeads,
  vocab_size: tokens,
});
const full = { batch: 64, middleTokens: 128, answerTokens: 256, rank: 64, learningRate: 5e-6 };
const ON_CUDA = [
  { size: "1.5B", shape: shapeOf(1536, 8960, 28, 12, 2, 151_936), changes: full, microBatch: 8, target: 8 },
  { size: "7B", shape: shapeOf(3584, 18_944, 28, 28, 4, 152_064), changes: full, microBatch: 4, target: 4.5 },
];
const small = { batch: 4, middleTokens: 4, answerTokens: 8 };
const ELSEWHERE = [{ size: "tiny", shape: shapeOf(32, 64, 2, 4, 2, 50_000), changes: small, microBatch: 2 }];

/** For uneven replies, one token in so many ends a reply. */
const MEAN_LENGTH = 64;
const WORDS = "red green blue small large table chair north south river stone paper".split(" ");

export default async function gpuStep(folder: string) {
  const smol = await downloadModel(parseModel(DEFAULT_MODEL).name, {}, "settings");
  const { hardware } = await prospectsOf({ ...smol, storedInFloat32: false, suitsGguf: false }, {});
  const random = new Random(0);
  const turn = () => Array.from({ length: 20 }, () => random.pick(WORDS)).join(" ");

  const rows = [];
  for (const { size, shape, ...work } of hardware.device === "cuda" ? ON_CUDA : ELSEWHERE) {
    const name = join(folder, size);
    const tokens = await runPeer("random_model.py", { tokenizer: smol.folder, shape, folder: name }, folder);
    const tasks = Array.from({ length: STEPS * work.changes.batch }, (_, index) => ({
      id: String(index),
      shards: Array.from({ length: 5 }, turn),
    }));
    rows.push({
      device: hardware.name,
      size,
      replies: "fixed",
      ...(await raceSteps({ name, tasks, ...work }, folder)),
    });

    const ends = Array.from({ length: tokens / MEAN_LENGTH }, (_, index) => index * MEAN_LENGTH);
    await writeFile(join(name, "generation_config.json"), JSON.stringify({ eos_token_id: ends }));
    rows.push({
      device: hardware.name,
      size,
      replies: "uneven",
      ...(await raceSteps({ name, tasks, ...work }, folder)),
    });
  }
  return rows;
}

// The first 50 questions of GSM8K's test set, sharded by SmolLM2-1.7B. The prompt was written on its training set.
import { join } from "node:path";
import { splitBySentence } from "../../server/sharding/sentences";
import { readTaskFile } from "../../server/tasks/read";
import { unlost } from "../support/cli";
import { hasSharedData, sharedData } from "../support/shared-data";
import { timed } from "./timing";

const MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct";
const words = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");

/** Apart from the product's own check, so that a fault in that one shows. "One" is too often a pronoun. */
function numbersIn(text: string): Set<string> {
  const figures = text.matchAll(/(\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)(%| percent)?/g);
  const spelled = (text.toLowerCase().match(/\w+/g) ?? []).map((word) => words.indexOf(word));
  return new Set([
    ...Array.from(
      figures,
      ([, digits, percent]) => Number(digits.replaceAll(",", "")) + (percent ? "%" : ""),
    ),
    ...spelled.filter((value) => value > 1).map(String),
  ]);
}

type Sharded = { full: string; shards: string[]; made: { by: string } };

function tally(tasks: Sharded[]) {
  const byModel = tasks.filter(({ made }) => made.by === "model");
  const keepsNumbers = ({ full, shards }: Sharded) => {
    const kept = numbersIn(shards.join(" "));
    return [...numbersIn(full)].every((value) => kept.has(value));
  };
  const isOwn = ({ full, shards }: Sharded) => String(shards) !== String(splitBySentence(full));
  return {
    tasks: tasks.length,
    "keep every number": tasks.filter(keepsNumbers).length,
    "by the model": byModel.length,
    "and unlike the sentence split": byModel.filter(isOwn).length,
  };
}

export default async function shard(folder: string) {
  if (!hasSharedData) return [{ skipped: "../shared/data is absent" }];
  const out = join(folder, "gsm8k.tasks.jsonl");
  const [seconds, { status, stderr }] = await timed(() =>
    unlost(["shard", sharedData("gsm8k", "test.jsonl"), "--limit", 50, "--model", MODEL, "--out", out]),
  );
  if (status !== 0) throw new Error(stderr);
  const tasks = (await readTaskFile(out)).entries.map(({ task }) => task as unknown as Sharded);
  return [{ ...tally(tasks), seconds }];
}

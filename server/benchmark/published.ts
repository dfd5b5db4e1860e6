// Figures from "LLMs Get Lost In Multi-Turn Conversation" (arXiv 2505.06120), and how a run differs from it.
import type { Conditions, Published } from "../analysis/types";

const SAMPLES = 10;

const rows: Published["rows"] = [
  {
    name: "GPT-4o, four kinds",
    scores: { full: 93.0, concat: 90.9, sharded: 59.1, recap: 76.6, snowball: 65.3 },
  },
  {
    name: "GPT-4o-mini, four kinds",
    scores: { full: 86.8, concat: 84.4, sharded: 50.4, recap: 66.5, snowball: 61.8 },
  },
  { name: "Llama-3.1-8B, math", scores: { full: 63.9, concat: 62.6, sharded: 37.4 } },
  { name: "Llama-3.1-8B, actions", scores: { full: 82.9, concat: 83.0, sharded: 45.5 } },
];

const overall =
  "Over the paper's 15 models, sharded scores 39% below full and concat 5% below; aptitude falls by 16%, and unreliability rises by 112%.";

export function published({ protocol, samples, logged, temperature, maxTokens }: Conditions): Published {
  const samePlay = protocol === "lic";
  const differences = [
    !samePlay &&
      "the turns go in as written and only the last reply counts, where the paper simulates the user and stops at the first right answer",
    logged ? "a log does not say how it was sampled" : "the prompts and the graders are Unlost's own",
    samples !== SAMPLES && `the paper plays each task ${SAMPLES} times`,
    temperature !== 1 && "the paper samples at temperature 1",
    maxTokens !== 1000 && "the paper allows 1,000 tokens for a reply",
  ].filter((difference) => difference !== false);
  const standing = samePlay ? "Only roughly comparable" : "Not comparable";
  return { rows, overall, standing, caveat: `${standing} with this run: ${differences.join("; ")}.` };
}

// What the benchmark's records have in common, in each dialect that occurs.
import { z } from "zod";
import { isObject } from "../grading/last-object";
import type { Finding } from "./problems";

const placeSchema = z.union([z.number(), z.string()]).transform(Number).catch(NaN);

const shardSchema = z.preprocess(
  (shard) => {
    const text = isObject(shard) ? (shard.shard ?? shard.shard_text) : shard;
    return typeof text === "string" ? { text, shard_id: isObject(shard) ? shard.shard_id : undefined } : null;
  },
  z.object(
    { text: z.string(), shard_id: placeSchema },
    { error: 'must be a text, or an object with the text under "shard" or "shard_text".' },
  ),
);

export const documentShardSchema = z.object({ doc_idxs: z.array(z.int()).min(1), shard_id: placeSchema });

export const recordSchema = z.object({
  task_id: z.union([z.string(), z.int()], { error: "must be a text in double quotes." }).nullish(),
  shards: z.array(shardSchema),
});

export const inOrder = <Shard extends { shard_id: number }>(shards: Shard[]): Shard[] =>
  shards.every(({ shard_id }) => Number.isFinite(shard_id))
    ? shards.toSorted((a, b) => a.shard_id - b.shard_id)
    : shards;

export function shardTexts(shards: z.infer<typeof shardSchema>[], findings: Finding[]): string[] {
  const filled = shards.filter(({ text }, index) => {
    if (text.trim()) return true;
    const message = "This shard is blank, and is left out. Write it, or remove it.";
    findings.push({ severity: "warning", path: ["shards", index], message });
    return false;
  });
  return inOrder(filled).map(({ text }) => text);
}

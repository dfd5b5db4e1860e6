import { median } from "simple-statistics";

const SMALLEST_DELTA = 1e-6;

/** MAIGO's w for the last of these middle turns, from each one's δ: low if history pushed it unusually hard. */
export function reliability(deltas: number[]): number {
  const positive = deltas.map((delta) => Math.max(delta, SMALLEST_DELTA));
  const usual = median(positive);
  return usual / (usual + (positive.at(-1) ?? usual));
}

import { createHash } from "node:crypto";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";

/** A stable hexadecimal fingerprint of any JSON value. */
export const fingerprint = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** Fits 31 bits, since some servers read a seed as a signed integer and take -1 for "random". */
export const deriveSeed = (...parts: (string | number)[]): number =>
  parseInt(fingerprint(parts).slice(0, 8), 16) >>> 1;

export class Random {
  private readonly generator;

  constructor(...seed: (string | number)[]) {
    this.generator = mersenne(deriveSeed(...seed));
  }

  /** Both ends included. */
  integer(low: number, high: number): number {
    return uniformInt(this.generator, low, high);
  }

  chance(probability: number): boolean {
    return uniformFloat64(this.generator) < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.integer(0, items.length - 1)] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    return items
      .map((item) => ({ item, rank: uniformFloat64(this.generator) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }
}

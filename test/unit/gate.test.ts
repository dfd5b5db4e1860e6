import { describe, expect, test } from "vitest";
import { falls, gateRate, spreads } from "../support/simulated-choices";

describe.each(Object.keys(spreads))("on 100 tasks × 4 samples in three views, %s, the gate", (spread) => {
  test("fires on at most 5% of pairs of equal runs", () => {
    expect(gateRate(spread, 0, "", 1500)).toBeLessThanOrEqual(0.05);
  });

  test.each(Object.keys(falls))("fires on at least 80% of 15-point drops in one view where %s", (fall) => {
    expect(gateRate(spread, 15, fall, 250)).toBeGreaterThanOrEqual(0.8);
  });
});

/** Seconds, and what the work returned. */
export async function timed<T>(work: () => Promise<T>): Promise<[number, T]> {
  const started = performance.now();
  const result = await work();
  return [Math.round(performance.now() - started) / 1000, result];
}

export const rounded = (value: number, digits = 2): number => Number(value.toFixed(digits));

export const verdict = (met: boolean): string => (met ? "met" : "MISSED");

/** A benchmark's size, which the variable `UNLOST_BENCH_<name>` changes. */
export const sized = (name: string, usual: string | number): string =>
  process.env[`UNLOST_BENCH_${name}`] ?? String(usual);

// Amounts in words, the same in the editor, the webview and the command line.

export const plural = (amount: number, noun: string): string =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

export const listed = (items: string[]): string => new Intl.ListFormat("en").format(items);

/** What rounds to zero has no sign. */
export const fixed = (value: number, digits: number): string => Number(value.toFixed(digits)).toFixed(digits);

export const withSign = (value: number, digits: number): string =>
  (Number(value.toFixed(digits)) > 0 ? "+" : "") + fixed(value, digits);

/** Whole points, except that 0.3 must not read as 0: it decides a verdict. */
export const figure = (points: number): number =>
  Math.abs(points) < 1 ? Number(points.toFixed(2)) : Math.sign(points) * Math.round(Math.abs(points));

export const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;

/** Rounded as befits an estimate. */
export function duration(seconds: number): string {
  if (seconds < 55) return `${Math.max(5, Math.ceil(seconds / 5) * 5)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** "hf:HuggingFaceTB/SmolLM2-360M-Instruct" is "SmolLM2-360M-Instruct". */
export const shortModel = (model: string): string => model.replace(/^\w+:(.*[/\\](?=.))?/, "");

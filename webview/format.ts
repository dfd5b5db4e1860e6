export const whole = (amount: number): string => amount.toLocaleString("en");

export function points(value: number | null | undefined): string {
  if (value === null || value === undefined) return "–";
  return String(Math.round(value)).replace("-", "−");
}

export const range = (low: number | null, high: number | null): string =>
  low === null ? "–" : `${points(low)} to ${points(high)}`;

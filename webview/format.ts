import { withSign } from "../server/units";

export const whole = (amount: number): string => amount.toLocaleString("en");

export function points(value: number | null | undefined): string {
  if (value === null || value === undefined) return "–";
  return String(Math.round(value)).replace("-", "−");
}

export const signed = (value: number, digits = 0): string => withSign(value, digits).replace("-", "−");

export const range = (low: number | null, high: number | null): string =>
  low === null ? "–" : `${points(low)} to ${points(high)}`;

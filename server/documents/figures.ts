export const points = (value: number | null | undefined): string => value?.toFixed(1) ?? "-";
export const signed = (value: number): string => `${value > 0 ? "+" : ""}${points(value)}`;

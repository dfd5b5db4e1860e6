// Points in a table, to one decimal.
import { fixed, withSign } from "../units";

export const points = (value: number | null | undefined): string => (value == null ? "-" : fixed(value, 1));
export const signed = (value: number): string => withSign(value, 1);

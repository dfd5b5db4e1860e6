// What every command shares.
import { type Command, InvalidArgumentError } from "@commander-js/extra-typings";
import type { Access } from "../backends/backend";

export const PROBLEMS_FOUND = 1;
export const COULD_NOT_RUN = 2;
export const INTERRUPTED = 130;

/** A command's result, for `--json` and for people. */
export interface Printout {
  value: unknown;
  text: string;
  status?: number;
}

export type Program = Command<[], { json?: true }>;
export type Print = (printout: Printout) => void;

export function number(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

export function count(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1.");
  return Number(text);
}

/** Keys come from the environment, since other users can read a command's arguments. */
export const accessTo = (url?: string): Access => ({
  url,
  apiKey: process.env.UNLOST_API_KEY,
  hubToken: process.env.HF_TOKEN,
});

/** Aborts on the first Ctrl+C; a second one ends the process as usual. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const abort = () => (controller.signal.aborted ? process.exit(INTERRUPTED) : controller.abort());
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, abort);
  return controller.signal;
}

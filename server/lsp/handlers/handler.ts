import type { Answer, Calls, Events, Params } from "../../protocol";

/** One function for each call of a part of the protocol. */
export type Handlers<Part> = {
  [Method in keyof Part & keyof Calls]: (
    params: Params<Method>,
    signal: AbortSignal,
  ) => Answer<Method> | Promise<Answer<Method>>;
};
export type Notify = <Event extends keyof Events>(event: Event, params: Events[Event]) => void;

export const PROGRESS_MS = 200;

// How a page asks the extension for something. Each page lists its requests in one interface of functions.
import type { Failed } from "./failures";
import type { Answer, Calls, Params } from "./index";

/** Calls of the worker as a page sees them: without the parameters that the extension fills in. */
export type Forwarded<Methods extends keyof Calls, Filled extends string = never> = {
  [Method in Methods]: (params: Without<Params<Method>, Filled>) => Answer<Method>;
};
type Without<Given, Keys extends string> = Given extends object ? Omit<Given, Keys> : Given;

export type PageParams<Request> = Request extends (params: infer Given, ...rest: never[]) => unknown
  ? Given
  : never;
export type PageAnswer<Request> = Request extends (...all: never[]) => infer Result ? Result : never;
/** A request that reports progress declares a listener for it as its second parameter. */
export type PageProgress<Request> = Request extends (
  params: never,
  report: (step: infer Step) => void,
) => unknown
  ? Step
  : never;

export type FromPage =
  { bridge: "request"; id: string; method: string; params: unknown } | { bridge: "cancel"; id: string };

export type ToPage =
  | { bridge: "progress" | "answer"; id: string; value: unknown }
  | { bridge: "failure"; id: string; value: Failed };

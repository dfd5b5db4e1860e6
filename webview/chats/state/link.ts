// The page's state lives in plain objects, so that work goes on while another chat is shown.
import { useLayoutEffect, useReducer } from "preact/hooks";
import type { ChatRef, InspectorRequests } from "../../../server/protocol";
import { requester } from "../../host";

export const ask = requester<InspectorRequests>();

let draw: (() => void) | undefined;

/** Call after changing any state. */
export const redraw = (): void => draw?.();

export function useRedraw(): void {
  const [, count] = useReducer((draws: number) => draws + 1, 0);
  useLayoutEffect(() => void (draw = () => count(null)), []);
}

/** Tells the chats of one tab apart. */
export const keyOf = (ref: ChatRef): string =>
  "id" in ref ? ref.id : `${ref.view}/${ref.sample}/${ref.task}`;

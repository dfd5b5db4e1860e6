import { useLayoutEffect, useReducer } from "preact/hooks";
import type {
  Activity,
  FromReport,
  LiveTurn,
  ShownRun,
  TaskConversations,
  ToReport,
} from "../../server/protocol";
import { channel, store } from "../host";

export const { send, listen } = channel<ToReport, FromReport>();

interface RunState {
  run?: ShownRun;
  activity?: Activity;
  conversations?: TaskConversations;
  live: Record<string, LiveTurn>;
}

const keyOf = ({ view, sample, turn }: LiveTurn) => `${view} ${sample} ${turn}`;

function receive(state: RunState, message: ToReport): RunState {
  switch (message.type) {
    case "run":
      return { ...state, run: message.run };
    case "conversations":
      return { ...state, conversations: message.conversations };
    case "activity":
      return {
        ...state,
        activity: message.activity,
        live: message.activity?.state === "working" ? state.live : {},
      };
    case "live":
      return {
        ...state,
        live: { ...state.live, ...Object.fromEntries(message.turns.map((turn) => [keyOf(turn), turn])) },
      };
  }
}

/** All that the extension has told this page. */
export function useRun(): RunState {
  const [state, dispatch] = useReducer(receive, { live: {} });
  useLayoutEffect(() => listen(dispatch), []);
  // After a reload, the extension finds the run by this.
  useLayoutEffect(() => state.run && store("folder", state.run.folder), [state.run?.folder]);
  return state;
}

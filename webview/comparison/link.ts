// What both pages know of the editor: when to look again, and how to ask.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ComparisonPage, Failed, FixPage, ResultActions, ToResultPage } from "../../server/protocol";
import { channel, failureOf, requester, store } from "../host";

export const ask = requester<ComparisonPage & FixPage & ResultActions>();
const { listen } = channel<ToResultPage, never>();

/** Work in another process may die without touching a file. */
const POLL_MS = 3000;

export function useEditor(): Partial<ToResultPage> {
  const [told, setTold] = useState<Partial<ToResultPage>>({});
  useLayoutEffect(() => {
    void ask("page/ready", {});
    return listen((message) => {
      store("folder", message.folder);
      setTold(message);
    });
  }, []);
  return told;
}

interface Answered<Value> {
  value?: Value;
  failure?: Failed;
}

/** Asks again when `version` changes, and meanwhile keeps the last answer about the same `subject`. */
export function useAnswer<Value>(
  request: () => Promise<Value>,
  subject: string,
  version: number | undefined,
  isRunning?: (value: Value) => boolean,
): Answered<Value> {
  const [answer, setAnswer] = useState<Answered<Value> & { subject?: string; version?: number }>({});
  const [busy, setBusy] = useState(false);
  const poll = useRef<number>(undefined);
  const current = answer.subject === subject;
  // One request at a time, so that a large run cannot pile them up.
  useEffect(() => {
    if (busy || version === undefined || (current && answer.version === version)) return;
    clearTimeout(poll.current);
    setBusy(true);
    void request()
      .then(
        (value) => {
          setAnswer({ value, subject, version });
          if (isRunning?.(value))
            poll.current = window.setTimeout(() => setAnswer({ value, subject }), POLL_MS);
        },
        (error: unknown) => setAnswer({ failure: failureOf(error), subject, version }),
      )
      .finally(() => setBusy(false));
  });
  return current ? answer : {};
}

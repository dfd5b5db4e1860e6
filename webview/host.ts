// The page's link to the editor: messages, and state that outlives a tab switch or a reload.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Failed, FromPage, PageAnswer, PageParams, PageProgress, ToPage } from "../server/protocol";

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): Record<string, unknown> | undefined;
  setState(state: Record<string, unknown>): void;
};

const editor = acquireVsCodeApi();

export interface Channel<Received, Sent> {
  send: (message: Sent) => void;
  /** Returns the function that stops listening. */
  listen: (listener: (message: Received) => void) => () => void;
}

export const channel = <Received, Sent>(): Channel<Received, Sent> => ({
  send: (message) => editor.postMessage(message),
  listen(listener) {
    const receive = ({ data }: MessageEvent<object>) => {
      if (!("bridge" in data)) listener(data as Received);
    };
    addEventListener("message", receive);
    return () => removeEventListener("message", receive);
  },
});

const pending = new Map<string, (message: ToPage) => void>();
addEventListener("message", ({ data }: MessageEvent<ToPage | { bridge?: undefined }>) => {
  if (data.bridge) pending.get(data.id)?.(data);
});

/** What to show for the error of a request. */
export const failureOf = (error: unknown): Failed =>
  error instanceof Error && error.cause
    ? (error.cause as Failed)
    : { state: "failed", message: String(error), remedies: [] };

/** Makes the function by which a page asks its `Panel.serve`. An aborted request still settles, as its work ends. */
export const requester =
  <Requests>() =>
  <Method extends keyof Requests & string>(
    method: Method,
    params: PageParams<Requests[Method]>,
    options: { signal?: AbortSignal; onProgress?: (progress: PageProgress<Requests[Method]>) => void } = {},
  ) =>
    new Promise<PageAnswer<Requests[Method]>>((resolve, reject) => {
      // Not a counter: the answers to a page that was unloaded may reach the next one.
      const id = crypto.randomUUID();
      const send = (message: FromPage) => editor.postMessage(message);
      pending.set(id, (message) => {
        if (message.bridge === "progress") return options.onProgress?.(message.value as never);
        pending.delete(id);
        if (message.bridge === "failure") reject(new Error(message.value.message, { cause: message.value }));
        else resolve(message.value as never);
      });
      options.signal?.addEventListener("abort", () => send({ bridge: "cancel", id }));
      send({ bridge: "request", id, method, params });
    });

export const store = (key: string, value: unknown): void =>
  editor.setState({ ...editor.getState(), [key]: value });

export const stored = <Value>(key: string, initial: Value): Value =>
  (editor.getState()?.[key] as Value | undefined) ?? initial;

/** The last of what a panel sends about its folder, by which the extension finds it again after a reload. */
export function useShown<Shown extends { folder: string }>({
  send,
  listen,
}: Channel<Shown, { type: "show" }>) {
  const [shown, setShown] = useState<Shown>();
  useLayoutEffect(() => {
    send({ type: "show" });
    return listen((message) => {
      store("folder", message.folder);
      setShown(message);
    });
  }, []);
  return shown;
}

export function useStored<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => stored(key, initial));
  return [
    value,
    (next) => {
      store(key, next);
      setValue(next);
    },
  ];
}

/** Puts the page back where it was last scrolled to under this key. */
export function useStoredScroll(key: string): void {
  useLayoutEffect(() => {
    scrollTo(0, stored(key, 0));
    const save = () => store(key, scrollY);
    addEventListener("scroll", save);
    return () => removeEventListener("scroll", save);
  }, [key]);
}

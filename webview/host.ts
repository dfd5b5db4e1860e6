// The page's link to the editor: messages, and state that outlives a tab switch or a reload.
import { useLayoutEffect, useState } from "preact/hooks";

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
    const receive = ({ data }: MessageEvent<Received>) => listener(data);
    addEventListener("message", receive);
    return () => removeEventListener("message", receive);
  },
});

export const store = (key: string, value: unknown): void =>
  editor.setState({ ...editor.getState(), [key]: value });

export const stored = <Value>(key: string, initial: Value): Value =>
  (editor.getState()?.[key] as Value | undefined) ?? initial;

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

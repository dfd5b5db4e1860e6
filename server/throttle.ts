/** Passes on at most one value an interval, and always the last one. */
export function throttle<T>(
  milliseconds: number,
  deliver: (value: T) => void,
): { push: (value: T) => void; flush: () => void } {
  let held: [T] | undefined;
  let timer: NodeJS.Timeout | undefined;
  const flush = () => {
    clearTimeout(timer);
    const due = held;
    held = timer = undefined;
    if (due) deliver(due[0]);
  };
  const push = (value: T) => {
    held = [value];
    timer ??= setTimeout(flush, milliseconds);
  };
  return { push, flush };
}

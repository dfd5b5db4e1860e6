import { useState } from "preact/hooks";
import type { Effect, Failed, Subject } from "../../server/protocol";
import { actionButton, activityBanner, Banner } from "../Banner";
import { signed } from "../format";
import { failureOf } from "../host";
import { ask } from "./link";

export const Action = actionButton<"stop" | "resume" | "log">(
  ({ type }) => void ask("page/act", { action: type }),
);

/** In colour only where the interval leaves 0 out. */
const toneOf = ({ low, high }: Effect): string => (low > 0 ? "rise" : high < 0 ? "fall" : "level");

export function Difference({ effect }: { effect: Effect | undefined }) {
  if (!effect) return <>–</>;
  return (
    <>
      <strong class={toneOf(effect)}>{signed(effect.difference)}</strong>{" "}
      <span class="muted">
        ({signed(effect.low)} to {signed(effect.high)})
      </span>
    </>
  );
}

export const barOf = (label: string, effect: Effect) => ({
  ...effect,
  label,
  value: effect.difference,
  color: effect.low > 0 ? "--cleaned" : effect.high < 0 ? "--contaminated" : "--listed",
});

export const ActivityBanner = activityBanner(Action, (remedy) => void ask("page/mend", { remedy }));

export const Unreadable = ({ failure }: { failure: Failed | undefined }) =>
  failure ? <Banner kind="failed" text={failure.message} /> : null;

export function ExportButton({ subject }: { subject: Subject }) {
  const [failure, setFailure] = useState<Failed>();
  const start = () => {
    setFailure(undefined);
    ask("page/export", { subject }).catch((error: unknown) => setFailure(failureOf(error)));
  };
  return (
    <>
      {failure && (
        <span class="fall" role="alert">
          {failure.message}
        </span>
      )}
      <button onClick={start}>Export…</button>
    </>
  );
}

export const OpenLink = ({ folder, label }: { folder: string; label: string }) => (
  <button class="link" onClick={() => void ask("page/openRun", { folder })}>
    {label}
  </button>
);

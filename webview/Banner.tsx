import type { ComponentChildren } from "preact";
import type { Activity, Failed, Remedy } from "../server/protocol";

interface Props {
  kind: "working" | "stopped" | "failed";
  text: string;
  progress?: number | "unknown";
  /** Its buttons. */
  children?: ComponentChildren;
}

/** Messages mark a command with backticks. */
export const WithCode = ({ text }: { text: string }) =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));

/** It fades in late, so that a quick page does not flicker. */
export const Loading = ({ what }: { what: string }) => (
  <p class="vacant loading" role="status">
    Reading {what}…
  </p>
);

export function Banner({ kind, text, progress, children }: Props) {
  const known = typeof progress === "number";
  return (
    <section class={`banner ${kind}`} aria-label="Status">
      <p role={kind === "failed" ? "alert" : undefined}>
        <WithCode text={text} />
      </p>
      <div class="actions">{children}</div>
      {progress !== undefined && (
        <div
          class={known ? "progress" : "progress unknown"}
          role="progressbar"
          aria-label="Progress"
          aria-valuenow={known ? Math.floor(100 * progress) : undefined}
          style={{ width: known ? `${100 * progress}%` : undefined }}
        />
      )}
    </section>
  );
}

/** All that a page shows when its folder cannot be read. */
export const FailedPage = ({ what, why }: { what: string; why: string }) => (
  <>
    <h1>Cannot read {what}</h1>
    <Banner kind="failed" text={why} />
  </>
);

export function RemedyButtons({ failure, onMend }: { failure: Failed; onMend: (remedy: Remedy) => void }) {
  return failure.remedies.map(({ remedy, label }, index) => (
    <button key={remedy} class={index ? "" : "primary"} onClick={() => onMend(remedy)}>
      {label}
    </button>
  ));
}

/** Makes a page's button, which sends the editor a message of the given type. */
export const actionButton =
  <Type extends string>(send: (message: { type: Type }) => void) =>
  ({ type, label, primary }: { type: Type; label: string; primary?: boolean }) => (
    <button class={primary ? "primary" : ""} onClick={() => send({ type })}>
      {label}
    </button>
  );

/** Makes a page's banner for what this window is doing, or why it could not. */
export const activityBanner =
  (Action: ReturnType<typeof actionButton<"stop" | "resume" | "log">>, onMend: (remedy: Remedy) => void) =>
  ({ activity }: { activity: Activity | undefined }) => {
    if (activity?.state === "working") {
      return (
        <Banner kind="working" text={activity.message} progress={activity.fraction ?? "unknown"}>
          <Action type="stop" label="Stop" />
          <Action type="log" label="Show Log" />
        </Banner>
      );
    }
    return activity?.state !== "failed" ? null : (
      <Banner kind="failed" text={activity.message}>
        <RemedyButtons failure={activity} onMend={onMend} />
        <Action type="resume" label="Try Again" />
        <Action type="log" label="Show Log" />
      </Banner>
    );
  };

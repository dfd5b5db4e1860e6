import type { ComponentChildren } from "preact";
import type { Activity, Report } from "../../server/protocol";
import { count, whole } from "../format";
import { send } from "./useRun";

/** Where the run stands, and the buttons that move it on. A clean finish needs none. */
export function RunBanner({ report, activity }: { report: Report | null; activity: Activity | undefined }) {
  if (activity?.state === "working") {
    return (
      <Banner kind="working" text={activity.message} progress={activity.fraction ?? "unknown"}>
        <Action type="stop" label="Stop" />
        <Action type="log" label="Show Log" />
      </Banner>
    );
  }
  if (activity?.state === "failed") {
    return (
      <Banner kind="failed" text={activity.message}>
        {activity.remedies.map(({ remedy, label }, index) => (
          <button key={remedy} class={index ? "" : "primary"} onClick={() => send({ type: "mend", remedy })}>
            {label}
          </button>
        ))}
        <Action type="resume" label="Try Again" />
        <Action type="log" label="Show Log" />
      </Banner>
    );
  }
  if (!report) {
    return (
      <Banner kind="stopped" text="Stopped before the model was ready.">
        <Action type="resume" label="Start Again" primary />
      </Banner>
    );
  }
  const played = `${whole(report.done)} of ${count(report.total, "conversation")}`;
  if (report.state === "running") {
    return (
      <Banner
        kind="working"
        text={`Running in another process: ${played}.`}
        progress={report.done / report.total}
      />
    );
  }
  if (report.state === "stopped") {
    const text =
      activity?.state === "budget"
        ? `Paused at its token budget, after ${played}. Resuming spends as much again.`
        : `Stopped after ${played}. They are saved.`;
    return (
      <Banner kind="stopped" text={text}>
        <Action type="resume" label="Resume" primary />
      </Banner>
    );
  }
  return report.failed === 0 ? null : (
    <Banner
      kind="stopped"
      text={`${count(report.failed, "conversation")} ended in an error. Scores leave errors out.`}
    >
      <Action type="resume" label="Retry Errors" primary />
    </Banner>
  );
}

function Action({
  type,
  label,
  primary,
}: {
  type: "stop" | "resume" | "log";
  label: string;
  primary?: boolean;
}) {
  return (
    <button class={primary ? "primary" : ""} onClick={() => send({ type })}>
      {label}
    </button>
  );
}

function Banner(props: {
  kind: "working" | "stopped" | "failed";
  text: string;
  progress?: number | "unknown";
  children?: ComponentChildren;
}) {
  const { kind, text, progress, children } = props;
  const known = typeof progress === "number";
  return (
    <section class={`banner ${kind}`} aria-label="Run status">
      <p role={kind === "failed" ? "alert" : undefined}>{text}</p>
      <div class="actions">{children}</div>
      {progress !== undefined && (
        <div
          class={known ? "progress" : "progress unknown"}
          role="progressbar"
          aria-valuenow={known ? Math.floor(100 * progress) : undefined}
          style={{ width: known ? `${100 * progress}%` : undefined }}
        />
      )}
    </section>
  );
}

import type { Activity, RunStatus } from "../../server/protocol";
import { plural } from "../../server/units";
import { actionButton, activityBanner, Banner } from "../Banner";
import { whole } from "../format";
import { send } from "./useRun";

const Action = actionButton<"stop" | "resume" | "log">(send);
const ActivityBanner = activityBanner(Action, (remedy) => send({ type: "mend", remedy }));

/** Where the run stands, and the buttons that move it on. A clean finish needs none. */
export function RunBanner({
  report,
  activity,
}: {
  report: RunStatus | null;
  activity: Activity | undefined;
}) {
  if (activity?.state === "working" || activity?.state === "failed")
    return <ActivityBanner activity={activity} />;
  if (!report) {
    return (
      <Banner kind="stopped" text="Stopped before the model was ready.">
        <Action type="resume" label="Start Again" primary />
      </Banner>
    );
  }
  const played = `${whole(report.done)} of ${plural(report.total, "conversation")}`;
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
      text={`${plural(report.failed, "conversation")} ended in an error. Scores leave errors out.`}
    >
      <Action type="resume" label="Retry Errors" primary />
    </Banner>
  );
}

import { useEffect, useState } from "preact/hooks";
import type { Failed, JobStatus } from "../../server/protocol";
import { duration } from "../../server/units";
import { Banner, RemedyButtons } from "../Banner";
import { Action, send } from "./channel";

/** Where the job stands, and the buttons that move it on. */
export function JobBanner({ status, failure }: { status: JobStatus; failure: Failed | undefined }) {
  const { state, step, lastStep, phase, secondsLeft } = status;
  const [stopping, setStopping] = useState(false);
  useEffect(() => setStopping(false), [state]);
  const steps = `step ${step} of ${lastStep}`;

  if (state === "finished") return null;
  if (state === "running") {
    const left = secondsLeft === null ? "" : ` · about ${duration(secondsLeft)} left`;
    const between = step > 0 && step < lastStep;
    const stop = () => {
      setStopping(true);
      send({ type: "stop" });
    };
    return (
      <Banner
        kind="working"
        text={
          stopping
            ? "Saving a checkpoint, then stopping"
            : `${phase?.message ?? "Starting"} · ${steps}${left}`
        }
        progress={between ? step / lastStep : (phase?.fraction ?? "unknown")}
      >
        <button disabled={stopping} onClick={stop}>
          Stop
        </button>
        <Action type="log" label="Show Log" />
      </Banner>
    );
  }
  if (failure) {
    return (
      <Banner kind="failed" text={failure.message}>
        <RemedyButtons failure={failure} onMend={(remedy) => send({ type: "mend", remedy })} />
        <Action type="resume" label="Try Again" />
        <Action type="log" label="Show Log" />
      </Banner>
    );
  }
  const text =
    state === "stopped"
      ? `Stopped at ${steps}. It is saved.`
      : `Its process was ended at ${steps}. It can go on from its last checkpoint.`;
  return (
    <Banner kind="stopped" text={text}>
      <Action type="resume" label="Resume" primary />
    </Banner>
  );
}

import { Banner, RemedyButtons } from "../Banner";
import type { Work } from "./state/work";

interface Props {
  work: Work | undefined;
  /** Said while the worker tells nothing more exact. */
  doing: string;
  fraction?: number;
}

/** Progress with Stop, or why it ended early with the buttons that mend it. Nothing once it is done. */
export function WorkStatus({ work, doing, fraction }: Props) {
  if (!work || work.state === "done") return null;
  const { state, progress } = work;
  if (state === "working")
    return (
      <Banner
        kind="working"
        text={progress?.message ?? doing}
        progress={progress?.fraction ?? fraction ?? "unknown"}
      >
        <button onClick={() => work.stop()}>Stop</button>
      </Banner>
    );
  const again = <button onClick={() => void work.start()}>Try Again</button>;
  if (state === "stopped")
    return (
      <Banner kind="stopped" text="Stopped.">
        {again}
      </Banner>
    );
  return (
    <Banner kind="failed" text={state.message}>
      <RemedyButtons failure={state} onMend={(remedy) => void work.mend(remedy)} />
      {again}
    </Banner>
  );
}

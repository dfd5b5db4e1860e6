import { useEffect, useRef, useState } from "preact/hooks";
import type { Failed, Grade, ShownTask } from "../../server/protocol";
import { Banner, RemedyButtons } from "../Banner";
import { GradeLine, markOf } from "../conversation/Grade";
import { failureOf, useStored } from "../host";
import { ask, type Session } from "./session";

const labels = {
  program: ["Run It", "Running the reply…"],
  judge: ["Ask the Judge", "Asking the judge model…"],
};

/** A check that costs nothing is tried as the reply is typed; the others wait for their button. */
export function Trial({ task: { trial, target }, session }: { task: ShownTask; session: Session }) {
  const [reply, setReply] = useStored("reply", "");
  const [outcome, setOutcome] = useState<Grade | Failed | "working">();
  const running = useRef<AbortController | undefined>(undefined);

  function stop() {
    running.current?.abort();
    setOutcome(undefined);
  }

  async function run() {
    const { signal } = (running.current = new AbortController());
    const result = await ask("tasks/try", { target, reply }, { signal }).catch(failureOf);
    if (!signal.aborted) setOutcome(result);
  }

  useEffect(() => {
    if (trial === "instant" && reply.trim()) void run();
    else setOutcome(undefined);
    return () => running.current?.abort();
  }, [trial, target.json, reply]);

  if (!trial) return null;
  const [start, working = ""] = trial === "instant" ? [] : labels[trial];
  return (
    <div class="form-rows" role="group" aria-label="Try the check">
      <label for="reply">Try it</label>
      <div class="check-value">
        <div class="beside">
          <div class="field">
            <textarea
              id="reply"
              class="own-undo"
              rows={1}
              placeholder="Paste a reply to see its grade"
              value={reply}
              onInput={({ currentTarget }) => setReply(currentTarget.value)}
            />
          </div>
          {start && (
            <button
              disabled={!reply.trim() || outcome === "working"}
              onClick={() => {
                setOutcome("working");
                void run();
              }}
            >
              {start}
            </button>
          )}
        </div>
        <div role="status">
          {outcome === "working" ? (
            <Banner kind="working" text={working} progress="unknown">
              <button onClick={stop}>Cancel</button>
            </Banner>
          ) : outcome && "state" in outcome ? (
            <Banner kind="failed" text={outcome.message}>
              <RemedyButtons
                failure={outcome}
                onMend={(remedy) => session.request("form/mend", { remedy })}
              />
            </Banner>
          ) : (
            outcome && <GradeLine mark={markOf(outcome)} reason={outcome.reason} />
          )}
        </div>
      </div>
    </div>
  );
}

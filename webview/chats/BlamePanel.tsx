import type { Blame, ReplyEffect } from "../../server/protocol";
import { plural, shortModel } from "../../server/units";
import { points, range } from "../format";
import type { ChatProps } from "./ChatPane";
import { CheckForm, CheckSummary } from "./CheckForm";
import { WorkStatus } from "./WorkStatus";

type Estimate = Pick<ReplyEffect, "effect" | "low" | "high">;

export function BlamePanel(props: ChatProps) {
  const { askingCheck, blame, blaming, grading } = props.inspection;
  if (askingCheck) return <CheckForm {...props} />;
  if (!blame && !blaming) return null;
  return (
    <section class={blame?.finding === "culprit" ? "finding culprit" : "finding"} aria-label="Blame">
      <WorkStatus
        work={blaming}
        doing={blame?.verdict ?? "Getting the model ready"}
        fraction={blame?.planned ? blame.done / blame.planned : undefined}
      />
      {blame && <Verdict {...props} blame={blame} />}
      {blaming?.state === "done" && <WorkStatus work={grading} doing="Grading the chat's own replies" />}
    </section>
  );
}

function Verdict({ desk, blame }: ChatProps & { blame: Blame }) {
  const { state, finding, turns, expect, notes } = blame;
  const moreSamples = () => desk.blame(expect, 2 * Math.max(...turns.map(({ samples }) => samples)));
  return (
    <>
      {state !== "running" && (
        <h2 class="sentence" aria-live="polite">
          {blame.verdict}
        </h2>
      )}
      <div class="overview">
        {turns
          .filter(({ turn, stretch }) => !stretch || stretch.first === turn)
          .map((own) => {
            const { turn, message, stretch } = own;
            const estimate = stretch ?? own;
            return (
              <button
                key={turn}
                class={`bare effect ${kindOf(estimate)}`}
                onClick={() => desk.pointAt({ message })}
              >
                <span>{stretch ? `Replies ${turn}–${stretch.last}` : `Reply ${turn}`}</span>
                <strong>{points(estimate.effect)}</strong>
                <Interval {...estimate} />
              </button>
            );
          })}
      </div>
      {notes.map((note) => (
        <p key={note} class="caveat">
          {note}
        </p>
      ))}
      <p class="remark">
        Points of success that each reply costs, from {plural(blame.done, "ending")} by{" "}
        {shortModel(blame.model)}.{" "}
        {state === "cancelled" && (
          <button class="link" onClick={() => desk.blame(expect)}>
            Start again
          </button>
        )}
        {(finding === "unclear" || finding === "spread") && (
          <button class="link" onClick={moreSamples}>
            Sample twice as many
          </button>
        )}
      </p>
      <p class="remark">
        A good ending: <CheckSummary expect={expect} />{" "}
        <button class="link" onClick={() => desk.askCheck()}>
          Change
        </button>
      </p>
    </>
  );
}

function kindOf({ low, high }: Estimate): string {
  if (low > 0) return "harms";
  return high < 0 ? "helps" : "unsure";
}

/** The axis runs from −100 to 100 points. */
const along = (value: number) => `${(value + 100) / 2}%`;

function Interval({ effect, low, high }: Estimate) {
  const label = effect === null ? "Not measured" : `95% interval: ${range(low, high)}`;
  return (
    <span class="interval" role="img" aria-label={label} title={label}>
      {effect !== null && (
        <>
          <span class="whisker" style={{ left: along(low), width: `${(high - low) / 2}%` }} />
          <span class="dot" style={{ left: along(effect) }} />
        </>
      )}
    </span>
  );
}

export function Effect({ effect: own }: { effect: ReplyEffect }) {
  const { stretch, leanedOn } = own;
  const estimate = stretch ?? own;
  const { effect, low, high } = estimate;
  if (effect === null) return <div class="effect">Not measured</div>;
  return (
    <div class={`effect ${kindOf(estimate)}`}>
      <p title="The success rate without it, less the rate with it">
        {stretch ? `Replies ${stretch.first}–${stretch.last} cost` : "Costs"} <b>{points(effect)}</b> points
      </p>
      <Interval {...estimate} />
      <p class="muted">Interval {range(low, high)}</p>
      <p class="muted">
        {points(estimate.without)}% without, {points(estimate.with)}% with
      </p>
      {leanedOn && <p class="caveat">The next turn leans on it: “{leanedOn}”</p>}
    </div>
  );
}

import type { Blame, ReplyEffect } from "../../server/protocol";
import { plural, shortModel } from "../../server/units";
import { points, range } from "../format";
import type { ChatProps } from "./ChatPane";
import { CheckForm, CheckSummary } from "./CheckForm";
import { WorkStatus } from "./WorkStatus";

export function BlamePanel(props: ChatProps) {
  const { askingCheck, blame, blaming, grading } = props.inspection;
  if (askingCheck) return <CheckForm {...props} />;
  if (!blame && !blaming) return null;
  const doing = blame ? `${blame.done} of ${plural(blame.planned, "sample")}` : "Getting the model ready";
  return (
    <section class={blame?.finding === "culprit" ? "finding culprit" : "finding"} aria-label="Blame">
      {blame && <Verdict {...props} blame={blame} />}
      <WorkStatus
        work={blaming}
        doing={doing}
        fraction={blame?.planned ? blame.done / blame.planned : undefined}
      />
      {blaming?.state === "done" && <WorkStatus work={grading} doing="Grading the chat's own replies" />}
    </section>
  );
}

function Verdict({ desk, blame }: ChatProps & { blame: Blame }) {
  const culprit = blame.turns.find(({ turn }) => turn === blame.culprit);
  return (
    <>
      <div class="line">
        <h2 class="sentence" aria-live="polite">
          {blame.verdict}
        </h2>
        {culprit && (
          <button onClick={() => desk.pointAt({ message: culprit.message })}>
            Go to reply {culprit.turn}
          </button>
        )}
      </div>
      {blame.notes.map((note) => (
        <p key={note} class="caveat">
          {note}
        </p>
      ))}
      <p class="remark">
        A good ending: <CheckSummary expect={blame.expect} />. {plural(blame.done, "sample")} of{" "}
        {shortModel(blame.model)}.{" "}
        <button class="link" onClick={() => desk.askCheck()}>
          Change
        </button>
      </p>
    </>
  );
}

/** The axis runs from −100 to 100 points. */
const along = (value: number) => `${(value + 100) / 2}%`;

export function Effect({ effect: own }: { effect: ReplyEffect }) {
  const { stretch, leanedOn } = own;
  const { effect, low, high, without, with: kept } = stretch ?? own;
  if (effect === null) return <div class="effect muted">Not measured yet</div>;
  let kind = "unsure";
  if (low > 0) kind = "harms";
  if (high < 0) kind = "helps";
  return (
    <div
      class={`effect ${kind}`}
      title="The success rate without this reply, less the rate with it. The line is the 95% interval."
    >
      <p>
        <b>{points(Math.abs(effect))}</b> points {effect < 0 ? "gained" : "lost"}
        {stretch && ` over replies ${stretch.first} to ${stretch.last}`}
      </p>
      <div class="interval" role="img" aria-label={`Interval: ${range(low, high)}`}>
        <span class="whisker" style={{ left: along(low), width: `${(high - low) / 2}%` }} />
        <span class="dot" style={{ left: along(effect) }} />
      </div>
      <p class="muted">Loss: {range(low, high)}</p>
      <p class="muted">
        {points(without)}% without, {points(kept)}% with
      </p>
      {leanedOn && <p class="caveat">The next turn leans on it: “{leanedOn}”</p>}
    </div>
  );
}

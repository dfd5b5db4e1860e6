import type { Job, Verdict } from "../../server/protocol";
import { plural } from "../../server/units";
import { IntervalChart } from "../charts/IntervalChart";
import { points, signed } from "../format";
import { Action } from "./channel";

const kinds = [
  { key: "sharded", label: "Over several turns", color: "--contaminated" },
  { key: "full", label: "In one message", color: "--full" },
] as const;

/** The verdict, its figures, and where the model can go. */
export function Outcome({ verdict, job }: { verdict: Verdict; job: Job }) {
  const { text, finding, kept, before, after, change } = verdict;
  const [headline, ...rest] = text.split(/(?<=\.) /);
  const changes = kinds.flatMap((kind) => {
    const effect = change[kind.key];
    if (!effect || !("full" in before) || !("full" in after)) return [];
    return [{ ...kind, ...effect, value: effect.difference, from: before[kind.key], to: after[kind.key] }];
  });
  return (
    <section class="card" aria-label="Verdict">
      <div class="heading">
        <p class="verdict">{headline}</p>
        <div class="actions">
          <Action type="ollama" label="Send to Ollama" primary={finding === "helped"} />
          <Action type="export" label="Export…" />
        </div>
      </div>
      <p>{rest.join(" ")}</p>
      {changes.length > 0 && (
        <div class="cards">
          <div class="figures">
            {changes.map(({ key, label, from, to, value, low, high }) => (
              <div key={key}>
                <h2>{label}</h2>
                <p class="figure">
                  <strong>
                    {points(from)} → {points(to)}
                  </strong>
                </p>
                <p class="muted">
                  A change of {signed(value)} ({signed(low)} to {signed(high)})
                </p>
              </div>
            ))}
          </div>
          <IntervalChart intervals={changes} axis="Points gained, with 95% intervals" />
        </div>
      )}
      <div class="heading">
        <p class="muted">
          The model as it was at step {kept}, on {plural(job.splits.test, "test task")} that had no part in
          choosing it.
        </p>
        {job.graded && (
          <div class="actions">
            <Action type="before" label="Conversations Before" />
            <Action type="after" label="Conversations After" />
            <Action type="compare" label="Compare" />
            <Action type="fix" label="Find a Fix…" />
          </div>
        )}
      </div>
    </section>
  );
}

import type { Report } from "../../server/protocol";
import { points, whole } from "../format";
import { ScoreTable } from "./ScoreTable";

type Kind = Report["kinds"][number];

const count = { title: "Tasks", cell: ({ tasks }: Kind) => whole(tasks) };
const ratio = {
  title: "Contaminated ÷ full",
  cell: ({ retained }: Kind) => (retained === null ? "–" : `${points(retained)}%`),
};

export function Kinds({ report: { kinds, published, manifest } }: { report: Report }) {
  if (!published) return null;
  return (
    <section aria-label="The benchmark">
      <h2>The benchmark, by kind of task</h2>
      <ScoreTable
        title="Kind"
        rows={kinds}
        views={manifest.settings.views}
        more={kinds.some(({ retained }) => retained !== null) ? [ratio, count] : [count]}
      />
      <details class="aside">
        <summary>Published figures ({published.standing.toLowerCase()} with this run)</summary>
        <ScoreTable
          title="Model"
          rows={published.rows}
          views={["full", "concat", "sharded", "recap", "snowball"]}
        />
        <p class="aside muted">
          {published.overall} {published.caveat}
        </p>
      </details>
    </section>
  );
}

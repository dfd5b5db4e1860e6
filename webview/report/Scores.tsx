import type { Report, ViewSummary } from "../../server/protocol";
import { BoxChart } from "../charts/BoxChart";
import { IntervalChart } from "../charts/IntervalChart";
import { points, range, whole } from "../format";
import { Head, Table } from "../parts";
import { views } from "./views";
import { ViewTitle } from "./ViewTitle";

const summariesOf = (report: Report) =>
  report.manifest.settings.views.flatMap((view) => {
    const summary = report.views[view];
    return summary ? [{ view, ...summary }] : [];
  });

export function Scores({ report }: { report: Report }) {
  const summaries = summariesOf(report);
  const intervals = summaries.flatMap(({ view, score, low, high }) =>
    score === null || low === null || high === null
      ? []
      : [{ label: views[view].title, color: views[view].color, value: score, low, high }],
  );
  if (intervals.length === 0) return null;
  return (
    <section class="card" aria-label="Scores">
      <h2>Scores</h2>
      <IntervalChart intervals={intervals} axis="Points, where 100 is always right" />
      <dl class="legend">
        {summaries.map(({ view, score }) => (
          <div key={view}>
            <dt>
              <ViewTitle view={view} />
              <strong>{points(score)}</strong>
            </dt>
            <dd class="muted">{views[view].meaning}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export function Reliability({ report }: { report: Report }) {
  const boxes = summariesOf(report).flatMap(({ view, percentiles, score }) =>
    percentiles && score !== null
      ? { label: views[view].title, color: views[view].color, percentiles, mean: score }
      : [],
  );
  if (boxes.length === 0) return null;
  return (
    <section class="card" aria-label="Aptitude and unreliability">
      <h2>Aptitude and unreliability</h2>
      <BoxChart boxes={boxes} axis="Points over a task's samples, averaged over the tasks" />
      <p class="muted">
        Whiskers run from a bad try (10th percentile) to a good one (90th). The right end is the aptitude, and
        the whole length the unreliability. The box holds the middle half, and the dot is the score.
      </p>
    </section>
  );
}

const measures: { title: string; meaning: string; value: (summary: ViewSummary) => string }[] = [
  {
    title: "Score",
    meaning: "The mean grade of the answer that counts.",
    value: ({ score }) => points(score),
  },
  {
    title: "95% interval",
    meaning: "The scores that the data allow.",
    value: ({ low, high }) => range(low, high),
  },
  {
    title: "Aptitude",
    meaning: "The score on a good try: the 90th percentile of a task's samples, given several.",
    value: ({ aptitude }) => points(aptitude),
  },
  {
    title: "Unreliability",
    meaning: "How far a bad try falls below a good one (90th minus 10th percentile). Lower is better.",
    value: ({ unreliability }) => points(unreliability),
  },
  { title: "Graded", meaning: "Conversations that count towards the score.", value: ({ n }) => whole(n) },
  {
    title: "Cut",
    meaning: "A reply hit the token limit, and was graded as it stood.",
    value: ({ cut }) => whole(cut),
  },
  {
    title: "No answer",
    meaning: "The last reply held no answer to check.",
    value: ({ unanswered }) => whole(unanswered),
  },
  {
    title: "Errors",
    meaning: "The request failed. It is left out, with its partners in the other views.",
    value: ({ errors }) => whole(errors),
  },
];

export function ViewDetails({ report }: { report: Report }) {
  const summaries = summariesOf(report);
  return (
    <section>
      <h2>Views in detail</h2>
      <Table label="Views in detail">
        <Head
          texts={["Measure"]}
          figures={summaries.map(({ view }) => (
            <ViewTitle key={view} view={view} />
          ))}
        />
        <tbody>
          {measures.map(({ title, meaning, value }) => (
            <tr key={title}>
              <th scope="row">
                <div class="measure">
                  <strong>{title}</strong> <span class="muted">{meaning}</span>
                </div>
              </th>
              {summaries.map((summary) => (
                <td key={summary.view} class="number">
                  {value(summary)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </Table>
    </section>
  );
}

import type { Curve, FromCurve, ToCurve } from "../../server/protocol";
import { plural } from "../../server/units";
import { actionButton, Loading } from "../Banner";
import { points, range, whole } from "../format";
import { channel, useShown } from "../host";
import { Head, Table } from "../parts";
import { RunBanner } from "../report/RunBanner";
import { TurnChart } from "./TurnChart";

const { send, listen } = channel<ToCurve, FromCurve>();
const Action = actionButton<"report">(send);

export function CurvePage() {
  const shown = useShown<ToCurve>({ send, listen });
  if (!shown) return <Loading what="the run" />;

  const { curve, activity } = shown;
  const { source, settings } = curve?.manifest ?? {};
  return (
    <>
      <header class="heading">
        <h1>Score by turns</h1>
        {settings && (
          <>
            <span class="muted">
              {source} · {settings.model} · {plural(settings.samples, "sample")}
            </span>
            <div class="actions">
              <Action type="report" label="Conversations" />
            </div>
          </>
        )}
      </header>
      <RunBanner report={curve} activity={activity} />
      {curve && <p class="verdict">{curve.verdict}</p>}
      {curve && curve.points.length > 0 && <Figures curve={curve} />}
    </>
  );
}

function Figures({ curve }: { curve: Curve }) {
  const heads = ["Score", "95% interval", "Against 1 turn", "95% interval", "Tasks this long"];
  return (
    <section class="card">
      <p class="muted">
        Each task's facts, merged into fewer turns. The band is the 95% interval. {curve.notes.join(" ")}
      </p>
      <TurnChart curve={curve.points} />
      <Table label="Scores">
        <Head texts={["Turns"]} figures={heads} />
        <tbody>
          {curve.points.map(({ turns, score, low, high, change, tasks }) => (
            <tr key={turns}>
              <th scope="row">{turns}</th>
              <td class="number">{points(score)}</td>
              <td class="number muted">{range(low, high)}</td>
              <td class="number">{points(change?.difference)}</td>
              <td class="number muted">{range(change?.low ?? null, change?.high ?? null)}</td>
              <td class="number">{whole(tasks)}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </section>
  );
}

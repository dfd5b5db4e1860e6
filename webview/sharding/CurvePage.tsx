import { useEffect, useState } from "preact/hooks";
import type { Curve, FromCurve, ToCurve } from "../../server/protocol";
import { plural } from "../../server/units";
import { actionButton } from "../Banner";
import { points, range, whole } from "../format";
import { channel, store } from "../host";
import { RunBanner } from "../report/RunBanner";
import { TurnChart } from "./TurnChart";

const { send, listen } = channel<ToCurve, FromCurve>();
const Action = actionButton<"report">(send);

export function CurvePage() {
  const [shown, setShown] = useState<ToCurve>();
  useEffect(() => {
    send({ type: "show" });
    return listen((message) => {
      store("folder", message.folder);
      setShown(message);
    });
  }, []);
  if (!shown) return null;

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
      <div class="scrolls">
        <table>
          <thead>
            <tr class="muted">
              <th>Turns</th>
              {heads.map((head, column) => (
                <th key={column} class="number">
                  {head}
                </th>
              ))}
            </tr>
          </thead>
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
        </table>
      </div>
    </section>
  );
}

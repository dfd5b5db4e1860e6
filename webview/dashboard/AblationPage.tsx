import { useLayoutEffect, useState } from "preact/hooks";
import type { AblationReport, FromAblation, ToAblation } from "../../server/protocol";
import { actionButton, Banner } from "../Banner";
import { IntervalChart } from "../charts/IntervalChart";
import { channel, store } from "../host";

const { send, listen } = channel<ToAblation, FromAblation>();
const Action = actionButton<"stop" | "resume">(send);

export function AblationPage() {
  const [shown, setShown] = useState<ToAblation["shown"]>();
  useLayoutEffect(() => {
    send({ type: "show" });
    return listen((message) => {
      store("folder", message.folder);
      setShown(message.shown);
    });
  }, []);
  if (shown === undefined) return null;
  if (typeof shown === "string") return <Banner kind="failed" text={shown} />;

  const { title, subtitle, verdict, table, notes } = shown.summary;
  const bars = (table.bars ?? []).map((bar, index) => ({
    ...bar,
    color: index ? "--cleaned" : "--contaminated",
  }));
  return (
    <>
      <header class="heading">
        <h1>{title}</h1>
        <span class="muted">{subtitle}</span>
      </header>
      <Status report={shown} />
      <p class="verdict">{verdict}</p>
      {bars.length > 0 && (
        <section class="card">
          <IntervalChart intervals={bars} axis="Sharded score, with 95% intervals" />
        </section>
      )}
      <section class="scrolls">
        <h2>{table.title}</h2>
        <table>
          <thead>
            <tr>
              {table.head.map((cell, column) => (
                <th key={column} scope="col" class={column ? "number" : ""}>
                  {cell}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.rows.map(([name = "", ...cells]) => (
              <tr key={name}>
                <th scope="row">
                  <VariantLink name={name} job={shown.jobs.findIndex(({ variant }) => variant === name)} />
                </th>
                {cells.map((cell, column) => (
                  <td key={column} class="number">
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      {notes.map((note) => (
        <p key={note} class="muted">
          {note}
        </p>
      ))}
    </>
  );
}

const VariantLink = ({ name, job }: { name: string; job: number }) =>
  job < 0 ? (
    <>{name}</>
  ) : (
    <button class="link" title="Open its dashboard" onClick={() => send({ type: "open", job })}>
      {name}
    </button>
  );

function Status({ report: { state, jobs } }: { report: AblationReport }) {
  if (state === "finished") return null;
  if (state !== "running") {
    return (
      <Banner kind={state} text={state === "failed" ? "Some fine-tunes failed." : "Stopped. It is saved."}>
        <Action type="resume" label={state === "failed" ? "Try Again" : "Resume"} primary />
      </Banner>
    );
  }
  const current = jobs.find((job) => job.state === "running");
  const text = current
    ? `${current.variant}, seed ${current.seed} · ${current.phase?.message ?? "Starting"}`
    : "Starting";
  return (
    <Banner
      kind="working"
      text={text}
      progress={jobs.filter((job) => job.state === "finished").length / jobs.length}
    >
      <Action type="stop" label="Stop" />
    </Banner>
  );
}

import type { AblationReport, FromAblation, ToAblation } from "../../server/protocol";
import { actionButton, Banner, FailedPage, Loading } from "../Banner";
import { IntervalChart } from "../charts/IntervalChart";
import { channel, useShown } from "../host";
import { Head, Notes, Table } from "../parts";

const { send, listen } = channel<ToAblation, FromAblation>();
const Action = actionButton<"stop" | "resume">(send);

const TERMS =
  "The baseline is the whole recipe, and each variant changes a part of it. Sharded is the score over several turns, and full the score in one message.";

export function AblationPage() {
  const shown = useShown<ToAblation>({ send, listen })?.shown;
  if (shown === undefined) return <Loading what="the ablation" />;
  if (typeof shown === "string") return <FailedPage what="the ablation" why={shown} />;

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
          <IntervalChart intervals={bars} axis="Score over several turns, with 95% intervals" />
        </section>
      )}
      <section>
        <h2>{table.title}</h2>
        <Table label="Variants">
          <Head texts={table.head.slice(0, 1)} figures={table.head.slice(1)} />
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
        </Table>
      </section>
      <Notes notes={[TERMS, ...notes]} />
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

import { useMemo, useState } from "preact/hooks";
import type { Activity, FixReport, RankedRemedy } from "../../server/protocol";
import { plural } from "../../server/units";
import { Banner, FailedPage, Loading } from "../Banner";
import { IntervalChart } from "../charts/IntervalChart";
import { points, signed } from "../format";
import { useStored, useStoredScroll } from "../host";
import { Head, Notes, Table } from "../parts";
import { ask, useAnswer, useEditor } from "./link";
import { Action, ActivityBanner, barOf, Difference, ExportButton, OpenLink } from "./parts";

export function FixPage() {
  const { version, activity } = useEditor();
  const { value: report, failure } = useAnswer(
    () => ask("fixes/report", {}),
    "",
    version,
    ({ state }) => state === "running",
  );
  if (!report)
    return failure ? <FailedPage what="the search" why={failure.message} /> : <Loading what="the search" />;
  const { source, settings } = report.manifest;
  return (
    <>
      <header class="heading">
        <h1>Find a fix on {source}</h1>
        <span class="muted">
          {settings.model}
          {settings.adapter && " with its adapter"} · {plural(settings.samples, "sample")}
        </span>
        <div class="actions">{report.finding && <ExportButton subject={{ fix: report.folder }} />}</div>
      </header>
      <Status report={report} activity={activity} />
      <Findings report={report} />
    </>
  );
}

function Status({ report, activity }: { report: FixReport; activity: Activity | undefined }) {
  if (activity?.state === "working" || activity?.state === "failed")
    return <ActivityBanner activity={activity} />;
  // This window's own work has ended, and only its files lag behind.
  if (report.state === "running")
    return activity ? null : <Banner kind="working" text="Running in another process." progress="unknown" />;
  if (report.finding && report.failed === 0) return null;
  return (
    <Banner
      kind="stopped"
      text={
        report.finding
          ? `${plural(report.failed, "conversation")} ended in an error.`
          : "Stopped. What was played is saved."
      }
    >
      <Action type="resume" label={report.finding ? "Retry Errors" : "Resume"} primary />
    </Banner>
  );
}

function Findings({ report }: { report: FixReport }) {
  useStoredScroll("scroll");
  const { verdict, notes, ranking, winner, snippets, finding } = report;
  // Progress arrives many times between two reports, and need not redraw them.
  return useMemo(() => {
    const bars = ranking.flatMap(({ name, trial }) => (trial ? [barOf(name, trial.gain)] : []));
    return (
      <>
        <p class="verdict">{verdict}</p>
        <Notes notes={notes} />
        <div class="cards">
          {winner && <Winner winner={winner} finding={finding} />}
          {bars.length > 0 && (
            <section class="card" aria-label="Points recovered">
              <h2>On the tasks used for choosing</h2>
              <IntervalChart intervals={bars} axis="Points recovered" />
            </section>
          )}
        </div>
        <Ranking ranking={ranking} />
        {snippets && <Snippet snippets={snippets} />}
      </>
    );
  }, [report]);
}

function Winner({
  winner: { name, summary, trial, runs },
  finding,
}: {
  winner: RankedRemedy;
  finding: FixReport["finding"];
}) {
  return (
    <section class={trial ? "card" : "card untried"} aria-label="Winner">
      <h2>
        {name}{" "}
        {finding === "confirmed" ? (
          <span class="rise">✓ confirmed</span>
        ) : (
          <span class="muted">{finding ? "not confirmed" : "not confirmed yet"}</span>
        )}
      </h2>
      <p class="muted">{summary}.</p>
      {trial && (
        <>
          <p class="figure">
            <Difference effect={trial.gain} /> points
          </p>
          <dl class="brief">
            <dt class="muted">Score</dt>
            <dd>
              from {points(trial.before)} to {points(trial.after)}, on {plural(trial.tasks, "held-out task")}
            </dd>
            <dt class="muted">Each answer</dt>
            <dd>
              {signed(trial.extra.tokens)} tokens, {signed(trial.extra.seconds, 1)} seconds
            </dd>
          </dl>
          <p class="muted">
            This is the figure to quote. The winner's place in the ranking owes something to luck.
          </p>
        </>
      )}
      {runs && (
        <p>
          <OpenLink folder={runs[1]} label="Read its conversations" /> ·{" "}
          <OpenLink folder={runs[0]} label="Read those without it" />
        </p>
      )}
    </section>
  );
}

function Ranking({ ranking }: Pick<FixReport, "ranking">) {
  return (
    <section>
      <div class="heading">
        <h2>Ranking</h2>
        <span class="muted">
          By points recovered over the plain chat, less a charge for the extra tokens and seconds of an
          answer. Brackets are 95% intervals.
        </span>
      </div>
      <Table class="ranking" label="Ranking">
        <Head
          texts={["Remedy"]}
          figures={["Tasks", "Score", "Recovered", "Extra tokens", "Extra seconds", "After cost"]}
        />
        <tbody>
          {ranking.map(({ name, summary, trial, dropped, runs }) => (
            <tr key={name}>
              <th scope="row">
                {runs ? <OpenLink folder={runs[1]} label={name} /> : <strong>{name}</strong>}{" "}
                <span class="muted">{summary}</span>
              </th>
              <td class="number">{trial?.tasks ?? "–"}</td>
              <td class="number">{points(trial?.after)}</td>
              <td class="number">
                <Difference effect={trial?.gain} />
              </td>
              <td class="number">{trial ? signed(trial.extra.tokens) : "–"}</td>
              <td class="number">{trial ? signed(trial.extra.seconds, 1) : "–"}</td>
              <td class="number">
                {dropped ? (
                  <span class="muted">dropped after round {dropped}</span>
                ) : trial ? (
                  signed(trial.merit)
                ) : (
                  "–"
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </Table>
    </section>
  );
}

const languages = { typescript: "TypeScript", python: "Python" };
type Language = keyof typeof languages;

function Snippet({ snippets }: { snippets: Record<Language, string> }) {
  const [language, setLanguage] = useStored<Language>("language", "typescript");
  const [copied, setCopied] = useState<Language>();
  return (
    <section aria-label="Snippet">
      <div class="heading">
        <h2>Use it in your application</h2>
        <span class="muted">It sends the very messages that were measured.</span>
        <div class="actions">
          {(Object.keys(languages) as Language[]).map((name) => (
            <button
              key={name}
              class="quiet"
              aria-pressed={name === language}
              onClick={() => setLanguage(name)}
            >
              {languages[name]}
            </button>
          ))}
          <button
            class="primary"
            onClick={() =>
              void ask("page/copy", { text: snippets[language] }).then(() => setCopied(language))
            }
          >
            {copied === language ? "Copied" : "Copy"}
          </button>
        </div>
      </div>
      <pre class="snippet code plain">{snippets[language]}</pre>
    </section>
  );
}

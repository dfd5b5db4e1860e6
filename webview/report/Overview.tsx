import { useMemo } from "preact/hooks";
import type { Key, Manifest, Report } from "../../server/protocol";
import { WithCode } from "../Banner";
import { whole } from "../format";
import { useStoredScroll } from "../host";
import { Notes } from "../parts";
import { Tags, Tasks } from "./Breakdowns";
import { Effects } from "./Effects";
import { Kinds } from "./Kinds";
import { Remedies } from "./Remedies";
import { Reliability, Scores, ViewDetails } from "./Scores";
import { Symptoms } from "./Symptoms";

export function Overview({ report, onOpen }: { report: Report; onOpen: (task: string, at?: Key) => void }) {
  useStoredScroll("overview scroll");
  // Progress arrives many times between two reports, and need not redraw them.
  return useMemo(
    () => (
      <>
        <p class="verdict">{report.verdict}</p>
        <Notes notes={report.notes} />
        <div class="cards">
          <Effects effects={report.effects} />
          <Scores report={report} />
        </div>
        {report.errors.length > 0 && <Errors errors={report.errors} onOpen={onOpen} />}
        <Remedies remedies={report.remedies} />
        <Kinds report={report} />
        <Tasks report={report} onOpen={onOpen} />
        <Symptoms symptoms={report.symptoms} onOpen={onOpen} />
        <Reliability report={report} />
        <ViewDetails report={report} />
        <Tags report={report} />
        <Provenance manifest={report.manifest} />
      </>
    ),
    [report],
  );
}

const SHOWN_ERRORS = 10;

function Errors({ errors, onOpen }: { errors: Report["errors"]; onOpen: (task: string) => void }) {
  return (
    <section aria-label="Errors">
      <h2>Errors</h2>
      <ul class="errors">
        {errors.slice(0, SHOWN_ERRORS).map(({ message, count, task }) => (
          <li key={message}>
            <strong>{whole(count)} ×</strong> <WithCode text={message} />{" "}
            <button class="link" onClick={() => onOpen(task)}>
              See {task}
            </button>
          </li>
        ))}
      </ul>
      {errors.length > SHOWN_ERRORS && (
        <p class="muted">And {whole(errors.length - SHOWN_ERRORS)} rarer ones.</p>
      )}
    </section>
  );
}

function Provenance({ manifest: { created, model, settings, logged } }: { manifest: Manifest }) {
  if (logged) return null;
  const facts = [
    new Date(created).toLocaleString(),
    model.server,
    ...(settings.protocol === "lic" ? ["the benchmark's protocol (lic)"] : []),
    ...(settings.helperModel ? [`helper ${settings.helperModel}`] : []),
    `temperature ${settings.temperature}`,
    `top-k ${settings.topK}`,
    `top-p ${settings.topP}`,
    `replies up to ${whole(settings.maxTokens)} tokens`,
    `seed ${settings.seed}`,
  ];
  return <footer class="muted">{facts.join(" · ")}</footer>;
}

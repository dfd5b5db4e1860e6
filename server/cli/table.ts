// A report on the command line.
import { reportBlocks } from "../analysis/blocks";
import { asText } from "../documents/text";
import type { Report } from "../protocol";

export function describeReport(report: Report): string {
  const { state, done, total, folder } = report;
  const progress = state === "finished" ? "" : ` (${state} at ${done} of ${total} conversations)`;
  const blocks = reportBlocks(report).filter((block) => !("table" in block && block.table.brief === 0));
  return asText([...blocks, { lines: [`Run: ${folder}${progress}`] }]);
}

/** For `--json`. */
export function reportValue(report: Report) {
  const { views, effects, verdict, notes, errors, tags, kinds, remedies, published, state, folder } = report;
  const symptoms = report.symptoms.map(({ groups, ...symptom }) => ({
    ...symptom,
    groups: groups.map(({ label, value, count }) => ({ label, value, count })),
  }));
  return {
    views,
    effects,
    verdict,
    notes,
    errors,
    tags,
    kinds,
    remedies,
    symptoms,
    published,
    state,
    folder,
  };
}

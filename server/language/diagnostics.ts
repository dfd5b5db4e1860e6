import { type Diagnostic, DiagnosticSeverity } from "vscode-languageserver";
import type { TaskDocument } from "../tasks/document";
import type { Problem } from "../tasks/task";

export const asDiagnostic = ({
  line,
  column,
  endLine,
  endColumn,
  severity,
  message,
}: Problem): Diagnostic => ({
  range: {
    start: { line: line - 1, character: column - 1 },
    end: { line: endLine - 1, character: endColumn - 1 },
  },
  severity: severity === "error" ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
  source: "unlost",
  message,
});

/** The editor draws this many in a file, in the order given. */
const MOST_DRAWN = 500;

/** However many problems a file has, those of the task that is being typed are shown. */
export function diagnostics(document: TaskDocument): Diagnostic[] {
  const all = document.problems();
  const edited =
    all.length > MOST_DRAWN && document.changedAt !== undefined && document.recordAt(document.changedAt);
  if (!edited) return all.map(asDiagnostic);
  const own = document.problemsOf(edited);
  const isOwn = (problem: Problem) =>
    own.some(({ line, message }) => line === problem.line && message === problem.message);
  return [...own, ...all.filter((problem) => !isOwn(problem))].map(asDiagnostic);
}

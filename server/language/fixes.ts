import { type CodeAction, CodeActionKind, type TextEdit } from "vscode-languageserver";
import { Failure } from "../failure";
import { problemAt, type TaskDocument, type TaskRecord } from "../tasks/document";
import { applyEdits, difference } from "../tasks/edits";
import { isRecord } from "../tasks/records";
import type { Range } from "../tasks/task";
import { asDiagnostic } from "./diagnostics";

/** The least change to the document that makes the record read `json`. */
export function rewriting(document: TaskDocument, record: TaskRecord, json: string): TextEdit {
  const { inserted, ...span } = difference(document.textOf(record), json);
  return { range: document.lines.rangeOf(span, record.offset), newText: inserted };
}

/** Each is offered only if it leaves the record whole. */
function syntaxFixes(json: string, at: number): [title: string, json: string][] {
  const [head, tail] = [json.slice(0, at).trimEnd(), json.slice(at)];
  const gap = json.slice(head.length, at);
  const closings = ["}", "]}", "}}", "]}}", '"]}', '"}', '"}}'];
  const fixes: [string, string][] = [
    ["Remove the comma", head.replace(/,$/, "") + gap + tail],
    ["Add the comma", `${head},${gap}${tail}`],
    ["Add the colon", `${head}:${gap}${tail}`],
    ["Use straight quotes", json.replace(/[“”]/g, '"')],
    ...closings.map((closing): [string, string] => [`Close it with ${closing}`, json + closing]),
  ];
  return fixes.filter(([, fixed]) => fixed.startsWith("{") && isRecord(fixed));
}

/** For the problems that touch `range`, in the record where it starts. */
export function quickFixes(document: TaskDocument, uri: string, range: Range): CodeAction[] {
  const offsetsOf = ({ start, end }: Range) =>
    [document.lines.offsetAt(start), document.lines.offsetAt(end)] as const;
  const [from, to] = offsetsOf(range);
  const record = document.recordAt(from);
  if (!record) return [];
  const json = document.textOf(record);
  const action = (title: string, fixed: string, problem: Parameters<typeof asDiagnostic>[0]): CodeAction => ({
    title,
    kind: CodeActionKind.QuickFix,
    diagnostics: [asDiagnostic(problem)],
    edit: { changes: { [uri]: [rewriting(document, record, fixed)] } },
  });

  if (!record.content.parsed)
    return document.problemsOf(record).flatMap((problem) => {
      const [start] = offsetsOf(asDiagnostic(problem).range);
      return syntaxFixes(json, start - record.offset).map(([title, fixed]) => action(title, fixed, problem));
    });

  return document.findingsOf(record).flatMap((finding) => {
    const place = document.rangeOf(record, finding);
    const [start, end] = offsetsOf(place);
    const fix = start <= to && from <= end && finding.fix?.();
    if (!fix) return [];
    try {
      return [
        action(fix.title, applyEdits(json, fix.edits), problemAt(place, finding.severity, finding.message)),
      ];
    } catch (error) {
      if (error instanceof Failure) return [];
      throw error;
    }
  });
}

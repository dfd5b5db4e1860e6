// A task as the form shows it, and the text edits that the form's changes come to.
import { findNodeAtLocation, type Node } from "jsonc-parser";
import { userTurns, type ViewName } from "../conversation/views";
import { Failure } from "../failure";
import { type Expect, judgeCalls } from "../grading/expect";
import type {
  CheckKind,
  FormEdit,
  FormFields,
  FormProblem,
  FormTarget,
  ShownTask,
  TaskForm,
} from "../protocol";
import type { TaskDocument, TaskRecord } from "../tasks/document";
import { applyEdits, type TaskEdit } from "../tasks/edits";
import { taskKeys } from "../tasks/keys";
import { formsOf, itemOf, keysAt, type Shape } from "../tasks/shapes";
import { appending } from "../tasks/write";
import { freeId, valuesInUse } from "./completion";
import { rewriting } from "./fixes";
import { samplesOf } from "./snippets";

const readingAs = (document: TaskDocument, json: string): TaskRecord[] =>
  document.records.filter(
    (record) => record.content.length === json.length && document.textOf(record) === json,
  );

/** The target that `record` is, once it reads `json`. */
function targetOf(document: TaskDocument, record: TaskRecord, json: string): FormTarget {
  const others = readingAs(document, json).filter((other) => other !== record);
  return { json, place: others.filter(({ offset }) => offset < record.offset).length, twins: others.length };
}

export function findTarget(document: TaskDocument, { json, place, twins }: FormTarget): TaskRecord {
  const found = readingAs(document, json);
  const record = found.length === twins + 1 ? found[place] : undefined;
  if (!record?.content.parsed)
    throw new Failure("The task changed in the text meanwhile, so this was not done. Try it again.");
  return record;
}

function fieldsOf(json: string, tree: Node): FormFields {
  const written = (node: Node) => json.slice(node.offset, node.offset + node.length);
  const shown = (node: Node | undefined) =>
    !node || node.type === "null" ? "" : node.type === "string" ? String(node.value) : written(node);
  const at = (...path: string[]) => findNodeAtLocation(tree, path);
  const members = (node: Node | undefined) =>
    (node?.children ?? []).flatMap(({ children: [key, value] = [] }) =>
      value ? [[shown(key), value] as const] : [],
    );
  const file = at("system", "file");
  return {
    id: shown(at("id")),
    system: file ? { file: shown(file) } : { text: shown(at("system")) },
    shards: at("shards")?.children?.map(shown) ?? [],
    full: shown(at("full")),
    closing: shown(at("closing")),
    tags: at("tags")?.children?.map(shown) ?? [],
    checks: Object.fromEntries(members(at("expect")).map(([key, value]) => [key, written(value)])),
    otherKeys: members(tree).flatMap(([key]) => (key === "tools" || !taskKeys.includes(key) ? key : [])),
  };
}

const containers = { shards: "array", tags: "array", expect: "object" };

/** Why the form cannot edit a record, if it cannot. */
function obstacleOf({ content: { parsed } }: TaskRecord, tree: Node | undefined): string | undefined {
  if (!parsed || !tree)
    return "This line is not valid JSON, so the form cannot edit it. Mend it in the text.";
  if (parsed.benchmark)
    return `This is one of the benchmark's ${parsed.benchmark} records. Its task is derived from other keys, so edit it in the text.`;
  const [key] =
    Object.entries(containers).find(([name, type]) => {
      const node = findNodeAtLocation(tree, [name]);
      return node && node.type !== type && node.value !== null && node.value !== "";
    }) ?? [];
  return key && `"${key}" has the wrong form, so the form cannot edit this task. Mend it in the text.`;
}

function problemsOf(document: TaskDocument, record: TaskRecord): FormProblem[] {
  if (!record.content.parsed)
    return document.problemsOf(record).map(({ severity, message }) => ({ severity, message, path: [] }));
  return document.findingsOf(record).map(({ severity, message, path, fix }) => ({
    severity,
    // The form numbers its shards from 1.
    message: message.replace(/^"shards\[\d+\]"/, "This shard"),
    path,
    fix: fix?.(),
  }));
}

export function costOf(expect: Expect): NonNullable<ShownTask["trial"]> {
  if (judgeCalls(expect) > 0) return "judge";
  return (expect.python ?? expect.sql) ? "program" : "instant";
}

export async function formAt(document: TaskDocument, offset: number, view: ViewName): Promise<TaskForm> {
  const { records } = document;
  const record = document.recordAt(offset);
  const anchor = record ?? document.recordBefore(offset);
  const index = anchor ? records.indexOf(anchor) : -1;
  const around = {
    count: records.length,
    previous: records[record ? index - 1 : index]?.offset,
    next: records[index + 1]?.offset,
  };
  if (!record) return around;

  await document.files.loadPrompts(record.content.parsed?.references ?? []);
  const task = document.taskOf(record);
  const [json, tree] = [document.textOf(record), document.treeOf(record)];
  const obstacle = obstacleOf(record, tree);
  return {
    ...around,
    shown: {
      index,
      line: document.rangeOf(record).start.line + 1,
      id: document.idOf(record),
      target: targetOf(document, record, json),
      obstacle,
      fields: tree && !obstacle ? fieldsOf(json, tree) : undefined,
      tagsInUse: valuesInUse(document, "tags."),
      problems: problemsOf(document, record),
      preview: task && {
        system: task.system,
        turns: userTurns(view, task, 0),
        tools: task.tools?.map((tool) => tool.function.name) ?? [],
      },
      trial: task?.expect && costOf(task.expect),
    },
  };
}

type Unversioned = Omit<FormEdit, "version">;

export function editTask(document: TaskDocument, target: FormTarget, edits: TaskEdit[]): Unversioned {
  const record = findTarget(document, target);
  const obstacle = obstacleOf(record, document.treeOf(record));
  if (obstacle) throw new Failure(obstacle);
  const json = applyEdits(target.json, edits);
  return { ...rewriting(document, record, json), target: targetOf(document, record, json) };
}

export function addTask(document: TaskDocument): Unversioned {
  const json = JSON.stringify({ id: freeId(document), shards: ["", ""] });
  const { start, text } = appending(document.text, [json]);
  return {
    range: document.lines.rangeOf({ start, end: document.text.length }),
    newText: text,
    target: { json, place: 0, twins: 0 },
  };
}

function inputOf(shape: Shape): CheckKind["input"] {
  const forms = formsOf(shape);
  if (forms.some((form) => itemOf(form)?.type === "string")) return forms.length > 1 ? "texts" : "list";
  return shape.type === "string" ? "text" : shape.type === "number" ? "number" : "json";
}

export const checkKinds = (): CheckKind[] =>
  keysAt(["expect"]).map(([key, shape]) => ({
    key,
    description: shape.description ?? "",
    input: inputOf(shape),
    example: JSON.stringify(samplesOf(shape)[0]),
  }));

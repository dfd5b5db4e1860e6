import { TextDocument, type TextEdit } from "vscode-languageserver-textdocument";
import { TaskDocument } from "../../server/tasks/document";
import { lintTask } from "../../server/tasks/lints/lint";
import { NamedFiles } from "../../server/tasks/named-files";

export const lines = (...records: unknown[]) => records.map((record) => JSON.stringify(record)).join("\n");

export const documentOf = (
  text: string,
  options: Partial<ConstructorParameters<typeof TaskDocument>[1]> = {},
) => new TaskDocument(text, { files: new NamedFiles("my.tasks.jsonl", true), lint: lintTask, ...options });

export const applied = (text: string, edit: TextEdit) =>
  TextDocument.applyEdits(TextDocument.create("", "jsonl", 0, text), [edit]);

import { findNodeAtOffset, getNodePath } from "jsonc-parser";
import { type Hover, MarkupKind } from "vscode-languageserver";
import type { TaskDocument } from "../tasks/document";
import { shapeAt } from "../tasks/shapes";

const asMarkdown = (text: string): string => text.replace(/[!-/:-@[-`{-~]/g, "\\$&");

/** A key is explained from the schema, and a shard is told its turn. */
export function hover(document: TaskDocument, offset: number): Hover | undefined {
  const record = document.recordBefore(offset);
  const tree = record && !record.content.parsed?.benchmark ? document.treeOf(record) : undefined;
  const node = record && tree && findNodeAtOffset(tree, offset - record.offset);
  if (!record || node?.type !== "string") return undefined;
  const range = document.lines.rangeOf({ start: node.offset, end: node.offset + node.length }, record.offset);
  const say = (value: string): Hover => ({ range, contents: { kind: MarkupKind.Markdown, value } });

  const path = getNodePath(node);
  const [key, index] = path;
  if (key === "shards" && typeof index === "number" && path.length === 2) {
    const role = index === 0 ? "states the intent" : "adds a fact";
    return say(`**Turn ${index + 1} of ${node.parent?.children?.length ?? 1}** ${role}.`);
  }
  const shape =
    node.parent?.type === "property" && node.parent.offset === node.offset ? shapeAt(path) : undefined;
  if (!shape?.description) return undefined;
  const name = String(node.value);
  const examples = (shape.examples ?? []).map(
    (example) => `\n\n\`\`\`json\n"${name}": ${JSON.stringify(example)}\n\`\`\``,
  );
  return say(`**${name}**: ${asMarkdown(shape.description)}${examples.join("")}`);
}

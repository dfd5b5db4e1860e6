// Reads a call that is written in Python. Nothing in it is ever run.
import { parser } from "@lezer/python";
import type { JsonObject } from "./last-object";

export interface Call {
  name: string;
  named: JsonObject;
  positional: unknown[];
}

type Node = ReturnType<typeof parser.parse>["topNode"];

const strictParser = parser.configure({ strict: true });
const punctuation = new Set(["(", ")", "[", "]", "{", "}", ",", ":", "Comment"]);

/** Models mix in JSON's words. */
const constants = new Map([
  ["true", true],
  ["false", false],
  ["none", null],
  ["null", null],
]);

const operators = new Map<string, (a: number, b: number) => number>([
  ["+", (a, b) => a + b],
  ["-", (a, b) => a - b],
  ["*", (a, b) => a * b],
  ["/", (a, b) => a / b],
  ["//", (a, b) => Math.floor(a / b)],
  ["**", (a, b) => a ** b],
]);

const escapes: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f" };

function unquote(literal: string): string {
  const [, prefix = "", , body = ""] = /^(\w*)("""|'''|["'])([^]*)\2$/.exec(literal) ?? [];
  if (/r/i.test(prefix)) return body;
  return body.replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|[ntrbf\\"'])/g, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (escapes[code] ?? code),
  );
}

function partsOf(node: Node): Node[] {
  const parts = [];
  for (let child = node.firstChild; child; child = child.nextSibling)
    if (!punctuation.has(child.name)) parts.push(child);
  return parts;
}

/** Literals give their value and sums of numbers their result. Any other expression stands for its text. */
function valueOf(node: Node, source: string): unknown {
  const text = source.slice(node.from, node.to);
  if (node.name === "String") return unquote(text);
  if (node.name === "Number") return Number(text.replaceAll("_", ""));
  const values = partsOf(node).map((part) => valueOf(part, source));
  switch (node.name) {
    case "ArrayExpression":
    case "TupleExpression":
      return values;
    case "DictionaryExpression":
      return Object.fromEntries(
        values.flatMap((key, index) => (index % 2 ? [] : [[key, values[index + 1]]])),
      );
    case "ParenthesizedExpression":
      return values[0];
    case "UnaryExpression":
    case "BinaryExpression": {
      const [a, sign, b] = values.length === 2 ? [0, ...values] : values;
      const operate = operators.get(String(sign));
      return operate && typeof a === "number" && typeof b === "number" ? operate(a, b) : text;
    }
    default:
      return constants.has(text.toLowerCase()) ? constants.get(text.toLowerCase()) : text;
  }
}

/** Python would refuse these as the names of parameters, so they are given a suffix while it reads them. */
const reservedName = /(?<=[(,]\s{0,40})(?:from|class|in|lambda|global|return|import|as)(?= ?=)/g;

/** `list` is the arguments with their brackets. Undefined unless it is valid Python. */
export function parseCall(name: string, list: string): (Call & { hasValues: boolean }) | undefined {
  const source = `f${list.replace(reservedName, "$&__")}`;
  try {
    const argumentList = strictParser.parse(source).topNode.firstChild?.firstChild?.getChild("ArgList");
    if (!argumentList) return undefined;
    const named = new Map<string, unknown>();
    const positional: Node[] = [];
    for (const part of partsOf(argumentList)) {
      if (part.name === "AssignOp") continue;
      const key = part.prevSibling?.name === "AssignOp" ? positional.pop() : undefined;
      if (key) named.set(source.slice(key.from, key.to).replace(/__$/, ""), valueOf(part, source));
      else positional.push(part);
    }
    return {
      name,
      named: Object.fromEntries(named),
      positional: positional.map((part) => valueOf(part, source)),
      hasValues: positional.some((part) => !["VariableName", "Ellipsis"].includes(part.name)),
    };
  } catch {
    return undefined;
  }
}

import { parse, type ParseError } from "jsonc-parser";

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The lenient parser recurses. */
const maxDepth = 64;

/** The index of the quote that closes the JSON string opened at `start`, or else of its line's end. */
export function endOfString(text: string, start: number): number {
  let index = start + 1;
  while (index < text.length && text[index] !== '"' && text[index] !== "\n") {
    index += text[index] === "\\" && text[index + 1] !== "\n" ? 2 : 1;
  }
  return index;
}

/** The outermost balanced braces that begin as a JSON object does, in one pass. */
export function objectSpans(text: string): { start: number; end: number }[] {
  const opening = /\{\s*["}/]/y;
  const open: { start: number; isField: boolean }[] = [];
  const closed: { start: number; end: number; isField: boolean }[] = [];
  let lastQuote = -Infinity;
  for (let index = 0; index < text.length; index++) {
    if (text[index] === "{") {
      opening.lastIndex = index;
      const isField =
        open.length > 0 && /^"\s?:\s?\[?\s*$/.test(text.slice(lastQuote, Math.min(index, lastQuote + 80)));
      if (open.length > 0 || opening.test(text)) open.push({ start: index, isField });
    } else if (text[index] === '"' && open.length > 0) {
      index = lastQuote = endOfString(text, index);
    } else if (text[index] === "}") {
      const brace = open.pop();
      if (!brace) continue;
      while ((closed.at(-1)?.start ?? -1) > brace.start) closed.pop();
      closed.push({ ...brace, end: index + 1 });
    }
  }
  // A field of an object that was cut short is not the reply's object.
  return closed.filter(({ isField }) => !isField);
}

function isShallow(json: string): boolean {
  let depth = 0;
  for (let index = 0; index < json.length && depth <= maxDepth; index++) {
    const character = json[index];
    if (character === '"') index = endOfString(json, index);
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
  }
  return depth <= maxDepth;
}

/** Trailing commas and comments are allowed. */
export function parseObject(json: string): JsonObject | undefined {
  if (!isShallow(json)) return undefined;
  const errors: ParseError[] = [];
  const value: unknown = parse(json, errors, { allowTrailingComma: true });
  return errors.length === 0 && isObject(value) ? value : undefined;
}

/** What can be made out of a malformed object, but for "…" and the like in a template. */
function legibleFields(json: string): [string, unknown][] {
  const value: unknown = isShallow(json) ? parse(json) : undefined;
  return Object.entries(isObject(value) ? value : {}).filter(
    ([, field]) => typeof field === "number" || (typeof field === "string" && /^[\p{L}\p{N}]/u.test(field)),
  );
}

const bare = (value: unknown): string => JSON.stringify(value).replaceAll('"', "").toLowerCase();

/** The last JSON object in prose, with `{}` as the last resort. A malformed one voids a draft that it changes. */
export function lastObject(text: string): JsonObject | undefined {
  let empty: JsonObject | undefined;
  const later = new Map<string, unknown>();
  const isChanged = ([key, field]: [string, unknown]) =>
    later.has(key) && bare(later.get(key)) !== bare(field);
  for (const { start, end } of objectSpans(text).reverse()) {
    const json = text.slice(start, end);
    const value = parseObject(json);
    if (!value) for (const [key, field] of legibleFields(json)) if (!later.has(key)) later.set(key, field);
    if (value && Object.keys(value).length > 0)
      return Object.entries(value).some(isChanged) ? undefined : value;
    empty ??= value;
  }
  return empty;
}

// Finds the function calls in a reply, as Python-style text or as JSON, and tells them from prose about functions.
import { replacement } from "./corrections";
import { isObject, objectSpans, parseObject } from "./last-object";
import { type Call, parseCall } from "./python-call";

const MAX_CALL_LENGTH = 100_000;
/** Brackets that never close are each followed to the limit, so their number is bounded too. */
const MAX_FAILURES = 200;

interface Found {
  start: number;
  end: number;
  calls: Call[];
  /** It could be prose, as in "f(x)" or "area(base, height)". */
  isDoubtful: boolean;
}

/** The functions that are expected, and whether each may be called with no argument. */
export type Known = Map<string, { takesNothing: boolean }>;

function jsonCalls(value: unknown, known: Known): Call[] {
  if (Array.isArray(value)) return value.flatMap((item) => jsonCalls(item, known));
  if (!isObject(value)) return [];
  const name = value.name ?? value.function ?? value.tool;
  const given = value.arguments ?? value.parameters ?? value.args ?? value.input;
  const named = typeof given === "string" ? parseObject(given) : given;
  if (typeof name === "string" && (isObject(named) || known.has(name)))
    return [{ name, named: isObject(named) ? named : {}, positional: [] }];
  return Object.entries(value).flatMap(([key, inner]) =>
    known.has(key) && isObject(inner)
      ? [{ name: key, named: inner, positional: [] }]
      : jsonCalls(inner, known),
  );
}

/** The index after the bracket that closes the one at `open`. */
function endOfBrackets(text: string, open: number): number | undefined {
  const [opener, closer] = text[open] === "{" ? "{}" : "()";
  let depth = 0;
  let quote = "";
  for (let index = open; index < Math.min(text.length, open + MAX_CALL_LENGTH); index++) {
    const character = text.charAt(index);
    if (quote) {
      if (character === "\\") index++;
      else if (character === quote || character === "\n") quote = "";
    } else if (character === '"' || character === "'") quote = character;
    else if (character === opener) depth++;
    else if (character === closer && --depth === 0) return index + 1;
  }
  return undefined;
}

/** How Llama 3.1 names the function whose arguments follow. */
const llamaTag = /<function=([\w.-]+)>\s*$/;

function candidatesIn(reply: string, known: Known): Found[] {
  const objects = objectSpans(reply).map(({ start, end }) => ({
    start,
    read: (): Found | undefined => {
      const named = parseObject(reply.slice(start, end));
      const [, name] = llamaTag.exec(reply.slice(Math.max(0, start - 250), start)) ?? [];
      const calls = name && named ? [{ name, named, positional: [] }] : jsonCalls(named, known);
      return calls.length > 0 ? { start, end, calls, isDoubtful: false } : undefined;
    },
  }));
  let failures = 0;
  // JSON as Python prints it, in single quotes.
  const dictionaries = Array.from(reply.matchAll(/\{\s*'/g), ({ index: start }) => ({
    start,
    read: (): Found | undefined => {
      const end = failures > MAX_FAILURES ? undefined : endOfBrackets(reply, start);
      const calls =
        end === undefined ? [] : jsonCalls(parseCall("", `(${reply.slice(start, end)})`)?.positional, known);
      if (end !== undefined && calls.length > 0) return { start, end, calls, isDoubtful: false };
      failures++;
      return undefined;
    },
  }));
  const openings = reply.matchAll(/(?<![\w.]|\bdef )[a-z_](?:[\w.]|-(?=[a-z])){0,200}(?=\()/gi);
  const texts = Array.from(openings, ({ 0: written, index: start }) => ({
    start,
    read: (): Found | undefined => {
      // OpenAI's models see their tools in a namespace of this name.
      const name = known.has(written) ? written : written.replace(/^functions\./, "");
      if (failures > MAX_FAILURES || (name === "print" && !known.has(name))) return undefined;
      const open = start + written.length;
      const end = endOfBrackets(reply, open);
      const call = end === undefined ? undefined : parseCall(name, reply.slice(open, end));
      // What stands inside a wrapper such as str() is looked at next.
      if (end === undefined || !call || (!known.has(name) && /^[\w.]+\(/.test(String(call.positional[0])))) {
        failures++;
        return undefined;
      }
      const expected = known.get(name);
      const isPlain = expected && (call.hasValues || (expected.takesNothing && call.positional.length === 0));
      return { start, end, calls: [call], isDoubtful: !isPlain && Object.keys(call.named).length === 0 };
    },
  }));

  const found: Found[] = [];
  for (const { start, read } of [...objects, ...dictionaries, ...texts].sort((a, b) => a.start - b.start)) {
    const next = start >= (found.at(-1)?.end ?? 0) && read();
    if (next) found.push(next);
  }
  return found;
}

const keyOf = ({ name, named, positional }: Call): string =>
  JSON.stringify([name, Object.entries(named).sort(([a], [b]) => a.localeCompare(b)), positional]);

/** A call that is said again after some prose counts once, and corrected calls replace those to their function. */
export function findCalls(reply: string, known: Known): Call[] {
  const lists: Found[][] = [];
  for (const found of candidatesIn(reply, known)) {
    const list = lists.at(-1);
    const isNext = list && /^[\s,;[\]]*$/.test(reply.slice(list.at(-1)?.end, found.start));
    if (isNext) list.push(found);
    else lists.push([found]);
  }
  let calls: Call[] = [];
  let said = new Set<string>();
  let end = 0;
  for (const list of lists.filter((found) => found.some(({ isDoubtful }) => !isDoubtful))) {
    const made = list.flatMap((found) => found.calls);
    if (replacement.test(reply.slice(end, list[0]?.start))) {
      const names = new Set(made.map(({ name }) => name));
      calls = calls.filter(({ name }) => !names.has(name));
      said = new Set(calls.map(keyOf));
    }
    for (const call of made.filter((one) => !said.has(keyOf(one)))) {
      calls.push(call);
      said.add(keyOf(call));
    }
    end = list.at(-1)?.end ?? end;
  }
  return calls;
}

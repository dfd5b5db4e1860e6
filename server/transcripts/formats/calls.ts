// Puts chats together from the model calls that a tracer recorded.
import { Failure } from "../../failure";
import { isObject, type JsonObject } from "../../grading/last-object";
import type { ChatMessage } from "../chat";
import { isShallow, MAX_DEPTH } from "../records";
import { type Draft, objectOf, objectsOf, textOf, timeOf } from "./format";
import { fromMessage, fromParts, tidy, toolsOf } from "./messages";

export interface Call {
  /** A call of the model itself, and not of an agent or a chain around it. */
  isGeneration: boolean;
  start: unknown;
  input: unknown;
  output: unknown;
  /** OpenTelemetry's, by their `gen_ai.` names. */
  attributes: JsonObject;
  model?: string;
}

/** Tracers put JSON in a string, sometimes twice. What does not parse stays a text. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*["[{]/.test(value)) return value;
  try {
    const parsed: unknown = JSON.parse(value);
    return isShallow(parsed, MAX_DEPTH / 2) ? decoded(parsed) : value;
  } catch {
    return value;
  }
}

/** The start of a list of messages, or of one, that did not parse. */
const cutShort = /^["\s]*(\[\s*\{|\{[\s\\]*"(role|messages|parts|choices))/;

function messagesIn(recorded: unknown, role: "user" | "assistant"): ChatMessage[] {
  const value = decoded(recorded);
  if (value === undefined || value === null) return [];
  if (typeof value === "string") {
    if (cutShort.test(value))
      throw new Failure("The tracer cut its messages short. Raise its limit on length.");
    return [{ role, content: value }];
  }
  const { messages, choices } = objectOf(value);
  const list = [messages ?? objectsOf(choices)[0]?.message ?? value].flat();
  const said = list.filter((item): item is JsonObject => isObject(item) && "role" in item);
  if (said.length > 0 || list.length === 0) return tidy(said.flatMap(fromMessage));
  return [{ role, content: textOf(recorded) ?? JSON.stringify(value) }];
}

const isSystem = ({ role }: ChatMessage) => role === "system";
const isSame = (a: ChatMessage, b: ChatMessage | undefined) => a.role === b?.role && a.content === b.content;

/** How many of the input's first messages repeat the history's last ones. */
function overlap(history: ChatMessage[], input: ChatMessage[]): number {
  for (let length = Math.min(history.length, input.length); length > 0; length--) {
    let matched = 0;
    while (matched < length && isSame(input[matched] as ChatMessage, history.at(matched - length))) matched++;
    if (matched === length) return length;
  }
  return 0;
}

const instructionsOf = ({ attributes }: Call): ChatMessage[] =>
  tidy(fromParts("system", decoded(attributes["gen_ai.system_instructions"])));

type Strand = Draft & { system: ChatMessage[] };

/** A call may repeat the history, or its end, or hold only the new message. Any other starts a new chat. */
function stitch(calls: Call[]): Strand[] {
  const strands: Strand[] = [];
  let gap: unknown;
  for (const call of calls) {
    let input, output;
    try {
      [input, output] = [messagesIn(call.input, "user"), messagesIn(call.output, "assistant")];
    } catch (error) {
      gap = error;
      continue;
    }
    const system = input.some(isSystem) ? input.filter(isSystem) : instructionsOf(call);
    const sent = input.filter((message) => !isSystem(message));
    const hasHistory = sent.some(({ role }) => role === "assistant");
    const hasSamePrompt = (strand: Strand) => !system[0] || isSame(system[0], strand.system[0]);
    let strand = strands.findLast((known) =>
      hasHistory ? overlap(known.messages, sent) > 0 : hasSamePrompt(known),
    );
    if (!strand) strands.push((strand = { time: timeOf(call.start), system, messages: [] }));
    // The history makes up for the calls that could not be read.
    if (hasHistory) gap = undefined;
    for (const message of [...sent.slice(overlap(strand.messages, sent)), ...output])
      strand.messages.push(message);
    const { attributes } = call;
    strand.model =
      call.model ?? textOf(attributes["gen_ai.response.model"] ?? attributes["gen_ai.request.model"]);
    strand.tools ??= toolsOf(decoded(attributes["gen_ai.tool.definitions"]));
  }
  if (gap instanceof Error) throw gap;
  return strands;
}

export function chatsOf(id: string | undefined, calls: Call[]): Draft[] {
  const recorded = calls
    .filter(({ input, output }) => input || output)
    .map((call) => ({ call, start: timeOf(call.start) ?? "" }))
    .sort((a, b) => a.start.localeCompare(b.start))
    .map(({ call }) => call);
  if (recorded.length === 0)
    throw new Failure(
      "The tracer recorded no messages. Turn on its capture of content, as gen_ai.input.messages.",
    );
  const generations = recorded.filter(({ isGeneration }) => isGeneration);
  // An agent may keep the system prompt on its own span alone.
  const instructions = calls.filter(({ isGeneration }) => !isGeneration).flatMap(instructionsOf);
  return stitch(generations.length > 0 ? generations : recorded).map(({ system, messages, ...rest }) => ({
    id,
    ...rest,
    messages: [...(system.length > 0 ? system : instructions.slice(0, 1)), ...messages],
  }));
}

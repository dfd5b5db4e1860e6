import { Failure } from "../../failure";
import type { JsonObject } from "../../grading/last-object";
import { anthropicLog } from "./anthropic-log";
import { chatgpt } from "./chatgpt";
import { claude } from "./claude";
import { copilot } from "./copilot";
import type { Draft, Format } from "./format";
import { langfuse } from "./langfuse";
import { lic } from "./lic";
import { tidy } from "./messages";
import { openWebui } from "./open-webui";
import { bareMessages, openai } from "./openai";
import { openTelemetry } from "./opentelemetry";
import { sharegpt } from "./sharegpt";

/** The first that recognises a record reads it, so the vaguer shapes come last. */
const formats: Format[] = [
  chatgpt,
  claude,
  openWebui,
  openai,
  sharegpt,
  copilot,
  langfuse,
  lic,
  openTelemetry,
  bareMessages,
  anthropicLog,
];

export const formatOf = (record: JsonObject): Format | undefined =>
  formats.find((format) => format.recognises(record));

/** What every format's chat goes through last. */
export function finish({ messages: said, ...facts }: Draft, source?: string): Draft {
  const messages = tidy(said);
  if (!messages.some(({ role }) => role === "user")) throw new Failure("It has no user turn.");
  return { ...facts, source: facts.source ?? source, messages };
}

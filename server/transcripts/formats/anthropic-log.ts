// A session's log, such as Claude Code's: `{type, message}` lines among lines of other types.
import { isObject, type JsonObject } from "../../grading/last-object";
import type { ChatMessage } from "../chat";
import { type Draft, objectOf, textOf, type ThreadFormat, timeOf } from "./format";
import { fromMessage, joined } from "./messages";

const isMessage = ({ type, message }: JsonObject): boolean =>
  (type === "user" || type === "assistant" || type === "system") && isObject(message);

const messagesOf = ({ type, message }: JsonObject): ChatMessage[] =>
  fromMessage({ role: type, ...objectOf(message) });

/** What the program wrote in the user's name. */
const NOTICE = /^(<(local-command-|bash-std|task-notification)|\[Request interrupted by user)/;

const openingOf = (line: JsonObject | undefined): string =>
  (line?.type === "user" && messagesOf(line).find(({ role }) => role === "user")?.content) || "";

function wasSaid(line: JsonObject, next: JsonObject | undefined): boolean {
  if (line.isMeta || line.isApiErrorMessage || line.isCompactSummary) return false;
  const text = openingOf(line);
  // A command that the program answers by itself never asks the model anything.
  return (
    !NOTICE.test(text) && !(text.startsWith("<command-") && openingOf(next).startsWith("<local-command-std"))
  );
}

/** A user turn that answers an earlier line takes back everything after that line. */
function withoutRewound(lines: JsonObject[]): JsonObject[] {
  const kept: JsonObject[] = [];
  const places = new Map<unknown, number>();
  for (const line of lines) {
    const parent = line.parentUuid ? places.get(line.parentUuid) : undefined;
    const isTurn = isMessage(line) && messagesOf(line).every(({ role }) => role === "user");
    if (isTurn && parent !== undefined && kept[parent]?.uuid === line.parentUuid) kept.length = parent + 1;
    places.set(line.uuid, kept.push(line) - 1);
  }
  return kept;
}

/** One reply is logged as a line for each of its blocks. */
function joinBlocks(lines: JsonObject[]): ChatMessage[] {
  const messages: ChatMessage[] = [];
  let previousId: unknown;
  for (const line of lines) {
    const { id } = objectOf(line.message);
    for (const message of messagesOf(line)) {
      const last = messages.at(-1);
      if (id && id === previousId && last?.role === "assistant" && message.role === "assistant") {
        last.content = joined([last.content, message.content]);
        last.reasoning = joined([last.reasoning, message.reasoning]);
        if (message.tool_calls) last.tool_calls = [...(last.tool_calls ?? []), ...message.tool_calls];
      } else messages.push(message);
    }
    previousId = id;
  }
  return messages;
}

function readSession(id: string | undefined, lines: JsonObject[]): Draft[] {
  // A subagent's lines are a chat of their own only in a file of their own.
  const isMain = lines.some((line) => isMessage(line) && !line.isSidechain);
  const said = withoutRewound(lines.filter((line) => !(isMain && line.isSidechain)))
    .filter(isMessage)
    .filter((line, index, all) => wasSaid(line, all[index + 1]));
  const [first] = said;
  if (!first) return [];
  const models = said.map(({ message }) => textOf(objectOf(message).model));
  return [
    {
      id: isMain ? id : (textOf(first.agentId) ?? id),
      time: timeOf(first.timestamp),
      model: models.findLast((model) => model && model !== "<synthetic>"),
      messages: joinBlocks(said),
    },
  ];
}

export const anthropicLog: ThreadFormat = {
  name: "Anthropic",
  recognises: ({ type }) => typeof type === "string",
  // Lines such as the summary name no session.
  thread: () => "",
  readThread(lines) {
    const sessions = new Map<string | undefined, JsonObject[]>();
    for (const line of lines) {
      const id = textOf(line.sessionId ?? line.session_id);
      if (!sessions.get(id)?.push(line)) sessions.set(id, [line]);
    }
    const chats = [...sessions].flatMap(([id, session]) => readSession(id, session));
    const title = textOf(lines.findLast(({ type }) => type === "summary")?.summary);
    return chats.length === 1 ? chats.map((chat) => ({ ...chat, title })) : chats;
  },
};

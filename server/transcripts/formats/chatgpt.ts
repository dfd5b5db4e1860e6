import { isObject, type JsonObject } from "../../grading/last-object";
import type { ChatMessage } from "../chat";
import { branchTo, idOf, lastLeaf, objectOf, objectsOf, type RecordFormat, textOf, timeOf } from "./format";
import { fromParts, joined, roleOf, toolCall } from "./messages";

/** The page draws these runs of private-use characters as a name, a link, a source or a widget. */
const marked = /\ue200(\w+)\ue202?([^\ue200\ue201]*)\ue201/g;

function shown(_: string, kind: string, details: string): string {
  if (kind === "entity") return /^\["[^"]*",\s*"((?:[^"\\]|\\.)*)"/.exec(details)?.[1] ?? details;
  return kind === "url" || kind === "link_title" ? (details.split("\ue202")[0] ?? "") : "";
}

const textIn = ({ parts, text, result }: JsonObject): string =>
  joined(fromParts("user", parts ?? text ?? result).map(({ content }) => content));

function fromNode(message: JsonObject): ChatMessage[] {
  const content = objectOf(message.content);
  switch (content.content_type) {
    case "user_editable_context":
      return fromParts("system", joined([textOf(content.user_profile), textOf(content.user_instructions)]));
    case "thoughts": {
      const reasoning = joined(objectsOf(content.thoughts).map((thought) => textOf(thought.content)));
      return [{ role: "assistant", content: "", reasoning }];
    }
    case "reasoning_recap":
      return [];
  }
  if (objectOf(message.metadata).is_visually_hidden_from_conversation) return [];
  const author = objectOf(message.author);
  const role = roleOf(author.role);
  const text = textIn(content);
  if (role === "tool") return [{ role, content: text, name: textOf(author.name) }];
  if (role !== "assistant") return [{ role, content: text }];
  const recipient = textOf(message.recipient) ?? "all";
  if (recipient !== "all") return [{ role, content: "", tool_calls: [toolCall(recipient, text)] }];
  if (message.channel === "analysis") return [{ role, content: "", reasoning: text }];
  return [{ role, content: text.replace(marked, shown) }];
}

export const chatgpt: RecordFormat = {
  name: "ChatGPT",
  recognises: (record) => "mapping" in record,
  read(record) {
    const nodes = objectOf(record.mapping);
    const leaf = idOf(record.current_node) ?? lastLeaf(nodes, "parent");
    const messages = branchTo(leaf, nodes, "parent")
      .map(({ message }) => message)
      .filter(isObject);
    const models = messages.map(({ metadata }) => textOf(objectOf(metadata).model_slug));
    return {
      id: idOf(record.conversation_id ?? record.id),
      title: textOf(record.title),
      time: timeOf(record.create_time),
      model: models.findLast(Boolean) ?? textOf(record.default_model_slug),
      messages: messages.flatMap(fromNode),
    };
  },
};

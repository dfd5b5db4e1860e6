import { isObject, type JsonObject } from "../../grading/last-object";
import type { ChatMessage } from "../chat";
import { branchTo, idOf, lastLeaf, listOf, objectOf, type RecordFormat, textOf, timeOf } from "./format";
import { fromMessage, fromParts, toolCall, uploadMark } from "./messages";

/** The older form has no `chat` around it. */
const chatOf = (record: JsonObject): JsonObject => objectOf(record.chat ?? record);

const entities: Record<string, string> = { quot: '"', "#x27": "'", lt: "<", gt: ">", amp: "&" };
const unescaped = (html: string): string =>
  html.replace(/&(quot|#x27|lt|gt|amp);/g, (entity, name: string) => entities[name] ?? entity);

/** A reply's reasoning and tool calls are written into its text, as folded HTML. */
function unfold(message: ChatMessage): ChatMessage[] {
  if (message.role !== "assistant") return [message];
  const [before = "", ...folds] = message.content.split(/<details (?=type="(?:reasoning|tool_calls)")/);
  if (folds.length === 0) return [message];
  const said = (text: string): ChatMessage => ({ role: "assistant", content: text.trim() });
  return [
    said(before),
    ...folds.flatMap((fold): ChatMessage[] => {
      const [inside = "", ...after] = fold.split("</details>");
      const rest = said(after.join("</details>"));
      if (fold.startsWith('type="reasoning"')) {
        const thoughts = inside.replace(/^[^>]*>\s*(<summary>[^<]*<\/summary>)?/, "").replace(/^> ?/gm, "");
        return [{ ...rest, reasoning: unescaped(thoughts).trim() }];
      }
      const [id, name, input, result = ""] = ["id", "name", "arguments", "result"].map((key) => {
        const value = new RegExp(` ${key}="([^"]*)"`).exec(inside)?.[1];
        return value && unescaped(value);
      });
      return [
        { ...said(""), tool_calls: [toolCall(name, input, id)] },
        { role: "tool", content: result, tool_call_id: id, name },
        rest,
      ];
    }),
  ];
}

export const openWebui: RecordFormat = {
  name: "Open WebUI",
  recognises: (record) =>
    isObject(objectOf(chatOf(record).history).messages) || "messages" in objectOf(record.chat),
  read(record) {
    const chat = chatOf(record);
    const history = objectOf(chat.history);
    const nodes = objectOf(history.messages);
    const branch =
      Object.keys(nodes).length > 0
        ? branchTo(idOf(history.currentId) ?? lastLeaf(nodes, "parentId"), nodes, "parentId")
        : listOf(chat, "messages");
    return {
      id: idOf(record.id) ?? idOf(chat.id) ?? idOf(branch[0]?.id),
      title: textOf(record.title) ?? textOf(chat.title),
      time: timeOf(record.created_at ?? chat.timestamp),
      model: branch.map(({ model }) => textOf(model)).findLast(Boolean),
      messages: [
        ...fromParts("system", textOf(objectOf(chat.params).system ?? chat.system)),
        ...branch
          .flatMap((node) => fromMessage({ ...node, content: node.content || uploadMark(node.files) }))
          .flatMap(unfold),
      ],
    };
  },
};

import type { OpenedChat } from "../protocol";
import { splitModel } from "../protocol/models";
import type { Settings } from "../runs/format";

/** Words that differ between the names that servers give to one model. */
const INCIDENTAL = /^(instruct|chat|it|latest|gguf|awq|gptq|b?f16|fp(8|16)|i?q\d(_\w+)?)$/;

function essenceOf(model: string): string {
  const name = (splitModel(model)?.name ?? model).toLowerCase();
  const words = (name.split(/[/\\]/).findLast(Boolean) ?? "")
    .replace(/-\d{4}-?\d\d-?\d\d$/, "")
    .split(/[-: ]/);
  return words.filter((word) => !INCIDENTAL.test(word)).join("");
}

/** Warns unless the model that is asked is known to be the one that wrote the chat. */
export function authorshipNotes({ chat, run }: OpenedChat, { model, adapter }: Settings): string[] {
  const author = run?.settings.model ?? chat.model;
  if (author === undefined)
    return [`The chat does not say which model wrote it. This shows how ${model} takes its replies.`];
  if (essenceOf(author) !== essenceOf(model)) {
    return [
      `${author} wrote this chat, not ${model}. This shows how ${model} takes those replies, and the other model may differ.`,
    ];
  }
  return adapter === run?.settings.adapter
    ? []
    : ["The chat was written with another adapter, or none, so this may differ from what happened."];
}

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { asLines } from "../../server/jsonl";
import { inspectionHandlers } from "../../server/lsp/handlers/inspection";
import type { Answer, Chat, InspectionCalls, Params, SettingsInput } from "../../server/protocol";

/** The worker's inspection calls on a chats file in `workspace`, about its first chat unless told otherwise. */
export function inspecting(workspace: string, chats: Chat[], settings: SettingsInput = {}, url?: string) {
  const file = join(workspace, "some.chats.jsonl");
  writeFileSync(file, asLines(chats));
  const events: { event: string; [key: string]: unknown }[] = [];
  const handlers = inspectionHandlers((event, params) => events.push({ event, ...params }));
  const refs = chats.map(({ id }) => ({ file, id }));
  const model = { request: "r", settings, execution: { access: { url } } };
  const ask = async <Method extends keyof InspectionCalls>(
    method: Method,
    params: Partial<Params<Method>> = {},
    signal = new AbortController().signal,
  ) =>
    (await handlers[method](
      { ...model, workspace, chat: refs[0], chats: refs, ...params } as never,
      signal,
    )) as Answer<Method>;
  return { file, workspace, refs, model, events, ask };
}

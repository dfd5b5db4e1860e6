// Real run folders, played by a model that is a function.
import { join } from "node:path";
import type { Backend, GenerateRequest } from "../../server/backends/backend";
import { RunFolder } from "../../server/runs/folder";
import { type SettingsInput, settingsSchema } from "../../server/runs/format";
import { runWith } from "../../server/runs/run";
import type { Task } from "../../server/tasks/task";
import { scratch } from "./scratch";
import { sums } from "./sums";

export * from "./sums";

export type Respond = (request: GenerateRequest) => string;

export const taskNumber = ({ messages }: Pick<GenerateRequest, "messages">): number =>
  Number(/Task (\d+)/.exec(messages.map(({ content }) => content).join())?.[1]);

export const hasReplied = ({ messages }: Pick<GenerateRequest, "messages">): boolean =>
  messages.some(({ role }) => role === "assistant");

export function scripted(respond: Respond, digest = "1") {
  const requests: GenerateRequest[] = [];
  const model: Backend = {
    info: { digest, server: "scripted", context: null },
    concurrency: 4,
    close() {},
    async generate(request, options) {
      options?.signal?.throwIfAborted();
      requests.push(request);
      return {
        text: respond(request),
        cut: false,
        promptTokens: 10 * request.messages.length,
        replyTokens: 5,
      };
    },
  };
  return { players: { model, helper: model }, requests };
}

interface Options extends SettingsInput {
  tasks?: Task[];
  digest?: string;
  tokenBudget?: number;
  folder?: string;
}

export async function played(respond: Respond, options: Options = {}): Promise<RunFolder> {
  const { tasks = sums(20), digest, tokenBudget, folder = join(scratch(), "run"), ...settings } = options;
  const setup = {
    source: "sums.tasks.jsonl",
    tasks,
    settings: settingsSchema.parse({ samples: 1, ...settings }),
  };
  await runWith(
    scripted(respond, digest).players,
    setup,
    folder,
    { tokenBudget },
    { signal: new AbortController().signal },
  );
  return RunFolder.open(folder);
}

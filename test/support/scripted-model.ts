import type { Backend, GenerateRequest } from "../../server/backends/backend";
import { settingsSchema } from "../../server/runs/format";
import { openRun } from "../../server/runs/open";
import { runWith } from "../../server/runs/run";
import { linesOf, scratch } from "./scratch";

/** A model that replies with what `say` returns, and keeps its requests. */
export function scriptedModel(say: (request: GenerateRequest) => string | Promise<string>, concurrency = 3) {
  const requests: GenerateRequest[] = [];
  const backend: Backend = {
    info: { digest: "1", server: "scripted", context: null },
    concurrency,
    close() {},
    async generate(request, options) {
      options?.signal?.throwIfAborted();
      requests.push(request);
      const promptTokens = 10 * request.messages.length;
      return { text: await say(request), cut: false, promptTokens, replyTokens: 5 };
    },
  };
  return { ...backend, requests };
}

/** A run of one sample in a folder that lasts for the test. */
export function scriptedRun(tasks, settings = {}) {
  const folder = scratch();
  const setup = {
    source: "some.tasks.jsonl",
    tasks,
    settings: settingsSchema.parse({ samples: 1, ...settings }),
  };
  const results = () => linesOf(folder, "results.jsonl");
  return {
    folder,
    setup,
    results,
    run: (model: Backend, helper = model) =>
      runWith({ model, helper }, setup, folder, {}, { signal: new AbortController().signal }),
    result: (view: string) => results().find((result) => result.view === view),
    report: async () => (await openRun(folder)).report(),
  };
}

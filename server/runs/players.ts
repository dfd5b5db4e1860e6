// The two models of a run: the one under test, and the helper that judges it and plays its user.
import type { Access, Backend } from "../backends/backend";
import { connect, parseModel } from "../backends/connect";
import { type Judge, JUDGING } from "../grading/judge";
import { splitReasoning } from "../grading/reasoning";
import type { Execution } from "../protocol";
import type { RunHooks } from "./execute";
import type { Settings } from "./format";

export interface Players {
  model: Backend;
  helper: Backend;
}

type Models = Pick<Settings, "model" | "adapter" | "context" | "helperModel">;

export const judgeWith =
  (helper: Pick<Backend, "generate">, signal: AbortSignal): Judge =>
  async (messages, schema) => {
    const reply = await helper.generate({ messages, schema, sampling: JUDGING, seed: 0 }, { signal });
    return splitReasoning(reply.text).text;
  };

export async function withPlayers<T>(
  models: Models,
  execution: Execution,
  hooks: RunHooks,
  work: (players: Players) => Promise<T>,
): Promise<T> {
  const opened: Backend[] = [];
  try {
    return await work(await connectPlayers(models, execution, hooks, opened));
  } finally {
    for (const backend of opened) backend.close();
  }
}

/** The caller closes what is in `opened`, even after a failure. */
export async function connectPlayers(
  { model, adapter, context, helperModel }: Models,
  execution: Execution,
  { signal, onProgress }: RunHooks,
  opened: Backend[],
): Promise<Players> {
  const open = async (name: string, options: Access & { adapter?: string }) => {
    const backend = await connect(name, {
      ...options,
      context,
      signal,
      onProgress: (step) => onProgress?.({ phase: "preparing", ...step }),
    });
    opened.push(backend);
    return backend;
  };
  const tested = await open(model, { ...execution.access, adapter });
  if (helperModel === undefined) return { model: tested, helper: tested };

  // A key goes only to the server that it was given for.
  const { access, helperUrl, helperKey } = execution;
  const sameServer = helperUrl === undefined && parseModel(helperModel).kind === parseModel(model).kind;
  const helperAccess = sameServer ? access : { ...access, url: helperUrl, apiKey: helperKey };
  return { model: tested, helper: await open(helperModel, helperAccess) };
}

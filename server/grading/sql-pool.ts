// Runs queries off the main thread, in as many threads as there are cores.
import { once } from "node:events";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { Failure, messageOf } from "../failure";
import { isBundled, sandboxFolder } from "./runtime";
import type { SqlRequest, SqlResponse } from "./sandbox/sql-worker";

/** A query keeps its own limits. This one is for a thread that is stuck. */
const DEADLINE_MS = 180_000;
/** WebAssembly never gives memory back, so an idle thread ends. */
const IDLE_MS = 20_000;

const cores = pLimit(Math.min(availableParallelism(), 4));
const idle: { worker: Worker; retirement: NodeJS.Timeout }[] = [];

function take(): Worker {
  const { worker, retirement } = idle.pop() ?? {};
  clearTimeout(retirement);
  return (
    worker ??
    new Worker(join(sandboxFolder, isBundled ? "sql-worker.js" : "sql-worker.ts"), {
      execArgv: isBundled ? [] : ["--require", createRequire(__filename).resolve("tsx/cjs")],
    })
  );
}

function putBack(worker: Worker): void {
  worker.unref();
  // The first in the list has been idle the longest.
  idle.push({ worker, retirement: setTimeout(() => void idle.shift()?.worker.terminate(), IDLE_MS).unref() });
}

export const runSql = (request: SqlRequest, signal?: AbortSignal): Promise<SqlResponse> =>
  cores(async () => {
    signal?.throwIfAborted();
    const worker = take();
    const giveUp = new AbortController();
    const abort = () => giveUp.abort();
    const deadline = setTimeout(abort, DEADLINE_MS);
    signal?.addEventListener("abort", abort);
    try {
      worker.postMessage(request);
      const [response] = (await once(worker, "message", { signal: giveUp.signal })) as [SqlResponse];
      putBack(worker);
      return response;
    } catch (cause) {
      void worker.terminate();
      signal?.throwIfAborted();
      const why = giveUp.signal.aborted ? `it gave no answer in ${DEADLINE_MS / 1000} s` : messageOf(cause);
      throw new Failure(`SQLite's thread failed, so this reply has no grade: ${why}. Grade it again.`, {
        cause,
      });
    } finally {
      clearTimeout(deadline);
      signal?.removeEventListener("abort", abort);
    }
  });

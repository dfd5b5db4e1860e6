// Fetches the published benchmark's records from Hugging Face.
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { downloadFile, HubApiError, listFiles } from "@huggingface/hub";
import type { ConnectOptions } from "../backends/backend";
import { Failure, messageOf } from "../failure";
import { locateDatabases, locationOf, type Reach, SPIDER_FOLDER } from "../grading/databases";
import { lock } from "../lock";
import type { Downloaded } from "../protocol";
import { kindOf } from "../tasks/benchmark";
import { readTaskFile } from "../tasks/read";
import { plural } from "../units";
import { BENCHMARK_FILE, BENCHMARK_REPOSITORY } from "./source";

const SPIDER_SITE = "https://yale-lily.github.io/spider";

type Options = Pick<ConnectOptions, "hubToken" | "signal" | "onProgress"> & Reach;

/** A file that is there already is described, and never replaced: it may have been edited. */
export async function downloadBenchmark(path: string, options: Options = {}): Promise<Downloaded> {
  const present = async () => ({ ...(await describe(path, options)), path, fetched: false });
  if (existsSync(path)) return present();
  await mkdir(dirname(path), { recursive: true });
  const release = await lock(path, { signal: options.signal });
  const partial = `${path}.partial`;
  try {
    // Another window may have fetched it during the wait.
    if (existsSync(path)) return await present();
    await rm(partial, { force: true });
    await fetchInto(partial, options);
    const found = await describe(partial, options);
    if (found.tasks === 0) throw new Error("what arrived holds no record");
    await rename(partial, path);
    return { ...found, path, fetched: true };
  } catch (error) {
    options.signal?.throwIfAborted();
    throw explain(error);
  } finally {
    await rm(partial, { force: true }).finally(release);
  }
}

async function fetchInto(path: string, { hubToken, signal, onProgress }: Options): Promise<void> {
  const hub = {
    repo: { type: "dataset" as const, name: BENCHMARK_REPOSITORY },
    hubUrl: process.env.HF_ENDPOINT?.replace(/\/$/, ""),
    accessToken: hubToken,
    fetch: ((url, init) => fetch(url, { ...init, signal })) as typeof fetch,
  };
  const largestJson = async () => {
    const files = [];
    for await (const file of listFiles({ ...hub, recursive: true }))
      if (file.path.endsWith(".json")) files.push(file);
    const [largest] = files.sort((a, b) => b.size - a.size);
    return largest && downloadFile({ ...hub, path: largest.path });
  };
  onProgress?.({ message: `Looking up ${BENCHMARK_REPOSITORY}` });
  // The data set is one large JSON file, whose name its authors are free to change.
  const blob = (await downloadFile({ ...hub, path: BENCHMARK_FILE })) ?? (await largestJson());
  if (!blob) throw new Error("the data set has no JSON file");
  const message = `Downloading ${BENCHMARK_REPOSITORY} (${Math.ceil(blob.size / 1e6)} MB)`;
  const file = createWriteStream(path);
  file.on("drain", () => onProgress?.({ message, fraction: file.bytesWritten / blob.size }));
  await pipeline(blob.stream(), file, { signal });
  if ((await stat(path)).size !== blob.size) throw new Error("the file arrived incomplete");
}

async function describe(path: string, reach: Reach): Promise<Omit<Downloaded, "path" | "fetched">> {
  const { entries, problems } = await readTaskFile(path);
  await locateDatabases(
    entries.map(({ task }) => task),
    path,
    reach,
  );
  const kinds: Downloaded["kinds"] = {};
  const missing = new Set<string>();
  for (const { task } of entries) {
    const kind = kindOf(task);
    if (kind) kinds[kind] = (kinds[kind] ?? 0) + 1;
    const sql = task.expect?.sql;
    if (sql && locationOf(sql) instanceof Failure) missing.add(sql.database);
  }
  const broken = problems.filter(({ severity }) => severity === "error").length;
  const counts = Object.entries(kinds).map(([kind, count]) => `${count} ${kind}`);
  const faults = broken > 0 ? ` It has ${plural(broken, "error")}, which "unlost check" names.` : "";
  const advice =
    "The database tasks also need Spider's databases. " +
    `Get Spider from ${SPIDER_SITE}, and copy its folder "database" to ${SPIDER_FOLDER} beside the file; ` +
    "or name that folder with --databases or the setting unlost.databases. The other kinds run without them.";
  return {
    tasks: entries.length,
    kinds,
    broken,
    missingDatabases: missing.size,
    summary: `${plural(entries.length, "task")} (${counts.join(", ")}).${faults}`,
    advice: missing.size > 0 ? advice : undefined,
  };
}

function explain(error: unknown): Failure {
  const status = error instanceof HubApiError ? error.statusCode : undefined;
  if (status === 401 || status === 403)
    return new Failure(
      `Hugging Face refused ${BENCHMARK_REPOSITORY}. Give Unlost a valid token (HF_TOKEN on the command line), or none.`,
      { fix: "set-hub-token" },
    );
  return new Failure(
    `Downloading ${BENCHMARK_REPOSITORY} failed: ${messageOf(error)}. Check the connection and the disk, then try again.`,
    { cause: error },
  );
}

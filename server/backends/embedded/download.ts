// Models live in the Hugging Face cache, so that a copy made by any other tool is used as it is.
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import {
  getHFHubCachePath,
  getRepoFolderName,
  HubApiError,
  type ListFileEntry,
  listFiles,
  modelInfo,
} from "@huggingface/hub";
import { assertOwnFiles } from "../../confine";
import { Failure, messageOf } from "../../failure";
import { lock } from "../../lock";
import { secretsIn, withoutSecrets } from "../../secrets";
import { renamePatiently } from "../../whole-folder";
import type { ConnectOptions } from "../backend";
import { folderDigest } from "./digest";

type Options = Pick<ConnectOptions, "hubToken" | "signal" | "onProgress">;

export interface LocalModel {
  folder: string;
  digest: string;
  weightBytes: number;
  /** False when only the model's settings were asked for, and its weights are not here yet. */
  complete: boolean;
}

export const REPO = /^\w[\w.-]*\/\w[\w.-]*$/;
const WEIGHTS = /^model[\w.-]*\.safetensors$/;
/** With the weights, this is all that is fetched: nothing that could be run. */
const SETTINGS = /^([\w.-]+\.(json|jinja|model)|merges\.txt)$/;

const PARTIAL_CONTENT = 206;

const hubUrl = (): string => process.env.HF_ENDPOINT?.replace(/\/$/, "") ?? "https://huggingface.co";
const storeOf = (name: string): string =>
  join(getHFHubCachePath(), getRepoFolderName({ type: "model", name }));

export const isModelFolder = (name: string): boolean => existsSync(join(name, "config.json"));

/** `name` is a folder, or a repository on the hub. */
export async function downloadModel(
  name: string,
  options: Options = {},
  wanted: "all" | "settings" = "all",
): Promise<LocalModel> {
  if (isModelFolder(name)) {
    await assertOwnFiles(name);
    return onDisk(resolve(name), await folderDigest(name));
  }
  if (!REPO.test(name)) {
    throw new Failure(
      `"${name}" is neither a folder with a config.json nor a Hugging Face name such as Qwen/Qwen2.5-3B-Instruct.`,
      { fix: "choose-model", fatal: true },
    );
  }
  try {
    return (await cachedModel(name)) ?? (await fetchSnapshot(name, wanted === "all", options));
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error instanceof Failure ? error : explain(name, error, options);
  }
}

const totalSize = (files: { size: number }[]): number => files.reduce((sum, { size }) => sum + size, 0);

async function onDisk(folder: string, digest: string): Promise<LocalModel> {
  const weights = (await readdir(folder)).filter((name) => WEIGHTS.test(name));
  if (weights.length === 0) throw noWeights(folder);
  const weightBytes = totalSize(await Promise.all(weights.map((name) => stat(join(folder, name)))));
  return { folder, digest, weightBytes, complete: true };
}

/** Asks no server, and writes nothing. */
export async function cachedModel(repo: string): Promise<LocalModel | undefined> {
  const store = storeOf(repo);
  const reference = join(store, "refs", "main");
  if (!existsSync(reference)) return undefined;
  const digest = (await readFile(reference, "utf8")).trim();
  const folder = join(store, "snapshots", digest);
  const names = existsSync(folder) ? await readdir(folder) : [];
  // Another tool may have fetched only the tokenizer, or only some parts of the weights.
  const weights = names.filter((name) => WEIGHTS.test(name));
  const parts = Number(/-of-(\d+)/.exec(weights[0] ?? "")?.[1] ?? 1);
  const hasSettings = ["config.json", "tokenizer.json", "tokenizer_config.json"].every((name) =>
    names.includes(name),
  );
  return hasSettings && weights.length === parts ? onDisk(folder, digest) : undefined;
}

async function fetchSnapshot(repo: string, complete: boolean, options: Options): Promise<LocalModel> {
  const { signal, onProgress, hubToken } = options;
  const hub = {
    hubUrl: hubUrl(),
    accessToken: hubToken,
    fetch: ((url, init) => fetch(url, { ...init, signal })) as typeof fetch,
  };
  onProgress?.({ message: `Looking up ${repo}` });
  const { sha: revision } = await modelInfo({
    ...hub,
    name: repo,
    revision: "main",
    additionalFields: ["sha"],
  });
  const files = [];
  for await (const file of listFiles({ ...hub, repo, revision })) files.push(file);
  const weights = files.filter(({ path }) => WEIGHTS.test(path));
  if (weights.length === 0) throw noWeights(repo);

  const store = storeOf(repo);
  const folder = join(store, "snapshots", revision);
  await Promise.all([folder, join(store, "refs")].map((path) => mkdir(path, { recursive: true })));
  const release = await lock(store, { signal });
  try {
    // The weights come last, so that a snapshot which has them has everything.
    const missing = [...files.filter(({ path }) => SETTINGS.test(path)), ...(complete ? weights : [])].filter(
      ({ path }) => !existsSync(join(folder, path)),
    );
    const total = totalSize(missing);
    const message = complete
      ? `Downloading ${repo} (${(total / 1e9).toFixed(2)} GB)`
      : `Reading the settings of ${repo}`;
    let received = 0;
    for (const file of missing) {
      // The package's own downloads report no progress, and lose the status of a gated file.
      const url = `${hub.hubUrl}/${repo}/resolve/${revision}/${file.path}`;
      await fetchFile(url, file, folder, options, (bytes) =>
        onProgress?.({ message, fraction: (received += bytes) / total }),
      );
    }
    if (complete) await writeFile(join(store, "refs", "main"), revision);
    return { folder, digest: revision, weightBytes: totalSize(weights), complete };
  } finally {
    await release();
  }
}

/** Goes on where an earlier try broke off, if the hub knows a checksum that can tell whether the parts fit. */
async function fetchFile(
  url: string,
  { path, size, lfs }: ListFileEntry,
  folder: string,
  { signal, hubToken }: Options,
  onBytes: (count: number) => void,
): Promise<void> {
  const partial = join(folder, `${path}.partial`);
  const kept = lfs && existsSync(partial) ? Math.min((await stat(partial)).size, size - 1) : 0;
  const response = await fetch(url, {
    signal,
    headers: {
      ...(hubToken && { authorization: `Bearer ${hubToken}` }),
      ...(kept > 0 && { range: `bytes=${kept}-` }),
    },
  });
  if (!response.ok)
    throw new HubApiError(url, response.status, undefined, `status ${response.status} for ${path}`);
  const start = response.status === PARTIAL_CONTENT ? kept : 0;
  onBytes(start);
  await pipeline(
    async function* () {
      for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
        onBytes(chunk.length);
        yield chunk;
      }
    },
    createWriteStream(partial, { flags: start > 0 ? "r+" : "w", start, flush: true }),
  );
  const { size: arrived } = await stat(partial);
  if (arrived < size) throw new Error(`${path} arrived incomplete`);
  if (arrived > size || (start > 0 && (await sha256Of(partial, signal)) !== lfs?.oid)) {
    await rm(partial);
    throw new Error(`${path} arrived damaged`);
  }
  await renamePatiently(partial, join(folder, path));
}

async function sha256Of(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash, { signal });
  return hash.digest("hex");
}

const noWeights = (place: string): Failure =>
  new Failure(
    `${place} has no safetensors weights, and the engine loads no other kind. Choose another model.`,
    {
      fix: "choose-model",
      fatal: true,
    },
  );

function explain(repo: string, error: unknown, { hubToken }: Options): Failure {
  const status = error instanceof HubApiError ? error.statusCode : undefined;
  if (status === 401 || status === 403) {
    return new Failure(
      `Hugging Face refused ${repo}: it is gated, private or misspelt. For a gated model, accept its terms on huggingface.co and give Unlost a token (HF_TOKEN on the command line).`,
      { fix: "set-hub-token", fatal: true },
    );
  }
  if (status === 404) {
    return new Failure(`Hugging Face has no model ${repo}. Check the name.`, {
      fix: "choose-model",
      fatal: true,
    });
  }
  const secrets = [hubToken, ...(URL.canParse(hubUrl()) ? secretsIn(new URL(hubUrl())) : [])];
  return new Failure(
    `Downloading ${repo} failed: ${withoutSecrets(messageOf(error), secrets)}. Check the connection and the disk, then run again; what has arrived is kept.`,
    { fatal: true },
  );
}

// Models live in the Hugging Face cache, so that a copy made by any other tool is used as it is.
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import {
  downloadFile,
  getHFHubCachePath,
  getRepoFolderName,
  HubApiError,
  listFiles,
  modelInfo,
} from "@huggingface/hub";
import { Failure, messageOf } from "../../failure";
import { lock } from "../../lock";
import { fingerprint } from "../../random";
import type { ConnectOptions } from "../backend";

type Options = Pick<ConnectOptions, "hubToken" | "signal" | "onProgress">;

export interface LocalModel {
  folder: string;
  digest: string;
}

/** Weights as safetensors, and nothing that could be run. */
const NEEDED = /^(model[\w.-]*\.safetensors|[\w.-]+\.(json|jinja|model)|merges\.txt)$/;

/** `name` is a folder, or a repository on the hub. */
export async function downloadModel(name: string, options: Options = {}): Promise<LocalModel> {
  if (existsSync(join(name, "config.json")))
    return { folder: resolve(name), digest: await folderDigest(name) };
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(name)) {
    throw new Failure(
      `"${name}" is neither a folder with a config.json nor a Hugging Face name such as Qwen/Qwen2.5-3B-Instruct.`,
      { fix: "choose-model", fatal: true },
    );
  }
  const store = join(getHFHubCachePath(), getRepoFolderName({ type: "model", name }));
  try {
    return (await cachedSnapshot(store)) ?? (await fetchSnapshot(name, store, options));
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error instanceof Failure ? error : explain(name, error);
  }
}

/** Sizes and times stand in for contents, which take too long to read on every start. */
export async function folderDigest(folder: string): Promise<string> {
  const names = (await readdir(folder)).filter((name) => /\.(safetensors|json|jinja)$/.test(name)).sort();
  const files = await Promise.all(names.map((name) => stat(join(folder, name))));
  return fingerprint([names, files.map(({ size, mtimeMs }) => [size, Math.floor(mtimeMs / 1000)])]);
}

async function cachedSnapshot(store: string): Promise<LocalModel | undefined> {
  const reference = join(store, "refs", "main");
  if (!existsSync(reference)) return undefined;
  const digest = (await readFile(reference, "utf8")).trim();
  const folder = join(store, "snapshots", digest);
  const names = existsSync(folder) ? await readdir(folder) : [];
  // Another tool may have fetched only the tokenizer, or only some parts of the weights.
  const weights = names.filter((name) => /^model.*\.safetensors$/.test(name));
  const parts = Number(/-of-(\d+)/.exec(weights[0] ?? "")?.[1] ?? 1);
  const hasSettings = ["config.json", "tokenizer.json", "tokenizer_config.json"].every((name) =>
    names.includes(name),
  );
  return hasSettings && weights.length === parts ? { folder, digest } : undefined;
}

async function fetchSnapshot(repo: string, store: string, options: Options): Promise<LocalModel> {
  const { signal, onProgress } = options;
  const hub = {
    hubUrl: process.env.HF_ENDPOINT?.replace(/\/$/, "") ?? "https://huggingface.co",
    accessToken: options.hubToken,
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
  for await (const file of listFiles({ ...hub, repo, revision }))
    if (NEEDED.test(file.path)) files.push(file);
  if (!files.some(({ path }) => path.endsWith(".safetensors"))) {
    throw new Failure(
      `${repo} has no safetensors weights, and the engine loads no other kind. Choose another model.`,
      {
        fix: "choose-model",
        fatal: true,
      },
    );
  }

  const folder = join(store, "snapshots", revision);
  await Promise.all([folder, join(store, "refs")].map((path) => mkdir(path, { recursive: true })));
  const release = await lock(store, { signal });
  try {
    const missing = files
      .filter(({ path }) => !existsSync(join(folder, path)))
      .sort((a, b) => a.size - b.size);
    const total = missing.reduce((sum, { size }) => sum + size, 0);
    const message = `Downloading ${repo} (${(total / 1e9).toFixed(2)} GB)`;
    let received = 0;
    for (const { path, size, oid } of missing) {
      const url = `${hub.hubUrl}/${repo}/resolve/${revision}/${path}`;
      const blob = await downloadFile({ ...hub, repo, path, downloadInfo: { url, size, etag: oid ?? "" } });
      const partial = join(folder, `${path}.partial`);
      await pipeline(async function* () {
        for await (const chunk of blob?.stream() as unknown as AsyncIterable<Uint8Array>) {
          received += chunk.length;
          onProgress?.({ message, fraction: received / total });
          yield chunk;
        }
      }, createWriteStream(partial));
      if ((await stat(partial)).size !== size) throw new Error(`${path} arrived incomplete`);
      await rename(partial, join(folder, path));
    }
    await writeFile(join(store, "refs", "main"), revision);
    return { folder, digest: revision };
  } finally {
    await release();
  }
}

function explain(repo: string, error: unknown): Failure {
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
  return new Failure(
    `Downloading ${repo} failed: ${messageOf(error)}. Check the connection and the disk, then run again; finished files are kept.`,
    { fatal: true, cause: error },
  );
}

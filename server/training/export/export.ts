// Sends a fine-tune where the user wants it. Whatever can be refused is refused before the slow work.
import { copyFile, mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import type { Access, ConnectOptions } from "../../backends/backend";
import { parseModel } from "../../backends/connect";
import {
  ADAPTER_SETTINGS,
  ADAPTER_WEIGHTS,
  assertAdapter,
  NAME_AN_ADAPTER,
} from "../../backends/embedded/adapter";
import { downloadModel } from "../../backends/embedded/download";
import { preparePython } from "../../backends/embedded/environment";
import { EngineProcess } from "../../backends/embedded/process";
import type { ChatFormat } from "../../backends/ollama-create";
import { Failure, messageOf } from "../../failure";
import { cacheFolder } from "../../paths";
import type { Destinations } from "../../protocol";
import { canExportGguf, GGUF_ARCHITECTURES } from "./architectures";
import { checkDisks, Staging } from "./staging";

const ollama = () => import("../../backends/ollama-create");

export interface ExportRequest {
  /** The model that was trained, as "hf:REPO_OR_FOLDER". */
  model: string;
  /** The folder of a PEFT LoRA. */
  adapter: string;
  to: Destinations;
  /** Replaces a model in Ollama. Files are never replaced. */
  overwrite?: boolean;
  access: Access;
}

type Options = Pick<ConnectOptions, "signal" | "onProgress">;
type Paths = Omit<Destinations, "ollama">;

/** Returns the destinations with absolute paths. */
export async function exportModel(request: ExportRequest, options: Options = {}): Promise<Destinations> {
  const { adapter, to, overwrite, access } = request;
  const { kind, name: base } = parseModel(request.model);
  if (kind !== "hf")
    throw new Failure(`An export needs the hf: model that was trained, not ${request.model}.`);
  const target = to.ollama === undefined ? undefined : { name: to.ollama, overwrite, access };
  const settings = await readAdapterSettings(adapter);

  const staging = new Staging();
  try {
    const paths: Paths = {};
    const drafts: Paths = {};
    for (const output of ["adapter", "merged", "gguf"] as const) {
      const path = to[output];
      if (path !== undefined) drafts[output] = await staging.draftOf((paths[output] = resolve(path)));
    }
    if (!target && Object.keys(paths).length === 0) {
      throw new Failure("Say where to export: an adapter folder, a merged folder, a GGUF file or Ollama.");
    }
    if (target) {
      await (await ollama()).checkOllamaTarget(target, options.signal);
      // Not the system's temporary folder, which is often held in memory.
      await mkdir(cacheFolder(), { recursive: true });
      drafts.gguf ??= await staging.temporary(cacheFolder(), "model.gguf");
    }

    if (drafts.adapter) {
      await checkDisks([[drafts.adapter, (await stat(join(adapter, ADAPTER_WEIGHTS))).size]]);
      await mkdir(drafts.adapter);
      await copyFile(join(adapter, ADAPTER_WEIGHTS), join(drafts.adapter, ADAPTER_WEIGHTS));
      // PEFT records this machine's cache folder, which means nothing on another.
      const portable = { ...settings, base_model_name_or_path: base };
      await writeFile(join(drafts.adapter, ADAPTER_SETTINGS), JSON.stringify(portable, null, 2));
    }
    const format = drafts.merged || drafts.gguf ? await merge(base, request, drafts, options) : null;
    if (target && drafts.gguf && format)
      await (await ollama()).createOllamaModel(target, drafts.gguf, format, options);
    // Once Ollama has the model, it is too late to cancel.
    else options.signal?.throwIfAborted();
    await staging.commit();
    return { ...paths, ...(target && { ollama: target.name }) };
  } finally {
    await staging.discard();
  }
}

async function readAdapterSettings(folder: string): Promise<object> {
  assertAdapter(folder);
  try {
    return JSON.parse(await readFile(join(folder, ADAPTER_SETTINGS), "utf8")) as object;
  } catch (error) {
    throw new Failure(
      `Cannot read ${join(folder, ADAPTER_SETTINGS)} (${messageOf(error)}). ${NAME_AN_ADAPTER}`,
    );
  }
}

async function checkArchitecture(base: string, folder: string): Promise<void> {
  const config: unknown = JSON.parse(await readFile(join(folder, "config.json"), "utf8"));
  const architecture = z.object({ model_type: z.string().default("unnamed") }).parse(config).model_type;
  if (canExportGguf(architecture)) return;
  throw new Failure(
    `${base} has the ${architecture} architecture, and a GGUF or an Ollama model needs one of ${GGUF_ARCHITECTURES.join(", ")}. Export the merged safetensors or the adapter instead.`,
  );
}

async function merge(
  base: string,
  { adapter, to, access }: ExportRequest,
  { merged, gguf }: Paths,
  options: Options,
): Promise<ChatFormat | null> {
  const { signal, onProgress } = options;
  const { folder } = await downloadModel(base, { ...access, ...options });
  if (gguf) await checkArchitecture(base, folder);
  const engine = new EngineProcess(await preparePython({ ...access, ...options }));
  try {
    const sources = { folder, adapter: resolve(adapter) };
    onProgress?.({ message: "Checking the model and the adapter" });
    const wanted = { gguf: gguf !== undefined, ollama: to.ollama !== undefined };
    const plan = await engine.call("plan_export", { ...sources, ...wanted }, { signal });
    await checkDisks([
      [merged, plan.mergedBytes],
      [gguf, plan.ggufBytes],
    ]);
    const onText = (fraction: string) =>
      onProgress?.({ message: "Merging the adapter into the model", fraction: Number(fraction) });
    await engine.call("export", { ...sources, merged, gguf }, { signal, onText });
    return plan.ollama;
  } finally {
    engine.stop();
  }
}

import { join } from "node:path";
import type { ConnectOptions } from "../../backends/backend";
import { parseModel } from "../../backends/connect";
import { ADAPTER_SETTINGS, ADAPTER_WEIGHTS } from "../../backends/embedded/adapter";
import { downloadModel } from "../../backends/embedded/download";
import { assertStored } from "../../confine";
import { Failure } from "../../failure";
import type { Destinations, Params } from "../../protocol";
import type { JobFolder } from "../folder";

export async function exportJob(
  folder: JobFolder,
  request: Omit<Params<"jobs/export">, "folder">,
  hooks: Pick<ConnectOptions, "signal" | "onProgress">,
): Promise<Destinations> {
  const { job, verdict, state } = await folder.status();
  if (!verdict)
    throw new Failure(`The fine-tune in ${folder.path} is ${state}. Export it once it has finished.`);
  // They are copied to where the user may publish them.
  for (const name of [ADAPTER_SETTINGS, ADAPTER_WEIGHTS]) await assertStored(join(folder.adapter, name));
  const { model } = job.choices;
  const base = await downloadModel(parseModel(model).name, { ...request.access, ...hooks }, "settings");
  if (base.digest !== job.digest) {
    throw new Failure(
      `${model} has changed since it was fine-tuned, so the adapter no longer fits it. Restore the version ${job.digest}.`,
    );
  }
  const { exportModel } = await import("./export");
  return exportModel({ model, adapter: folder.adapter, ...request }, hooks);
}

// Another machine's part in a fine-tune. It needs the model, and nothing from the job's folder.
import type { ConnectOptions } from "../backends/backend";
import { parseModel } from "../backends/connect";
import { downloadModel } from "../backends/embedded/download";
import { preparePython } from "../backends/embedded/environment";
import { EngineProcess } from "../backends/embedded/process";
import { identityOf, launchCommand, type Placement } from "../backends/embedded/ranks";
import { Failure } from "../failure";
import { withDevices } from "./devices";

/** Resolves when the first machine ends its job, however that went, and rejects if a rank is lost. */
export async function joinJob(
  model: string,
  machine: number,
  placement: Placement,
  options: ConnectOptions & Required<Pick<ConnectOptions, "signal" | "onProgress">>,
): Promise<void> {
  const { gpus = 1, machines = 1 } = placement;
  const { signal, onProgress } = options;
  if (machine >= machines)
    throw new Failure(`--machine must be under --machines (${machines}): the one with the job is number 0.`);
  const python = await preparePython(options);
  const { folder, digest } = await downloadModel(parseModel(model).name, options);
  await withDevices(gpus, signal, onProgress, async () => {
    onProgress({ message: `Working for ${placement.leader ?? ""}, which shows the progress` });
    const command = launchCommand(python, placement, machine) ?? [];
    const engine = new EngineProcess(python, [...command, folder, identityOf(digest)]);
    signal.addEventListener("abort", () => engine.stop());
    const failure = await engine.ended;
    signal.throwIfAborted();
    if (failure) throw failure;
  });
}

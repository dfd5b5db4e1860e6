// The files of a PEFT adapter.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../failure";

export const ADAPTER_SETTINGS = "adapter_config.json";
export const ADAPTER_WEIGHTS = "adapter_model.safetensors";
export const NAME_AN_ADAPTER = "Name the folder of a PEFT adapter.";

export function assertAdapter(folder: string): void {
  if (!existsSync(join(folder, ADAPTER_WEIGHTS)))
    throw new Failure(`${folder} has no ${ADAPTER_WEIGHTS}. ${NAME_AN_ADAPTER}`);
}

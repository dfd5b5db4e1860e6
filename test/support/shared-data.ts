import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL("../../../shared/data", import.meta.url));

/** The public data sets lie beside the repository, where they are present at all: `describe.skipIf(!hasSharedData)`. */
export const hasSharedData = existsSync(folder);

export const sharedData = (...path: string[]): string => join(folder, ...path);

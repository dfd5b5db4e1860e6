// Python, the engine's packages and the device, as the interpreter itself tells them.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { z } from "zod";
import type { Access } from "../backends/backend";
import {
  chosenPython,
  environmentMaker,
  GET_PYTHON,
  NO_PYTHON,
  privateEnvironment,
} from "../backends/embedded/environment";
import { messageOf } from "../failure";
import { engineFolder } from "../paths";
import type { Diagnosis } from "../protocol";
import { listed } from "../units";

/** Importing torch from a cold disk can take this long. */
const PATIENCE_MS = 60_000;

const reportSchema = z.object({
  python: z.string(),
  packages: z.array(z.object({ name: z.string(), wanted: z.string(), found: z.string().nullable() })),
  device: z.union([
    z.object({ type: z.string(), name: z.string(), dtype: z.string() }),
    z.object({ error: z.string() }),
  ]),
});
type Report = z.infer<typeof reportSchema>;

const unknown = (name: Diagnosis["name"], needs: string): Diagnosis => ({
  name,
  state: "later",
  detail: `Waits for ${needs}.`,
});
const noDevice = unknown("Device", "the packages");
const noPython = (detail: string, advice: string): Diagnosis[] => [
  { name: "Python", state: "missing", detail, advice, fix: "set-python" },
  unknown("Packages", "Python"),
  noDevice,
];

export async function checkEngine(access: Access, signal?: AbortSignal): Promise<Diagnosis[]> {
  const chosen = chosenPython(access);
  if (chosen) {
    const python = basename(chosen) === chosen ? chosen : resolve(chosen);
    const install = `pip install -r "${join(engineFolder, "requirements.txt")}"`;
    const otherwise = "name no interpreter, so that Unlost sets up its own.";
    const advice = {
      python: `Name Python 3.10 or later, or ${otherwise}`,
      packages: `In its environment run ${install}, or ${otherwise}`,
    };
    return checkInterpreter(python, advice, signal);
  }
  const { folder, python, isReady } = await privateEnvironment();
  const remake = `Delete ${folder}, and Unlost sets it up again.`;
  if (isReady()) return checkInterpreter(python, { python: remake, packages: remake }, signal);

  const maker = await environmentMaker(signal);
  if (!maker) return noPython(NO_PYTHON, GET_PYTHON);
  const detail = existsSync(folder)
    ? `The set-up in ${folder} is incomplete. Unless it is still going on, the next run starts it again.`
    : `The first run on the engine installs them in ${folder}, which takes a few minutes.`;
  return [
    { name: "Python", state: "ok", detail: `${maker[0]} can make the engine's environment.` },
    { name: "Packages", state: "later", detail },
    noDevice,
  ];
}

async function checkInterpreter(
  python: string,
  advice: { python: string; packages: string },
  signal?: AbortSignal,
): Promise<Diagnosis[]> {
  let report: Report;
  try {
    const options = { cwd: dirname(engineFolder), timeout: PATIENCE_MS, windowsHide: true, signal };
    const { stdout } = await promisify(execFile)(python, ["-B", "-m", "engine.checkup"], options);
    report = reportSchema.parse(JSON.parse(lastLine(stdout)));
  } catch (error) {
    signal?.throwIfAborted();
    return noPython(`${python} does not run as a Python: ${lastLine(messageOf(error))}`, advice.python);
  }
  const detail = `Python ${report.python}, at ${python}`;
  if (/^3\.\d\./.test(report.python)) return noPython(`${detail}, is too old.`, advice.python);
  return [
    { name: "Python", state: "ok", detail },
    packagesOf(report, advice.packages),
    await deviceOf(report),
  ];
}

const lastLine = (text: string): string => text.trim().split("\n").at(-1) ?? "";

function packagesOf({ packages, device }: Report, advice: string): Diagnosis {
  const name = "Packages";
  const broken = (detail: string): Diagnosis => ({
    name,
    state: "missing",
    detail,
    advice,
    fix: "set-python",
  });
  const absent = packages.filter(({ found }) => found === null);
  if (absent.length > 0) return broken(`Not installed: ${listed(absent.map((each) => each.name))}.`);
  if ("error" in device) return broken(`They do not load: ${device.error}`);
  // A build's label, as in 2.13.0+cpu, is no other version.
  const others = packages.filter(({ found, wanted }) => found?.split("+")[0] !== wanted);
  if (others.length === 0)
    return { name, state: "ok", detail: packages.map((each) => `${each.name} ${each.found}`).join(", ") };
  const differences = others.map((each) => `${each.name} ${each.found} in place of ${each.wanted}`);
  return { name, state: "note", detail: `Untested versions: ${listed(differences)}.`, advice };
}

async function deviceOf({ device }: Report): Promise<Diagnosis> {
  if ("error" in device) return noDevice;
  const detail = `${device.name}, in ${device.dtype}`;
  if (device.type !== "cpu" || !(await which("nvidia-smi", { nothrow: true })))
    return { name: "Device", state: "ok", detail };
  return {
    name: "Device",
    state: "note",
    detail: `${detail}. NVIDIA's driver is installed, but this torch finds no GPU.`,
    advice: "Name an interpreter that has a CUDA build of torch, from https://pytorch.org.",
    fix: "set-python",
  };
}

// What sets runs apart: the settings that differ, and a short name for each run.
import { basename, resolve } from "node:path";
import type { Manifest, SettingChange } from "../protocol";
import { systemOf } from "../runs/format";
import type { Run } from "../runs/open";
import type { Task } from "../tasks/task";
import { shortModel } from "../units";

const SHOWN = 80;

const shortened = (text: string): string =>
  text.length > SHOWN ? `${text.slice(0, SHOWN).replace(/\s\S{0,20}$/, "")}…` : text;
const inWords = (key: string): string => key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

/** Two long texts that begin alike are shown from a few words before they part. */
function change(setting: string, before = "none", after = "none"): SettingChange[] {
  if (before === after) return [];
  let alike = 0;
  while (before[alike] === after[alike]) alike++;
  const from = Math.max(before.length, after.length) > SHOWN ? alike - SHOWN / 4 : 0;
  const show = (text: string) =>
    shortened(from > SHOWN / 4 ? `…${text.slice(from).replace(/^\S{0,15}\s/, "")}` : text);
  return [{ setting, before: show(before), after: show(after) }];
}

/** Another model has other weights, and often another server, which is still one change. */
function modelChanges({ settings: a, model: one }: Manifest, { settings: b, model: other }: Manifest) {
  if (a.model !== b.model) return change("model", a.model, b.model);
  const [weights] = [
    ...change("adapter", a.adapter, b.adapter),
    ...change("weights", one.digest ?? undefined, other.digest ?? undefined),
  ];
  const [server] = [
    ...change("server", one.server, other.server),
    ...change("server's address", one.address, other.address),
  ];
  return [weights, server].filter((found) => found !== undefined);
}

/** Named elsewhere, or no setting of the conversations that are compared. */
const APART = new Set(["model", "adapter", "system", "addedSystem", "views"]);

export function settingChanges(a: Run, b: Run): SettingChange[] {
  const inB = new Map(b.tasks.map((task) => [task.id, task]));
  const firstAmongTasks = (setting: string, read: (task: Task, run: Run) => string | undefined) => {
    for (const task of a.tasks) {
      const other = inB.get(task.id);
      const found = other ? change(setting, read(task, a), read(other, b)) : [];
      if (found.length > 0) return found;
    }
    return [];
  };
  const valuesOf = ({ manifest }: Run) =>
    new Map(
      Object.entries<string | number | boolean | string[] | undefined>(manifest.settings).map(
        ([key, value]) => [key, value?.toString()],
      ),
    );
  const [before, after] = [valuesOf(a), valuesOf(b)];
  return [
    ...modelChanges(a.manifest, b.manifest),
    ...firstAmongTasks("system prompt", (task, { manifest }) => systemOf(task, manifest.settings)),
    ...firstAmongTasks("tools", ({ tools }) => tools && JSON.stringify(tools)),
    ...[...new Set([...before.keys(), ...after.keys()])]
      .filter((key) => !APART.has(key))
      .flatMap((key) => change(inWords(key), before.get(key), after.get(key))),
  ];
}

export interface Traits {
  model: string;
  promptName: string | undefined;
  source: string;
  folder: string;
}

export const traitsOf = ({ path, manifest }: Run): Traits => ({
  model: manifest.settings.model,
  promptName: manifest.promptName,
  source: manifest.source,
  folder: path,
});

/** Names each run by the traits that differ among them, or else by its folder. */
export function labelsOf(runs: Traits[]): string[] {
  const distinct = (values: string[]) => new Set(values).size;
  const telling = [
    runs.map(({ model }) => shortModel(model)),
    runs.map(({ promptName }) => promptName ?? "own prompt"),
    runs.map(({ source }) => source),
  ].filter((values) => distinct(values) > 1);
  const namings = [
    runs.map((_, index) => telling.map((values) => values[index]).join(", ")),
    runs.map(({ folder }) => basename(resolve(folder))),
  ];
  return (
    namings.find((labels) => distinct(labels) === runs.length && labels[0]) ??
    runs.map(({ folder }) => folder)
  );
}

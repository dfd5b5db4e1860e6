import { Failure } from "../../failure";
import { addTask, checkKinds, editTask, formAt } from "../../language/form";
import { currentTaskFile, type OpenFile, openFiles } from "../../language/open-files";
import { tryReply } from "../../language/trial";
import type { TaskCalls } from "../../protocol";
import { families, generateTasks } from "../../tasks/generate";
import { writeTaskFile } from "../../tasks/write";
import type { Handlers } from "./handler";

function opened(path: string): OpenFile {
  const file = openFiles.get(path);
  if (!file)
    throw new Failure(`${path} is not open as a task file. Open it, with a name that ends in .tasks.jsonl.`);
  return file;
}

export const taskHandlers: Handlers<TaskCalls> = {
  "tasks/outline": async ({ path }) => {
    const { entries, problems } = await currentTaskFile(path);
    const tasks = entries.map(({ task: { id, shards, tags = [], expect }, line, range }) => ({
      id,
      line,
      range,
      tags,
      hasCheck: expect !== undefined,
      intent: shards[0] ?? "",
      turns: shards.length,
    }));
    return { tasks, problems };
  },
  "tasks/families": () => families,
  "tasks/generate": ({ out, overwrite, ...recipe }) => writeTaskFile(out, generateTasks(recipe), overwrite),

  "tasks/checks": checkKinds,
  "tasks/form": ({ path, offset, view }) => formAt(opened(path).document, offset, view),
  "tasks/edit": ({ path, target, edits }) => {
    const { document, version } = opened(path);
    return { ...editTask(document, target, edits), version };
  },
  "tasks/add": ({ path }) => {
    const { document, version } = opened(path);
    return { ...addTask(document), version };
  },
  "tasks/try": (params, signal) => tryReply(opened(params.path).document, params, signal),
};

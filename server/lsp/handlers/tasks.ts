import type { TaskCalls } from "../../protocol";
import { families, generateTasks } from "../../tasks/generate";
import { readTaskFile } from "../../tasks/read";
import { writeTaskFile } from "../../tasks/write";
import type { Handlers } from "./handler";

export const taskHandlers: Handlers<TaskCalls> = {
  "tasks/outline": async ({ path, text }) => {
    const { entries, problems } = await readTaskFile(path, text);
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
};

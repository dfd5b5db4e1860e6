import { readdirSync } from "node:fs";
import { grade } from "../../server/grading/grade";
import { readTaskFile } from "../../server/tasks/read";
import { readLicLog } from "../../server/transcripts/lic-log";
import { sharedData } from "./shared-data";

export const logFiles = (): string[] => readdirSync(sharedData("logs")).sort();

/** Each answer attempt of one public log, with the logged verdict and ours. */
export async function* loggedAttempts(file: string) {
  const { entries } = await readTaskFile(
    sharedData("lic", file.includes("_math_") ? "math.json" : "actions.json"),
  );
  const tasks = new Map(entries.map(({ task }) => [task.id, task]));
  for await (const { log } of readLicLog(sharedData("logs", file))) {
    const { expect, shards: turns } = tasks.get(log.taskId);
    for (const { content: reply, grade: logged } of log.messages) {
      if (logged)
        yield { task: log.taskId, expect, reply, logged, ours: await grade(expect, reply, { turns }) };
    }
  }
}

export async function agreementIn(file: string) {
  const counts = { agree: 0, onlyWePass: 0, onlyTheLogPasses: 0 };
  for await (const { logged, ours } of loggedAttempts(file))
    counts[ours.score === logged.score ? "agree" : ours.score === 1 ? "onlyWePass" : "onlyTheLogPasses"]++;
  return counts;
}

import { writeFileSync } from "node:fs";
import sqlite3InitModule from "@sqlite.org/sqlite-wasm";
import type { Expect } from "../../server/grading/expect";
import { grade, type Judge } from "../../server/grading/grade";
import { readTaskFile } from "../../server/tasks/read";
import { sharedData } from "./shared-data";

const noJudge: Judge = () => Promise.reject(new Error("The judge was asked."));

export const gradeOf = (check: Expect, reply: string, judge = noJudge, turns = ["Hello"]) =>
  grade(check, reply, { turns, judge });

export async function outcomeOf(check: Expect, reply: string) {
  const { score, answer } = await gradeOf(check, reply);
  return answer === null ? "is unanswered" : score === 1 ? "passes" : "fails";
}

export const fence = (language: string, code: string): string => `\`\`\`${language}\n${code}\n\`\`\``;

export async function writeDatabase(path: string, script: string): Promise<void> {
  const { oo1, capi } = await sqlite3InitModule();
  const database = new oo1.DB().exec(script);
  writeFileSync(path, capi.sqlite3_js_db_export(database));
  database.close();
}

export const benchmarkTasks = async (kind: string) =>
  (await readTaskFile(sharedData("lic", `${kind}.json`))).entries.map(({ task }) => task);

// Many short conversations: the engine against Ollama.
import { join } from "node:path";
import { unlost } from "../support/cli";
import { sized } from "./timing";
import { type Race, versusOllama } from "./versus-ollama";

const RACE: Race = {
  tasks: 96,
  views: "full,sharded,cleaned",
  samples: 1,
  tokens: 1000,
  slots: "1,2,4",
  probe: 12,
  target: 5,
};

export default async function forms(folder: string) {
  const file = join(folder, "forms.tasks.jsonl");
  await unlost(["generate", "forms", "--count", sized("TASKS", RACE.tasks), "--seed", 7, "--out", file]);
  await versusOllama(folder, file, RACE);
}

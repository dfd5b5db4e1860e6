// Long replies, from the benchmark's math tasks: the engine against Ollama.
import { sharedData } from "../support/shared-data";
import { type Race, versusOllama } from "./versus-ollama";

const RACE: Race = {
  tasks: 12,
  views: "sharded",
  samples: 4,
  tokens: 128,
  slots: "1,4",
  probe: 4,
  target: 4,
};

export default (folder: string) => versusOllama(folder, sharedData("lic", "math.json"), RACE);

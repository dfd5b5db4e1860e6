// Ollama and the chosen model. Only a server that the user named is asked, and never the hub.
import which from "which";
import type { Access } from "../backends/backend";
import { connect, listModels, parseModel } from "../backends/connect";
import { suggestedModels } from "../backends/embedded/backend";
import { cachedModel, downloadModel, isModelFolder, REPO } from "../backends/embedded/download";
import { Failure, messageOf } from "../failure";
import type { Diagnosis } from "../protocol";
import { gigabytes, plural } from "../units";

const failed = (name: Diagnosis["name"], error: unknown): Diagnosis => ({
  name,
  state: "missing",
  detail: messageOf(error),
  fix: error instanceof Failure ? error.fix : undefined,
});

/** Choosing one of Ollama's models names its usual address too. */
export async function checkOllama(access: Access, isChosen: boolean): Promise<Diagnosis> {
  const name = "Ollama";
  if (isChosen || access.url || process.env.OLLAMA_HOST) {
    return listModels("ollama", access).then(
      ({ length }) => ({ name, state: "ok", detail: `It answers, and has ${plural(length, "chat model")}.` }),
      (error: unknown) => failed(name, error),
    );
  }
  const program = await which("ollama", { nothrow: true });
  if (program) return { name, state: "ok", detail: `Installed at ${program}. No model of it is chosen.` };
  return {
    name,
    state: "note",
    detail: "It is not on the PATH, and only ollama: models need it.",
    advice: "Get it from https://ollama.com/download.",
    fix: "start-ollama",
  };
}

/** `weightBytes` is known for a model that is on this disk. */
export async function checkModel(
  model: string,
  access: Access,
  signal?: AbortSignal,
): Promise<{ diagnosis: Diagnosis; weightBytes?: number }> {
  const { kind, name } = parseModel(model);
  const found = (state: Diagnosis["state"], detail: string): Diagnosis => ({ name: "Model", state, detail });
  try {
    if (kind !== "hf") {
      const backend = await connect(model, { ...access, signal });
      backend.close();
      return { diagnosis: found("ok", `${name} is served by ${backend.info.server}.`) };
    }
    const isOnHub = !isModelFolder(name) && REPO.test(name);
    const local = await (isOnHub ? cachedModel(name) : downloadModel(name));
    if (local) {
      const { weightBytes, folder } = local;
      return { diagnosis: found("ok", `${gigabytes(weightBytes)}, in ${folder}`), weightBytes };
    }
    const size = suggestedModels.find((each) => each.model === model)?.detail;
    const detail = `The first run downloads ${name} from Hugging Face${size ? ` (${size})` : ""}.`;
    return { diagnosis: found("later", detail) };
  } catch (error) {
    signal?.throwIfAborted();
    return { diagnosis: failed("Model", error) };
  }
}

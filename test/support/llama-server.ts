import getPort from "get-port";
import { ggufOf, type ModelServer, nameOf } from "./ollama";
import { program } from "./programs";
import { serve } from "./serve";

/** A real llama-server on SmolLM2-135M-Instruct. Its slots split the context between them. */
export async function startLlamaServer(
  args: string[] = ["--ctx-size", "4096", "--parallel", "2"],
): Promise<ModelServer> {
  const [file, weights] = await Promise.all([program("llama-server"), ggufOf("135M")]);
  const port = await getPort({ host: "127.0.0.1" });
  const url = `http://127.0.0.1:${port}`;
  const name = nameOf("135M");
  const stop = await serve(
    file,
    ["--model", weights, "--alias", name, "--host", "127.0.0.1", "--port", String(port), ...args],
    `${url}/health`,
  );
  return { url, model: `openai:${name}`, stop };
}

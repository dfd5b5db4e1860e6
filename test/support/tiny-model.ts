import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { downloadModel } from "../../server/backends/embedded/download";
import { preparePython } from "../../server/backends/embedded/environment";
import { exclusively, execute, testCache } from "./programs";

const script = `
import sys
from tiny import save_tiny
from transformers import AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
tokenizer.save_pretrained(sys.argv[2])
save_tiny("llama", sys.argv[2], vocab_size=len(tokenizer))
`;

/** A random two-layer model in float32 with SmolLM2's tokenizer. It trains in milliseconds, and repeats exactly. */
export async function tinyModel(): Promise<string> {
  const folder = join(testCache, "tiny-llama");
  await exclusively("tiny-llama", async () => {
    if (existsSync(join(folder, "model.safetensors"))) return;
    const { folder: tokenizer } = await downloadModel("HuggingFaceTB/SmolLM2-135M-Instruct");
    const paths = ["server", "test/engine"].map((path) => join(__dirname, "../..", path));
    await execute(await preparePython(), ["-c", script, tokenizer, folder], {
      PYTHONPATH: paths.join(delimiter),
    });
  });
  return `hf:${folder}`;
}

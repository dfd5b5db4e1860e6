import { parseModel } from "../backends/connect";
import { printable } from "../documents/text";
import type { Checkup } from "../protocol";
import { listed } from "../units";
import { type Print, PROBLEMS_FOUND, type Program } from "./command";
import { defaults, executionOf, MODEL_HELP } from "./model-options";

export function addDoctorCommand(program: Program, print: Print): void {
  program
    .command("doctor")
    .description("say what this machine lacks for a model, and how to get it; nothing is installed")
    .option("--model <model>", MODEL_HELP, defaults.model)
    .option("--url <url>", "the model's server; its key is read from UNLOST_API_KEY")
    .action(async ({ model, url }) => {
      const { checkUp } = await import("../doctor/checkup");
      const { access } = executionOf({ model, url });
      const checkup = await checkUp({
        model,
        access,
        ollama: parseModel(model).kind === "ollama" ? access : {},
      });
      print({ value: checkup, text: describe(checkup), status: checkup.ready ? 0 : PROBLEMS_FOUND });
    });
}

function describe({ model, ready, checks }: Checkup): string {
  const row = (state: string, name: string, text: string) =>
    state.padEnd(9) + name.padEnd(10) + printable(text);
  const rows = checks.flatMap(({ state, name, detail, advice }) => [
    row(state, name, detail),
    ...(advice ? [row("", "", advice)] : []),
  ]);
  const missing = checks.filter(({ state }) => state === "missing").map(({ name }) => name);
  const verdict = ready ? `Ready to run ${model}.` : `${model} cannot run yet: see ${listed(missing)}.`;
  return [...rows, "", verdict].join("\n");
}

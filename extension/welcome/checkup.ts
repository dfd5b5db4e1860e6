// `unlost doctor`, as a list whose lines lead to the buttons that mend them.
import * as vscode from "vscode";
import type { Diagnosis } from "../../server/protocol";
import { withRemedies } from "../failures";
import type { Services } from "../feature";
import { serverOf } from "../servers";
import { setting } from "../settings";
import { asNotice, shortModel, withQuotes } from "../wording";
import { ensureTrusted } from "../workspace";

const states: Record<Diagnosis["state"], { icon: string; word: string }> = {
  ok: { icon: "pass", word: "ready" },
  later: { icon: "cloud-download", word: "comes later" },
  note: { icon: "info", word: "worth a look" },
  missing: { icon: "error", word: "missing" },
};

const wholeText = ({ detail, advice }: Diagnosis) => [detail, advice].filter(Boolean).join(" ");

export async function checkSetup(services: Services): Promise<void> {
  if (!ensureTrusted()) return;
  const { worker, servers, remedies } = services;
  const model = setting("model");
  const params = {
    model,
    access: await servers.access(serverOf(model)),
    ollama: await servers.access("ollama"),
  };
  const { ready, checks } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Checking Unlost's setup" },
    () => worker.call("doctor/check", params),
  );
  for (const check of checks) worker.log.info(`${check.name} (${check.state}): ${wholeText(check)}`);

  const chosen = await vscode.window.showQuickPick(
    checks.map((check) => ({
      label: `$(${states[check.state].icon}) ${check.name}`,
      description: states[check.state].word,
      detail: withQuotes(wholeText(check)),
      check,
    })),
    {
      title: ready ? `Ready to run ${shortModel(model)}` : `${shortModel(model)} cannot run yet`,
      placeHolder: "Choose a line to read all of it, and to mend it",
      ignoreFocusOut: true,
    },
  );
  if (!chosen) return;
  const { state, fix } = chosen.check;
  const buttons = withRemedies({ message: chosen.detail, fix }).remedies.map(({ remedy, label }) => ({
    remedy,
    title: label,
  }));
  const message = asNotice(chosen.detail);
  const button = await (state === "missing"
    ? vscode.window.showErrorMessage(message, ...buttons)
    : vscode.window.showInformationMessage(message, ...buttons));
  // The line about Ollama is about its address, whichever model is chosen.
  const models = { model: chosen.check.name === "Ollama" ? "ollama:" : model };
  if (button && (await remedies.apply(button.remedy, models))) await checkSetup(services);
}

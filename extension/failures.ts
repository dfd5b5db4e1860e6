import { ErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { Failed, FailureData, Fix, Remedy } from "../server/protocol";

const labels: Record<Remedy, string> = {
  "start-ollama": "Start Ollama",
  "get-ollama": "Get Ollama",
  "choose-model": "Choose Model",
  "set-url": "Set Address",
  "set-key": "Set API Key",
  "set-hub-token": "Set Hugging Face Token",
  "set-python": "Choose Python",
  trust: "Manage Trust",
};

const alternatives: Partial<Record<Fix, Remedy[]>> = {
  "start-ollama": ["get-ollama", "set-url"],
  "set-python": ["choose-model"],
};

const workerGone: number[] = [ErrorCodes.PendingResponseRejected, ErrorCodes.ConnectionInactive];

function messageOf(error: unknown): string {
  if (error instanceof ResponseError && workerGone.includes(error.code)) {
    return "Unlost's worker process stopped, and its log may say why. Finished results are saved. Try again, or reload the window.";
  }
  return error instanceof Error ? error.message : String(error);
}

export const fixOf = (error: unknown): Fix | undefined =>
  error instanceof ResponseError ? (error.data as FailureData | undefined)?.fix : undefined;

export function withRemedies({ message, fix }: FailureData & { message: string }): Failed {
  // Only an export can offer to overwrite, since it alone knows what to do again.
  const remedies = fix && fix !== "overwrite" ? [fix, ...(alternatives[fix] ?? [])] : [];
  return {
    state: "failed",
    message,
    remedies: remedies.map((remedy) => ({ remedy, label: labels[remedy] })),
  };
}

export const asFailure = (error: unknown): Failed =>
  withRemedies({ message: messageOf(error), fix: fixOf(error) });

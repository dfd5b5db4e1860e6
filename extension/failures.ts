import { ErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { Activity, FailureData, Fix, Remedy } from "../server/protocol";

const labels: Record<Remedy, string> = {
  "start-ollama": "Start Ollama",
  "get-ollama": "Get Ollama",
  "choose-model": "Choose Model",
  "set-url": "Set Address",
  "set-key": "Set API Key",
  "set-hub-token": "Set Hugging Face Token",
  "set-python": "Choose Python",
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

export type Failed = Extract<Activity, { state: "failed" }>;

/** An error as the user sees it: its message, and the buttons that mend it. */
export function asFailure(error: unknown): Failed {
  const fix = error instanceof ResponseError ? (error.data as FailureData | undefined)?.fix : undefined;
  const remedies = fix ? [fix, ...(alternatives[fix] ?? [])] : [];
  return {
    state: "failed",
    message: messageOf(error),
    remedies: remedies.map((remedy) => ({ remedy, label: labels[remedy] })),
  };
}
